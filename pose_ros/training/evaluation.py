"""Scores a model with COCO's own scorer, through the code that the node runs."""

import contextlib
import io
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from tqdm import tqdm

from pose_ros.arrays import Array, Image
from pose_ros.errors import PoseRosError
from pose_ros.media import read_image
from pose_ros.perception.boxes import sides
from pose_ros.perception.estimator import person_scores
from pose_ros.perception.pipeline import Pipeline
from pose_ros.training.annotations import Annotations, Photo

Result = dict[str, Any]
_FIGURES = ("AP", "AP50", "AP75", "AP_medium", "AP_large", "AR")


def predict(pipeline: Pipeline, data: Annotations, true_boxes: bool) -> list[Result]:
    """Every photo's skeletons, in COCO's result format."""
    if pipeline.skeleton.joints != data.skeleton.joints:
        raise PoseRosError("the model and the annotations name different joints")
    results = []
    for photo in tqdm(data.photos, "scoring", unit="photo", disable=None):
        keypoints, scores = _skeletons(pipeline, photo, read_image(photo.path), true_boxes)
        results += [
            {
                "image_id": photo.id,
                "category_id": data.category_id,
                "keypoints": joints.ravel().tolist(),
                "score": score,
            }
            for joints, score in zip(keypoints.round(3), scores.tolist(), strict=True)
        ]
    return results


def score(results: list[Result], data: Annotations) -> dict[str, float]:
    """Average precision and recall in percent; -100 where the annotations have nobody of that size."""
    if not results:
        return dict.fromkeys(_FIGURES, 0.0)
    with contextlib.redirect_stdout(io.StringIO()):
        truth = _as_coco(data)
        scorer = COCOeval(truth, truth.loadRes([dict(result) for result in results]), "keypoints")
        scorer.params.kpt_oks_sigmas = np.array(data.skeleton.sigmas)
        scorer.evaluate()
        scorer.accumulate()
        scorer.summarize()
    return {name: round(100 * float(value), 1) for name, value in zip(_FIGURES, scorer.stats, strict=False)}


def _skeletons(pipeline: Pipeline, photo: Photo, image: Image, true_boxes: bool) -> tuple[Array, Array]:
    if not true_boxes:
        people = pipeline(image)
        return people.keypoints, people.scores
    boxes = [person.box for person in photo.people if person.keypoints[:, 2].any() and not person.crowd]
    keypoints = pipeline.estimator.estimate(image, np.array(boxes))
    return keypoints, person_scores(keypoints)


def _as_coco(data: Annotations) -> COCO:
    people = [(photo, person) for photo in data.photos for person in photo.people]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": photo.id} for photo in data.photos],
        "categories": [{"id": data.category_id}],
        "annotations": [
            {
                "id": number,
                "image_id": photo.id,
                "category_id": data.category_id,
                "iscrowd": int(person.crowd),
                "area": person.area,
                "bbox": [*person.box[:2], *sides(person.box)],
                "keypoints": person.keypoints.ravel().tolist(),
                "num_keypoints": int((person.keypoints[:, 2] > 0).sum()),
            }
            for number, (photo, person) in enumerate(people, 1)
        ],
    }
    truth.createIndex()
    return truth
