"""Reads and writes COCO keypoint files."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, NonNegativeFloat

from pose_ros.errors import PoseRosError
from pose_ros.perception.boxes import sides
from pose_ros.runtime.skeleton import COCO, MPII, Skeleton
from pose_ros.training.labels import FILLED_SHARE, Annotations, Person, Photo
from pose_ros.training.validation import existing_photo, validated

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


def read_coco(fields: Any, path: Path, images: Path) -> Annotations:
    content = validated(_File, fields, path)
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
        Photo(
            image.id, existing_photo(images, image.file_name, f"{path}: images.{index}"), people[image.id], image.source
        )
        for index, image in enumerate(content.images)
    ]
    return Annotations(skeleton, photos, category.id)


def as_coco(data: Annotations, images: Path | None = None) -> dict[str, Any]:
    """The content of a COCO file. With `images`, the folder of the photos, it names and sizes them too."""

    def image(photo: Photo) -> dict[str, Any]:
        if images is None:
            return {"id": photo.id}
        name, (height, width) = photo.path.relative_to(images).as_posix(), photo.size
        return {"id": photo.id, "file_name": name, "width": width, "height": height, "source": photo.source}

    people = [(photo, person) for photo in data.photos for person in photo.people]
    bones = [[a + 1, b + 1] for a, b in data.skeleton.bones]
    return {
        "info": {},
        "images": [image(photo) for photo in data.photos],
        "annotations": [
            {"id": number, "image_id": photo.id, "category_id": data.category_id, **_entry(person)}
            for number, (photo, person) in enumerate(people, 1)
        ],
        "categories": [
            {"id": data.category_id, "name": "person", "keypoints": list(data.skeleton.joints), "skeleton": bones}
        ],
    }


def _entry(person: Person) -> dict[str, Any]:
    entry = {
        "iscrowd": int(person.crowd),
        "area": round(person.area, 2),
        "bbox": np.append(person.box[:2], sides(person.box)).round(2).tolist(),
        "keypoints": [value for x, y, flag in person.keypoints.round(2).tolist() for value in (x, y, int(flag))],
        "num_keypoints": int(person.labelled.sum()),
    }
    if person.teacher_scores is not None:
        entry |= {"labelled_by": "model", "keypoint_scores": person.teacher_scores.round(2).tolist()}
    return entry | ({"face_unlabelled": True} if person.face_unlabelled else {})


def _skeleton(category: _Category, path: Path) -> Skeleton:
    if (skeleton := Skeleton.named(category.keypoints)) in (COCO, MPII):
        return skeleton
    if not all(1 <= end <= len(category.keypoints) for bone in category.skeleton for end in bone):
        raise PoseRosError(f"{path}: the category's skeleton must count its joints from 1 to {len(category.keypoints)}")
    return Skeleton.named(category.keypoints, [(a - 1, b - 1) for a, b in category.skeleton])


def _person(entry: _Annotation, joints: int, where: str) -> Person:
    if len(entry.keypoints) not in (0, 3 * joints):
        raise PoseRosError(f"{where}: keypoints has {len(entry.keypoints)} numbers, not 3 for each of {joints} joints")
    if len(entry.keypoint_scores) not in (0, joints):
        raise PoseRosError(f"{where}: keypoint_scores has {len(entry.keypoint_scores)} numbers, not {joints}")
    x, y, width, height = entry.bbox
    return Person(
        box=np.array([x, y, x + width, y + height]),
        area=FILLED_SHARE * width * height if entry.area is None else entry.area,
        keypoints=np.array(entry.keypoints or [0.0] * 3 * joints).reshape(joints, 3),
        teacher_scores=np.array(entry.keypoint_scores) if entry.keypoint_scores else None,
        crowd=entry.iscrowd,
        face_unlabelled=entry.face_unlabelled,
    )
