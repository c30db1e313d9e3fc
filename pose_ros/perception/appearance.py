"""A cheap cue to who is who: the colour of each part of the body."""

import numpy as np

from pose_ros.arrays import Array, Image
from pose_ros.runtime.skeleton import Skeleton

_SAMPLES = 16
_LIMBS = (("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle"))
# Log BGR to brightness and two colour contrasts. Brightness counts less, as light and shade change it.
_CONTRASTS = np.array([[0.33, 0.33, 0.33], [0, -2.5, 2.5], [2.0, -1.0, -1.0]]).T
_LOG_LEVELS = np.log(np.arange(256) + 25.0)


class AppearanceSampler:
    def __init__(self, skeleton: Skeleton) -> None:
        parts = []
        along, across = np.meshgrid(np.linspace(0.05, 0.45, 4), np.linspace(0.15, 0.85, 4))
        for down in (along.ravel(), along.ravel() + 0.45):  # chest, then belly
            side = across.ravel()
            part = np.zeros((_SAMPLES, len(skeleton)))
            part[:, skeleton.pair("shoulder")] = np.stack([side, 1 - side], 1) * (1 - down)[:, None]
            part[:, skeleton.pair("hip")] = np.stack([side, 1 - side], 1) * down[:, None]
            parts.append(part)
        steps = np.linspace(0.15, 0.85, _SAMPLES // 2)
        for start, end in _LIMBS:
            part = np.zeros((2, _SAMPLES // 2, len(skeleton)))
            for half, a, b in zip(part, skeleton.pair(start), skeleton.pair(end), strict=True):
                half[:, a], half[:, b] = 1 - steps, steps
            parts.append(part.reshape(_SAMPLES, -1))
        self._mixes = np.concatenate(parts)  # each sample point as a mix of joints
        self._importance = np.array([1.5, 1.5, 0.7, 0.4, 1.2, 0.8])

    def describe(self, image: Image, keypoints: Array) -> Array:
        """(N, parts, 4): three colour values, and how well the part is seen."""
        shape = (len(keypoints), len(self._importance), _SAMPLES)
        points = (self._mixes @ keypoints[..., :2]).astype(int)
        x, y = points[..., 0].clip(0, image.shape[1] - 1), points[..., 1].clip(0, image.shape[0] - 1)
        colours = (_LOG_LEVELS[image[y, x]] @ _CONTRASTS).reshape(*shape, 3)
        weights = np.exp(2 * np.log(keypoints[..., 2] + 1e-3) @ self._mixes.T).reshape(*shape, 1)
        total = weights.sum(2)
        return np.concatenate([(colours * weights).sum(2) / total, total * (self._importance[:, None] / _SAMPLES)], -1)


def clarity_of(appearance: Array) -> Array:
    """How much of each body is well seen."""
    return appearance[..., 3].sum(1)


def appearance_difference(first: Array, second: Array) -> tuple[Array, Array]:
    """As (N, M): how unlike two people look, and how much of them could be compared."""
    weights = np.minimum(first[:, None, :, 3], second[None, :, :, 3])
    distances = np.sqrt(((first[:, None, :, :3] - second[None, :, :, :3]) ** 2).sum(-1))
    evidence = weights.sum(-1)
    return (weights * distances).sum(-1) / (evidence + 1e-6), evidence


def blend_appearance(known: Array, seen: Array, rate: Array) -> Array:
    """Moves (N, parts, 4) `known` towards `seen`; a part that was never seen well is taken over at once."""
    old, new = known[..., 3:], seen[..., 3:]
    rate = rate[:, None, None]
    share = rate * new / (rate * new + (1 - rate) * old + 1e-9)
    return np.concatenate([known[..., :3] + share * (seen[..., :3] - known[..., :3]), old + rate * (new - old)], -1)
