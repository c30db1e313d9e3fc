"""Boxes as (..., 4) arrays of left, top, right and bottom, in pixels."""

import numpy as np

from pose_ros.arrays import Array, Size


def sides(boxes: Array) -> Array:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: Array) -> Array:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def shifted(boxes: Array, shifts: Array) -> Array:
    return boxes + np.concatenate([shifts, shifts], -1)


def areas(boxes: Array) -> Array:
    extents = sides(boxes)
    return extents[..., 0] * extents[..., 1]


def intersections(first: Array, second: Array) -> Array:
    """The area that each of N boxes shares with each of M, as (N, M)."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    return np.maximum(high - low, 0).prod(-1)


def overlaps(first: Array, second: Array) -> Array:
    """Intersection over union, as (N, M)."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second)[None] - shared, 1e-6)


def enclosing(first: Array, second: Array) -> Array:
    return np.where((True, True, False, False), np.minimum(first, second), np.maximum(first, second))


def clip_boxes(boxes: Array, size: Size) -> Array:
    return np.minimum(np.maximum(boxes, 0), (size[1], size[0], size[1], size[0]))


def boxes_around(points: Array, visible: Array) -> Array:
    """Body boxes from (..., joints, 2) points, of which at least one is visible per person."""
    low = np.where(visible[..., None], points, np.inf).min(-2)
    high = np.where(visible[..., None], points, -np.inf).max(-2)
    # Joints lie inside the body's outline, and the eyes well below the top of the head.
    reach = np.maximum((high - low).max(-1, keepdims=True), 1.0)
    return np.concatenate([low - reach * (0.07, 0.12), high + reach * 0.07], -1)
