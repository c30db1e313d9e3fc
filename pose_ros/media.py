"""Frames from photos, folders, videos and webcams."""

import re
import time
from collections.abc import Generator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import cv2

from pose_ros.arrays import Image, Size
from pose_ros.errors import PoseRosError
from pose_ros.pixels import check_size, decompress, read_header, to_8_bits

SAMPLE_PHOTO = Path(__file__).parent / "samples" / "grace_hopper.jpg"
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")
_USUAL_RATE = 30.0
_EXIF_ORIENTATION = 274


@dataclass(frozen=True)
class Frame:
    image: Image
    stamp: float | None = None  # seconds into a video; a photo has none
    path: Path | None = None  # of a photo


def read_image(path: Path) -> Image:
    """The photo as a viewer shows it: turned by its EXIF orientation, in colour, without alpha."""
    try:
        return to_8_bits(decompress(path.read_bytes(), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH))
    except PoseRosError as error:
        raise PoseRosError(f"{path}: {error}") from error


def photo_size(path: Path) -> Size:
    """The height and width of what `read_image` gives, from the header alone."""
    try:
        with path.open("rb") as file:
            header = read_header(file)
            turned = header.format != "TIFF" and header.getexif().get(_EXIF_ORIENTATION) in (5, 6, 7, 8)
    except PoseRosError as error:
        raise PoseRosError(f"{path}: {error}") from error
    return header.size if turned else header.size[::-1]


def is_webcam(source: str) -> bool:
    return source.isdecimal() or source.startswith("/dev/")


def read_frames(source: str) -> Generator[Frame, None, None]:
    """The frames of a photo, a folder of photos, a video, or a webcam given by index or device."""
    path = Path(source).expanduser()
    if path.is_dir():
        yield from (Frame(read_image(photo), path=photo) for photo in photos_in(path))
    elif not is_webcam(source) and not path.is_file():
        raise PoseRosError(f"{path} does not exist")
    elif path.suffix.lower() in PHOTO_SUFFIXES:
        yield Frame(read_image(path), path=path)
    else:
        yield from _video_frames(source if is_webcam(source) else str(path.resolve()))


def frame_rate(source: str) -> float:
    """What a video file says of itself; the usual rate for anything else."""
    path = Path(source).expanduser()
    rate = cv2.VideoCapture(str(path.resolve())).get(cv2.CAP_PROP_FPS) if path.is_file() else 0
    return rate if rate > 0 else _USUAL_RATE


def photos_in(folder: Path) -> list[Path]:
    def natural_order(path: Path) -> list[str]:
        return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]

    photos = [path for path in folder.iterdir() if path.suffix.lower() in PHOTO_SUFFIXES and path.name[0] != "."]
    if not photos:
        raise PoseRosError(f"{folder} holds no photos ({', '.join(PHOTO_SUFFIXES)})")
    return sorted(photos, key=natural_order)


def _video_frames(source: str) -> Generator[Frame, None, None]:
    live = is_webcam(source)
    capture = cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source)
    try:
        if not capture.isOpened():
            raise PoseRosError(f"cannot open {'webcam ' if live else 'a video in '}{source}")
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        period = 1 / frame_rate(source)
        start, stamp = time.monotonic(), -period
        for index in count():
            received, image = capture.read()
            if not received:
                if live or not index:
                    raise PoseRosError(f"{'webcam ' if live else ''}{source} gives no frames")
                return
            stated = time.monotonic() - start if live else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            stamp = stated if stated > stamp else stamp + period
            yield Frame(image, stamp)
    finally:
        capture.release()
