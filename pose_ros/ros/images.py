"""Image messages to BGR arrays. They may come from rclpy, or from a recording read without ROS."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, TypeAlias, Union

import cv2
import numpy as np

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.pixels import check_size, decompress, to_8_bits

if TYPE_CHECKING:
    from sensor_msgs.msg import CompressedImage, Image

ImageMessage: TypeAlias = Union["Image", "CompressedImage"]

# Channels, and the conversion to BGR. OpenCV names a Bayer pattern by its second row, ROS by its first.
_LAYOUTS = {
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_BY_CHANNELS = {"": "mono", "1": "mono", "3": "bgr", "4": "bgra"}
_GENERIC_TYPES = {"8u": "u1", "8s": "i1", "16u": "u2", "16s": "i2", "32s": "i4", "32f": "f4", "64f": "f8"}
_PACKED_YUV = {
    **dict.fromkeys(("yuv422", "uyvy"), cv2.COLOR_YUV2BGR_UYVY),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), cv2.COLOR_YUV2BGR_YUY2),
}
_PLANAR_YUV = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}
_YUV_TO_BGR = np.array([[1.164, 2.018, 0, -276.9], [1.164, -0.391, -0.813, 135.5], [1.164, 0, 1.596, -222.9]])


def decode_image(message: ImageMessage) -> Array:
    """The result may share the message's memory."""
    try:
        if hasattr(message, "format"):
            return _decode_compressed(message)
        return _decode_raw(message)
    except cv2.error as error:
        raise PoseRosError(f"OpenCV refuses the image: {error.err}") from error


def pixel_array(message: Image, dtype: str, channels: int) -> Array:
    """(height, width, channels) in this machine's byte order, without any row padding."""
    check_size(message.width, message.height)
    item = np.dtype((">" if message.is_bigendian else "<") + dtype)
    rows = _rows(message, message.height, message.width * channels * item.itemsize, message.step)
    pixels = np.ascontiguousarray(rows).view(item).astype(dtype, copy=False)
    return pixels.reshape(message.height, message.width, channels)


def _decode_raw(message: Image) -> Array:
    encoding = message.encoding.strip().lower()
    if encoding in _PACKED_YUV:
        return cv2.cvtColor(pixel_array(message, "u1", 2), _PACKED_YUV[encoding])
    if encoding in _PLANAR_YUV:
        check_size(message.width, message.height)
        if message.height % 2 or message.width % 2:
            raise PoseRosError(f"an {encoding} image must have even sides, not {message.width}x{message.height}")
        rows = message.height * 3 // 2
        # Some drivers give the step as the data's size over the height.
        step = message.width if len(message.data) == rows * message.width else message.step
        return cv2.cvtColor(_rows(message, rows, message.width, step), _PLANAR_YUV[encoding])
    if encoding == "nv24":
        step = message.width if len(message.data) == 3 * message.height * message.width else message.step
        check_size(message.width, message.height)
        planes = _rows(message, 3 * message.height, max(step, message.width), step)
        chroma = planes[message.height :].reshape(message.height, -1, 2)[:, : message.width]
        return cv2.transform(np.dstack([planes[: message.height, : message.width], chroma]), _YUV_TO_BGR)

    named, generic = re.fullmatch(r"(\D+)(8|16)", encoding), re.fullmatch(r"(\d+[usf])c([134]?)", encoding)
    if named and named[1] in _LAYOUTS:
        layout, dtype = named[1], "u1" if named[2] == "8" else "u2"
    elif generic and generic[1] in _GENERIC_TYPES:
        layout, dtype = _BY_CHANNELS[generic[2]], _GENERIC_TYPES[generic[1]]
    else:
        raise PoseRosError(f"the encoding {message.encoding[:40]!r} is not a colour, grey, Bayer or YUV one")
    return _to_bgr(pixel_array(message, dtype, _LAYOUTS[layout][0]), layout)


def _decode_compressed(message: CompressedImage) -> Array:
    # Calibration and depth go by the stored pixels, so EXIF's orientation is not applied.
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    pixels = decompress(memoryview(message.data), flags)
    if pixels.ndim == 3:
        return _to_bgr(pixels, "rgb" if message.format.endswith("compressed rgb8") else "bgr")
    bayer = message.format[:10]
    return _to_bgr(pixels, bayer if bayer.startswith("bayer") and bayer in _LAYOUTS else "mono")


def _to_bgr(pixels: Array, layout: str) -> Array:
    channels, conversion = _LAYOUTS[layout]
    if channels == 4 and pixels.dtype != np.uint8:  # alpha must not count towards the range in use
        return _to_bgr(np.ascontiguousarray(pixels[..., :3]), layout[:3])
    pixels = to_8_bits(pixels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _rows(message: Image, count: int, length: int, step: int) -> Array:
    """`count` rows of `length` bytes, `step` apart."""
    shape = f"{message.width}x{message.height} {message.encoding[:40]}"
    if step < length:
        # Drivers leave the step at 0, or count it in pixels; that is harmless if there is no padding.
        if len(message.data) != count * length:
            raise PoseRosError(f"a step of {message.step} bytes is too short for {shape}")
        step = length
    if len(message.data) < (count - 1) * step + length:
        raise PoseRosError(f"{shape} with a step of {step} needs {count * step} bytes, and has {len(message.data)}")
    return np.ndarray((count, length), np.uint8, message.data, strides=(step, 1))
