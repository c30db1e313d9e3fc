"""Scores a model with COCO's own scorer and MPII's PCKh, through the code that the node runs."""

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
from pose_ros.perception.estimator import person_scores
from pose_ros.perception.pipeline import Pipeline
from pose_ros.training.formats.coco import as_coco
from pose_ros.training.labels import Annotations, Photo

Result = dict[str, Any]
_FIGURES = ("AP", "AP50", "AP75", "AP_medium", "AP_large", "AR")
_NOT_IN_MEAN = ("pelvis", "thorax")  # as in MPII's own scoring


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
        truth = COCO()
        truth.dataset = as_coco(data)
        truth.createIndex()
        scorer = COCOeval(truth, truth.loadRes([dict(result) for result in results]), "keypoints")
        scorer.params.kpt_oks_sigmas = np.array(data.skeleton.sigmas)
        scorer.evaluate()
        scorer.accumulate()
        scorer.summarize()
    return {name: round(100 * float(value), 1) for name, value in zip(_FIGURES, scorer.stats, strict=False)}


def pckh(results: list[Result], data: Annotations) -> dict[str, dict[str, float]]:
    """For results from true boxes: the percentage of each joint within a half, and a tenth, of the head's size."""
    people = [person for photo in data.photos for person in photo.posed]
    if not people or people[0].head_size is None:
        return {}
    truth, heads = np.array([person.keypoints for person in people]), np.array([[p.head_size] for p in people])
    found = np.reshape([result["keypoints"] for result in results], truth.shape)
    errors, labelled = np.linalg.norm((found - truth)[..., :2], axis=-1) / heads, truth[..., 2] > 0
    groups = {name: [index] for index, name in enumerate(data.skeleton.joints)}
    groups["mean"] = [indices[0] for name, indices in groups.items() if name not in _NOT_IN_MEAN]
    return {
        f"PCKh@{limit}": {
            name: round(100 * float((errors[:, joints][labelled[:, joints]] <= limit).mean()), 1)
            for name, joints in groups.items()
            if labelled[:, joints].any()
        }
        for limit in (0.5, 0.1)
    }


def _skeletons(pipeline: Pipeline, photo: Photo, image: Image, true_boxes: bool) -> tuple[Array, Array]:
    if not true_boxes:
        people = pipeline(image)
        return people.keypoints, people.scores
    keypoints = pipeline.estimator.estimate(image, np.array([person.box for person in photo.posed]))
    return keypoints, person_scores(keypoints)
