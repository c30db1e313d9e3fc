"""Reads COCO keypoint files."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeFloat

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.runtime.skeleton import COCO, Skeleton
from pose_ros.training.validation import validated

_UNKNOWN_SIGMA = 0.07
_Length = Annotated[NonNegativeFloat, Field(allow_inf_nan=False)]


class _Image(BaseModel):
    id: int
    file_name: str
    source: str = ""


class _Annotation(BaseModel):
    image_id: int
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, _Length, _Length]
    area: _Length | None = None
    iscrowd: bool = False
    keypoints: list[FiniteFloat] = []
    keypoint_scores: list[FiniteFloat] = []
    face_unlabelled: bool = False


class _Category(BaseModel):
    id: int
    keypoints: list[str] = []
    skeleton: list[tuple[int, int]] = []


class _File(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


@dataclass(frozen=True)
class Person:
    box: Array  # left, top, right, bottom
    area: float
    keypoints: Array  # (joints, 3): x, y, then 0 for unlabelled, 1 for hidden, 2 for visible
    teacher_scores: Array | None  # of model-labelled joints
    crowd: bool
    face_unlabelled: bool


@dataclass(frozen=True)
class Photo:
    id: int
    path: Path
    source: str
    people: list[Person]


@dataclass(frozen=True)
class Annotations:
    skeleton: Skeleton
    category_id: int
    photos: list[Photo]


def read_annotations(path: Path, images: Path) -> Annotations:
    """Reads and checks the whole file, so that a fault shows before any long work starts."""
    try:
        content = validated(_File, json.loads(path.read_bytes()), path)
    except ValueError as error:
        raise PoseRosError(f"{path} is not JSON: {error}") from error
    categories = [category for category in content.categories if category.keypoints]
    if len(categories) != 1:
        raise PoseRosError(f"{path}: exactly one category must list keypoints, and {len(categories)} do")
    category = categories[0]
    skeleton = _skeleton(category, path)

    people: dict[int, list[Person]] = defaultdict(list)
    ids = {image.id for image in content.images}
    if len(ids) != len(content.images):
        raise PoseRosError(f"{path}: two images share an id")
    for index, entry in enumerate(content.annotations):
        if entry.image_id not in ids:
            raise PoseRosError(f"{path}: annotations.{index}: no image has the id {entry.image_id}")
        if entry.category_id == category.id:
            people[entry.image_id].append(_person(entry, len(skeleton), f"{path}: annotations.{index}"))

    photos = [
        Photo(image.id, images / image.file_name.replace("\\", "/"), image.source, people[image.id])
        for image in content.images
    ]
    for index, photo in enumerate(photos):
        if not photo.path.is_file():
            raise PoseRosError(f"{path}: images.{index}: {photo.path} does not exist")
    return Annotations(skeleton, category.id, photos)


def _skeleton(category: _Category, path: Path) -> Skeleton:
    joints = tuple(name.strip().lower().replace(" ", "_").replace("-", "_") for name in category.keypoints)
    if joints == COCO.joints:
        return COCO
    if not all(1 <= end <= len(joints) for bone in category.skeleton for end in bone):
        raise PoseRosError(f"{path}: the category's skeleton must count its joints from 1 to {len(joints)}")
    sigmas = dict(zip(COCO.joints, COCO.sigmas, strict=True))
    bones = tuple((a - 1, b - 1) for a, b in category.skeleton)
    return Skeleton(joints, bones, tuple(sigmas.get(name, _UNKNOWN_SIGMA) for name in joints))


def _person(entry: _Annotation, joints: int, where: str) -> Person:
    if len(entry.keypoints) not in (0, 3 * joints):
        raise PoseRosError(f"{where}: keypoints has {len(entry.keypoints)} numbers, not 3 for each of {joints} joints")
    if len(entry.keypoint_scores) not in (0, joints):
        raise PoseRosError(f"{where}: keypoint_scores has {len(entry.keypoint_scores)} numbers, not {joints}")
    x, y, width, height = entry.bbox
    return Person(
        box=np.array([x, y, x + width, y + height]),
        # A person fills about half of their box.
        area=0.53 * width * height if entry.area is None else entry.area,
        keypoints=np.array(entry.keypoints or [0.0] * 3 * joints).reshape(joints, 3),
        teacher_scores=np.array(entry.keypoint_scores) if entry.keypoint_scores else None,
        crowd=entry.iscrowd,
        face_unlabelled=entry.face_unlabelled,
    )
