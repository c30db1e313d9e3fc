"""An adult's proportions, and what they say about how large a person appears."""

import numpy as np

from pose_ros.arrays import Array
from pose_ros.runtime.skeleton import Skeleton

# Metres between joints, for a person 1.7 m tall.
LIMBS = {("shoulder", "elbow"): 0.29, ("elbow", "wrist"): 0.25, ("hip", "knee"): 0.41, ("knee", "ankle"): 0.41}
_SEGMENTS = {
    **{(f"{side}_{a}", f"{side}_{b}"): length for (a, b), length in LIMBS.items() for side in ("left", "right")},
    **{(f"{side}_shoulder", f"{side}_hip"): 0.50 for side in ("left", "right")},
    **{(f"{side}_ear", "nose"): 0.13 for side in ("left", "right")},
    ("left_shoulder", "right_shoulder"): 0.35,
    ("left_ear", "right_ear"): 0.16,
    ("left_eye", "right_eye"): 0.068,
}


class Proportions:
    def __init__(self, skeleton: Skeleton) -> None:
        segments = {ends: length for ends, length in _SEGMENTS.items() if set(ends) <= set(skeleton.joints)}
        self._starts, self._ends = np.array([skeleton.find(*ends) for ends in segments], int).reshape(-1, 2).T
        self._lengths = np.array(list(segments.values()))

    def scales(self, points: Array, scores: Array) -> Array:
        """How many units of (N, K, 2) `points` a metre covers, at each person."""
        offsets = points[:, self._starts] - points[:, self._ends]
        scales = np.hypot(offsets[..., 0], offsets[..., 1]) / self._lengths + 1e-6
        trust = (np.minimum(scores[:, self._starts], scores[:, self._ends]) + 1e-3) ** 3 * self._lengths
        # Foreshortening only ever shortens, so the segments that look longest count most.
        weights = trust * scales**3
        return (weights * scales).sum(1) / weights.sum(1)
