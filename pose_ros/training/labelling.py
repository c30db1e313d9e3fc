"""Makes a model-labelled data set of a robot's own footage."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from tqdm import tqdm

from pose_ros.arrays import Image
from pose_ros.errors import PoseRosError
from pose_ros.media import Frame
from pose_ros.perception.boxes import areas, overlaps
from pose_ros.perception.people import SEEN
from pose_ros.perception.pipeline import Pipeline
from pose_ros.training.formats.coco import as_coco
from pose_ros.training.labels import FILLED_SHARE, Annotations, Person, Photo

_DOUBTFUL_BOX = 0.2


def label(frames: Iterable[Frame], teacher: Pipeline, folder: Path, period: float) -> Annotations:
    """Writes `annotations.json` and `images` into a new folder, which appears only when it is complete."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PoseRosError(f"{folder} is in use: choose a new folder")
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        (draft / "images").mkdir(parents=True)
        data = Annotations(teacher.skeleton, [])
        for number, frame in enumerate(tqdm(_thinned(frames, period), "labelling", unit="photo", disable=None), 1):
            path = draft / "images" / f"{number:06}{'-' + frame.path.stem if frame.path else ''}.jpg"
            path.write_bytes(cv2.imencode(".jpg", frame.image)[1].tobytes())
            data.photos.append(Photo(number, path, _people(frame.image, teacher)))
        content = as_coco(data, draft / "images")
        content["info"]["description"] = f"Model-labelled by {teacher.estimator.model.info.network}"
        (draft / "annotations.json").write_text(json.dumps(content))
        draft.replace(folder)
    return data


def _thinned(frames: Iterable[Frame], period: float) -> Iterator[Frame]:
    last = -math.inf
    for frame in frames:
        if frame.stamp is None or frame.stamp - last >= period - 1e-3:
            last = frame.stamp or 0.0
            yield frame


def _people(image: Image, teacher: Pipeline) -> list[Person]:
    found, people = teacher(image), []
    for box, joints in zip(found.boxes, found.keypoints, strict=True):
        keypoints = np.column_stack([joints[:, :2], np.full(len(joints), 2)]) * (joints[:, 2:] >= SEEN)
        people.append(Person(box, FILLED_SHARE * float(areas(box)), keypoints, joints[:, 2]))
    # A person whom the teacher missed must not be taught as background.
    boxes, _ = teacher.finder.detect(image, _DOUBTFUL_BOX)
    nothing = np.zeros((len(teacher.skeleton), 3))
    for box in boxes[~(overlaps(boxes, found.boxes) > 0.4).any(1)]:
        people.append(Person(box, FILLED_SHARE * float(areas(box)), nothing, nothing[:, 2], crowd=True))
    return people
