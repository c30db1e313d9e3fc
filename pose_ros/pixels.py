"""Turns encoded or oddly typed pixels into the 8-bit BGR that the networks take."""

import io
import warnings
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image

from pose_ros.arrays import Array, Image
from pose_ros.errors import PoseRosError

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192
_JPEG_END = b"\xff\xd9"
_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE} pixels a side"


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width == height == 1:  # OpenCV 4.5 takes a lone pixel for a number
        raise PoseRosError(f"the image is empty ({width}x{height})")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise PoseRosError(f"the image is {width}x{height}, {_TOO_LARGE}")


def read_header(stream: BinaryIO) -> PIL.Image.Image:
    """Of a JPEG, PNG or the like, if the size that it claims is within the limit."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow's remarks on metadata and size
            header = PIL.Image.open(stream, formats=("JPEG", "PNG", "BMP", "TIFF", "WEBP", "PPM"))
    except PIL.Image.DecompressionBombError as error:
        raise PoseRosError(f"the image is {_TOO_LARGE}") from error
    except (OSError, ValueError) as error:
        raise PoseRosError("the data is not a JPEG, PNG, BMP, TIFF, WebP or PPM image") from error
    check_size(*header.size)
    return header


def decompress(data: bytes | memoryview, flags: int) -> Array:
    header = read_header(stream := io.BytesIO(data))
    # Older OpenCV fills the missing part of a JPEG with grey, in which nobody would be found.
    cut_short = header.format == "JPEG" and stream.getvalue().rfind(_JPEG_END, stream.tell()) < 0
    pixels = None if cut_short else cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise PoseRosError("the image is corrupt or cut short")
    return pixels


def to_8_bits(pixels: Array) -> Image:
    """Stretches the range in use, because 10-bit, 12-bit and thermal sensors fill little of a 16-bit word."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype != np.uint16:
        pixels = np.nan_to_num(pixels, posinf=0, neginf=0).clip(-1e9, 1e9).astype(np.float32)
    step = max(min(pixels.shape[:2]) // 64, 1) | 1  # odd, so that it meets every colour of a Bayer mosaic
    low, high = np.percentile(pixels[::step, ::step], [0.1, 99.9]).tolist()  # not swayed by hot pixels
    if pixels.dtype == np.uint16 and high - low >= 2**15:
        low, high = 0, 2**16 - 1
    gain = 255 / max(high - low, 1e-6)
    return cv2.addWeighted(pixels, gain, pixels, 0, -low * gain, dtype=cv2.CV_8U)
