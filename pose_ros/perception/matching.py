"""Comparing skeletons, and choosing among alike ones."""

import numpy as np

from pose_ros.arrays import Array


def skeleton_similarity(first: Array, second: Array, sizes: Array, sigmas: Array) -> Array:
    """COCO's keypoint similarity over the joints that both (..., K, 3) skeletons show. `sizes` is in pixels."""
    squared = (first[..., 0] - second[..., 0]) ** 2 + (first[..., 1] - second[..., 1]) ** 2
    weights = np.minimum(first[..., 2], second[..., 2])
    closeness = np.exp(np.maximum(-squared / (8 * (sizes[..., None] * sigmas) ** 2 + 1e-6), -30))
    return (weights * closeness).sum(-1) / (weights.sum(-1) + 0.3)


def suppress(alike: Array, order: Array) -> list[int]:
    """Goes through `order`, and keeps each index that is not `alike` one already kept."""
    kept = []
    suppressed = np.zeros(len(alike), bool)
    for index in order.tolist():
        if not suppressed[index]:
            kept.append(index)
            suppressed |= alike[index]
    return kept


def best_pairs(affinity: Array, least: float) -> dict[int, int]:
    """Pairs rows with columns, surest pair first.

    Not the best total: that would break up a sure pair in order to make two doubtful ones.
    """
    pairs: dict[int, int] = {}
    rows, columns = np.nonzero(affinity >= least)
    order = np.argsort(-affinity[rows, columns], kind="stable")
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in pairs.values():
            pairs[row] = column
    return pairs
