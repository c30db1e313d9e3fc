"""The one transform between an image and a network's input, for training, scoring and the node alike.

Pixel centres have whole coordinates.
"""

import math

import cv2
import numpy as np

from pose_ros.arrays import Array, Image, Size

PERSON_MARGIN = 1.2


def crop_transform(box: Array, size: Size, margin: float = PERSON_MARGIN, angle: float = 0.0) -> Array:
    """The 2x3 matrix from crop pixels to image pixels, for a crop of `size` that holds `box` grown by `margin`."""
    height, width = size
    left, top, right, bottom = box.tolist()
    scale = margin * max((right - left) / width, (bottom - top) / height, 1e-3)
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    x, y = (width - 1) / 2, (height - 1) / 2
    return np.array(
        [[cos, -sin, (left + right) / 2 - cos * x + sin * y], [sin, cos, (top + bottom) / 2 - sin * x - cos * y]]
    )


def cut(image: Image, transform: Array, size: Size, out: Image | None = None) -> Image:
    """The crop's pixels; black where it leaves the image."""
    return cv2.warpAffine(image, transform, size[::-1], dst=out, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


def to_image(points: Array, transform: Array) -> Array:
    """Maps (..., points, 2) crop pixels through (..., 2, 3) transforms."""
    return points @ transform[..., :2].swapaxes(-1, -2) + transform[..., None, :, 2]


def boxes_to_image(boxes: Array, transform: Array) -> Array:
    """Maps (N, 4) boxes through a transform that may mirror them, or turn them by right angles."""
    corners = to_image(boxes.reshape(-1, 2, 2), transform)
    return np.concatenate([corners.min(1), corners.max(1)], 1)


def to_crop(points: Array, transform: Array) -> Array:
    return to_image(points, cv2.invertAffineTransform(transform))


def boxes_to_crop(boxes: Array, transform: Array) -> Array:
    return boxes_to_image(boxes, cv2.invertAffineTransform(transform))
