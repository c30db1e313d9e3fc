"""Reads Ultralytics pose labels: one text file per photo, one line per object, in fractions of the photo's sides."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, FiniteFloat

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.media import photos_in
from pose_ros.runtime.skeleton import COCO, Skeleton
from pose_ros.training.labels import FILLED_SHARE, Annotations, Person, Photo
from pose_ros.training.validation import read_yaml, validated

_FARTHEST = 2  # in photo sides; a larger number is in pixels


class _Description(BaseModel):
    kpt_shape: tuple[int, Literal[2, 3]] = (len(COCO), 3)
    names: dict[int, str] | list[str] = ["person"]
    kpt_names: dict[int | str, list[str]] = {}


def read_ultralytics(path: Path, images: Path) -> Annotations:
    """`path` is the folder of labels, for COCO's joints on class 0, or the data set's YAML file."""
    folder = path if path.is_dir() else _labels_beside(images)
    description = _Description() if path.is_dir() else validated(_Description, read_yaml(path), path)
    person_class, skeleton = _person_class(description, path)
    files = {file.stem: file for file in folder.glob("[!.]*.[tT][xX][tT]") if file.name != "classes.txt"}
    if not files:
        raise PoseRosError(f"{folder} holds no label files (.txt)")
    photos = [Photo(number, photo, []) for number, photo in enumerate(photos_in(images), 1)]
    if orphans := files.keys() - {photo.path.stem for photo in photos}:
        raise PoseRosError(f"{files[min(orphans)]}: {images} has no photo of that name")
    for photo in photos:
        for where, values in _rows(files[photo.path.stem]) if photo.path.stem in files else []:
            if values[0] == person_class:
                photo.people.append(_person(values[1:], len(skeleton), np.array(photo.size[::-1]), where))
    return Annotations(skeleton, photos)


def _labels_beside(images: Path) -> Path:
    head, found, tail = f"{images.absolute()}/".rpartition("/images/")
    if not found:
        raise PoseRosError(f"{images} is not in a folder called images, beside which Ultralytics keeps labels")
    return Path(head, "labels", tail)


def _person_class(description: _Description, path: Path) -> tuple[int, Skeleton]:
    names = description.names if isinstance(description.names, dict) else dict(enumerate(description.names))
    people = [index for index, name in names.items() if name.lower() == "person" or len(names) == 1]
    if len(people) != 1:
        raise PoseRosError(f"{path}: names must hold one class called person")
    joints = description.kpt_names.get(people[0]) or description.kpt_names.get(names[people[0]]) or list(COCO.joints)
    if len(joints) != description.kpt_shape[0]:
        raise PoseRosError(f"{path}: kpt_names must name the {description.kpt_shape[0]} joints of kpt_shape")
    return people[0], Skeleton.named(joints)


def _rows(file: Path) -> list[tuple[str, Array]]:
    try:
        lines = file.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise PoseRosError(f"{file} is not UTF-8 text") from error
    places = {f"{file}, line {number}": line.split() for number, line in enumerate(lines, 1) if line.strip()}
    return [(where, np.array(validated(list[FiniteFloat], words, where))) for where, words in places.items()]


def _person(values: Array, joints: int, extent: Array, where: str) -> Person:
    if len(values) not in (4 + 2 * joints, 4 + 3 * joints):
        raise PoseRosError(f"{where}: {len(values) + 1} numbers are not a class, a box and {joints} joints")
    (centre, sides), marks = values[:4].reshape(2, 2), values[4:].reshape(joints, -1)
    points = marks[:, :2]
    if np.abs([centre, sides, *points]).max() > _FARTHEST or sides.min() < 0:
        raise PoseRosError(f"{where}: places must be fractions of the photo's width and height")
    visibility = marks[:, 2] if marks.shape[1] == 3 else 2 * ((points >= 0).all(1) & points.any(1))
    if not np.isin(visibility, (0, 1, 2)).all():
        raise PoseRosError(f"{where}: a joint's visibility must be 0, 1 or 2")
    box = np.concatenate([centre - sides / 2, centre + sides / 2]) * np.tile(extent, 2)
    return Person(box, FILLED_SHARE * float((sides * extent).prod()), np.column_stack([points * extent, visibility]))
