"""Things that the detector takes for people. They teach a pose network more than a random empty crop does."""

import numpy as np
from tqdm import tqdm

from pose_ros.arrays import Array
from pose_ros.media import read_image
from pose_ros.perception.boxes import areas, intersections
from pose_ros.perception.detector import PersonFinder
from pose_ros.runtime.model import load_model
from pose_ros.training.labels import Photo

_FAINT = 0.1
_PER_PHOTO = 3


def find_decoys(photos: list[Photo]) -> list[tuple[int, Array, float]]:
    """The shipped detector's boxes that touch nobody: the photo's index, the box and its score."""
    finder = PersonFinder(load_model("detector", "onnxruntime", threads=1, is_detector=True))
    decoys = []
    trusted = [(index, photo) for index, photo in enumerate(photos) if _everybody_is_boxed(photo)]
    for index, photo in tqdm(trusted, "finding decoys", unit="photo", disable=None):
        boxes, scores = finder.detect(read_image(photo.path), _FAINT)
        false = np.flatnonzero(clear_of(boxes, photo.boxes))[:_PER_PHOTO]
        decoys += [(index, boxes[row], float(scores[row])) for row in false]
    return decoys


def clear_of(boxes: Array, people: Array) -> Array:
    """Which boxes share little with any person's."""
    shared = intersections(boxes, people) / np.minimum.outer(areas(boxes), areas(people)).clip(min=1)
    return shared.max(1, initial=0) <= 0.15


def _everybody_is_boxed(photo: Photo) -> bool:
    """Models miss people, and so do the sets that label one athlete per photo, without a face."""
    by_people = [person.teacher_scores is None and not person.face_unlabelled for person in photo.posed]
    return not photo.people or (bool(by_people) and all(by_people) and not photo.may_hide_a_crowd)
