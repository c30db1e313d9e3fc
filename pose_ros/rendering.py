"""Saves frames in the form that they came in: a photo, a folder or a video."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from pose_ros.arrays import Image
from pose_ros.errors import PoseRosError
from pose_ros.files import replacing
from pose_ros.media import PHOTO_SUFFIXES, Frame, frame_rate

_CODECS = {".mp4": "mp4v", ".mkv": "mp4v", ".mov": "mp4v", ".avi": "MJPG"}


def write_image(path: Path, image: Image) -> None:
    if not cv2.haveImageWriter(path.name):
        raise PoseRosError(f"{path}: a picture's name must end in .jpg or .png")
    with replacing(path) as scratch:
        scratch.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())


@contextmanager
def frame_writer(path: Path, source: str) -> Iterator[Callable[[Frame], None]]:
    if Path(source).expanduser().is_dir():
        if path.suffix.lower() in (*_CODECS, *PHOTO_SUFFIXES):
            raise PoseRosError(f"{path}: a folder of photos is rendered into a folder")
        yield lambda frame: write_image(path / Path(frame.path or "").name, frame.image)
    elif Path(source).suffix.lower() in PHOTO_SUFFIXES:
        yield lambda frame: write_image(path, frame.image)
    else:
        with _video_writer(path, frame_rate(source)) as write:
            yield write


@contextmanager
def _video_writer(path: Path, rate: float) -> Iterator[Callable[[Frame], None]]:
    if path.suffix.lower() not in _CODECS:
        raise PoseRosError(f"{path}: a video's name must end in {', '.join(_CODECS)}")
    codec, writer = cv2.VideoWriter.fourcc(*_CODECS[path.suffix.lower()]), cv2.VideoWriter()
    with replacing(path) as scratch:

        def write(frame: Frame) -> None:
            size = (frame.image.shape[1], frame.image.shape[0])
            if not writer.isOpened() and not writer.open(str(scratch), codec, rate, size):
                raise PoseRosError(f"cannot write a video to {path}")
            writer.write(frame.image)

        try:
            yield write
        finally:
            writer.release()
