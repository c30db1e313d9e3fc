"""What the pipeline knows about everybody in one frame."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from pose_ros.arrays import Array, Size
from pose_ros.runtime.skeleton import Skeleton

SEEN = 0.3  # a joint that scores less is hidden or out of view: it is not drawn, and has no position


class Source(IntEnum):
    """Where a joint's position comes from."""

    NONE = 0
    DEPTH = 1
    ESTIMATED = 2


@dataclass(frozen=True)
class People:
    """N people with K joints each, in order of id. Pixels are those of the source image."""

    skeleton: Skeleton
    image_size: Size
    ids: Array  # (N,)
    scores: Array  # (N,)
    boxes: Array  # (N, 4): left, top, right, bottom
    keypoints: Array  # (N, K, 3): x, y, score
    upright: Array  # (N, K, 2): metres across and down, as a level camera would see the body
    down: Array  # (3,): that camera's downward direction in the optical frame
    positions: Array  # (N, K, 3): metres in the camera's optical frame; zero where the source is NONE
    sources: Array  # (N, K)
    stddevs: Array  # (N, K): metres
    ambiguous: Array  # (N,): true where the id was a close call
    left_out: int = 0  # people beyond max_people

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def seen(self) -> Array:
        return self.keypoints[..., 2] >= SEEN
