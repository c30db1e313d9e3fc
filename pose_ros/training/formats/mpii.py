"""Reads MPII in the JSON that HRNet and MMPose use: a list with one entry per person."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from pose_ros.perception.boxes import areas, boxes_around
from pose_ros.runtime.skeleton import MPII
from pose_ros.training.labels import FILLED_SHARE, Annotations, Person, Photo
from pose_ros.training.validation import existing_photo, validated

# In pixels per unit of an entry's scale. MPII derives the scale from the head's box, so the head size is exact.
_HEIGHT, _HEAD_SIZE = 200, 25
_LOWERING = 15  # as HRNet moves the centre, to keep the feet in
_PER_JOINT = Field(min_length=len(MPII), max_length=len(MPII))


class _Entry(BaseModel):
    image: str
    center: tuple[FiniteFloat, FiniteFloat]
    scale: Annotated[FiniteFloat, Field(gt=0)]
    joints: Annotated[list[tuple[FiniteFloat, FiniteFloat]], _PER_JOINT]
    joints_vis: Annotated[list[Literal[0, 1]], _PER_JOINT]


def read_mpii(content: Any, path: Path, images: Path) -> Annotations:
    photos: dict[str, Photo] = {}
    for index, entry in enumerate(validated(list[_Entry], content, path)):
        if entry.image not in photos:
            photos[entry.image] = Photo(len(photos) + 1, existing_photo(images, entry.image, f"{path}: {index}"), [])
        photos[entry.image].people.append(_person(entry))
    return Annotations(MPII, list(photos.values()))


def _person(entry: _Entry) -> Person:
    # MPII counts pixels from 1.
    points, labelled = np.array(entry.joints) - 1, np.array(entry.joints_vis, bool)
    centre, reach = np.add(entry.center, (0, _LOWERING * entry.scale)) - 1, _HEIGHT * entry.scale / 2
    box = np.concatenate([centre - reach, centre + reach])
    area = FILLED_SHARE * float(areas(boxes_around(points, labelled) if labelled.any() else box))
    return Person(box, area, np.column_stack([points, 2 * labelled]), head_size=_HEAD_SIZE * entry.scale)
