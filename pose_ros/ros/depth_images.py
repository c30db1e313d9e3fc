"""Depth messages, raw or compressedDepth, to arrays."""

import struct

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.perception.depth import DepthImage
from pose_ros.pixels import check_size, decompress
from pose_ros.ros.images import ImageMessage, pixel_array

_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
_HEADER = struct.Struct("<iff")
_RVL_SIZE = struct.Struct("<II")


def decode_depth(message: ImageMessage) -> DepthImage:
    encoding = message.format.partition(";")[0] if isinstance(message, CompressedImage) else message.encoding
    if encoding not in _TYPES:
        raise PoseRosError(f"depth must be 16UC1 or 32FC1, not {encoding[:40]!r}")
    if not isinstance(message, CompressedImage):
        return DepthImage(pixel_array(message, _TYPES[encoding], 1)[..., 0])

    data = memoryview(message.data)
    if "compressedDepth" not in message.format or len(data) < _HEADER.size + _RVL_SIZE.size:
        raise PoseRosError(f"{message.format[:60]!r} with {len(data)} bytes is not compressedDepth")
    body = data[_HEADER.size :]
    values = _decode_rvl(body) if message.format.endswith("rvl") else decompress(body, cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise PoseRosError("compressedDepth must hold one 16-bit channel")
    if encoding != "32FC1":
        return DepthImage(values)
    _, scale, offset = _HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return DepthImage(np.where(values > 0, scale / (values.astype(np.float32) - offset), np.nan))


def _decode_rvl(data: memoryview) -> Array:
    """Wilson's RVL: alternating runs of zeros and of differences, as variable-length nibbles."""
    width, height = _RVL_SIZE.unpack_from(data)
    check_size(width, height)
    words = np.frombuffer(data, "<u4", (len(data) - _RVL_SIZE.size) // 4, _RVL_SIZE.size)
    nibbles = ((words[:, None] >> np.arange(28, -1, -4, dtype=np.uint32)) & 15).ravel()
    ends = np.flatnonzero(nibbles < 8)
    starts = np.append(0, ends + 1)[:-1]
    numbers = (nibbles[starts] & 7).astype(np.int64)
    for digit in range(1, 10):
        longer = np.flatnonzero(ends - starts >= digit)
        numbers[longer] |= (nibbles[starts[longer] + digit] & 7).astype(np.int64) << (3 * digit)

    differences, filled = np.zeros(width * height, np.int64), np.zeros(width * height, bool)
    pixel = position = 0
    while pixel < len(filled):
        zeros, count = numbers[position : position + 2].tolist() if position + 2 <= len(numbers) else (0, 0)
        run = numbers[position + 2 : position + 2 + count]
        pixel, position = pixel + zeros + count, position + 2 + count
        if not zeros + count or len(run) < count or pixel > len(filled):
            raise PoseRosError("the RVL depth image is corrupt or cut short")
        differences[pixel - count : pixel], filled[pixel - count : pixel] = run, True
    values = np.cumsum((differences >> 1) ^ -(differences & 1)) * filled
    return values.astype(np.uint16).reshape(height, width)
