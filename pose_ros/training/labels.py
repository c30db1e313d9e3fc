"""A data set, whatever format it came in."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.media import photo_size
from pose_ros.runtime.skeleton import Skeleton

FILLED_SHARE = 0.53  # of a box by its person, for formats that give no area
_LABELLERS_STOP_AT = range(12, 15)  # people in a photo: COCO's mark the rest as a crowd, which many copies leave out


@dataclass(frozen=True)
class Person:
    box: Array  # left, top, right, bottom
    area: float
    keypoints: Array  # (joints, 3): x, y, then 0 for unlabelled, 1 for hidden, 2 for visible
    teacher_scores: Array | None = None  # of model-labelled joints
    crowd: bool = False
    face_unlabelled: bool = False
    head_size: float | None = None  # the unit of PCKh

    @property
    def labelled(self) -> Array:
        return self.keypoints[:, 2] > 0


@dataclass(frozen=True)
class Photo:
    id: int
    path: Path
    people: list[Person]
    source: str = ""

    @cached_property
    def size(self) -> Size:
        return photo_size(self.path)

    @property
    def boxes(self) -> Array:
        return np.array([person.box for person in self.people]).reshape(-1, 4)

    @property
    def may_hide_a_crowd(self) -> bool:
        """If so, what lies outside the boxes must not be taught as nobody."""
        return sum(not person.crowd for person in self.people) in _LABELLERS_STOP_AT

    @property
    def posed(self) -> list[Person]:
        """Those with a skeleton to learn or to score."""
        return [person for person in self.people if person.labelled.any() and not person.crowd]


@dataclass(frozen=True)
class Annotations:
    skeleton: Skeleton
    photos: list[Photo]
    category_id: int = 1
