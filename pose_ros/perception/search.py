"""Finds one skeleton per person: around the last known ones on every frame, and with the detector now and then."""

from dataclasses import dataclass

import numpy as np

from pose_ros.arrays import Array, Image
from pose_ros.perception.boxes import areas, boxes_around, clip_boxes, enclosing, intersections, overlaps
from pose_ros.perception.detector import PersonFinder
from pose_ros.perception.estimator import PoseEstimator, person_scores
from pose_ros.perception.matching import best_pairs, skeleton_similarity, suppress
from pose_ros.perception.people import SEEN

_WEAK_BOX = 0.12  # enough to vouch for a person who is already followed
_WORTH_A_LOOK = 0.22
_OWN_BOX = 0.3
_SAME_BOX = 0.6
_SAME_PERSON = 0.45
_KEEP_SHARE = 0.8  # of min_score: a person who dips under it is still followed, though not reported
_BEYOND_DOUBT = 0.95  # a newcomer who scores this gains little from a second crop
_SEEN_ONCE = 0.5  # of the detector's score, where that crop shows nobody: stripes and folds pass for limbs once
_SPARE_CROPS = 2  # beyond max_people, in case some turn out to be empty


@dataclass(frozen=True)
class Found:
    keypoints: Array
    boxes: Array
    extents: Array  # boxes that also hold what the detector saw of the person
    scores: Array
    box_scores: Array  # the detector's, or 0
    left_out: int


class Search:
    def __init__(self, finder: PersonFinder, estimator: PoseEstimator) -> None:
        self._finder = finder
        self._estimator = estimator
        self._mirrored = estimator.skeleton.mirrored
        self._sigmas = np.array(estimator.skeleton.sigmas)

    def run(self, image: Image, expected: Array, *, detect: bool, min_score: float, max_people: int) -> Found:
        size = (image.shape[0], image.shape[1])
        crops = clip_boxes(expected, size)
        crops = crops[areas(crops) > 1]
        followed, box_scores, left_out = len(crops), np.zeros(len(crops)), 0
        detections = np.empty((0, 4))
        if detect:
            boxes, scores = self._finder.detect(image, _WEAK_BOX)
            detections, overlap = boxes[scores >= _WORTH_A_LOOK], overlaps(crops, boxes)
            box_scores = ((overlap > _OWN_BOX) * scores).max(1, initial=0)
            # A box that differs from a followed person's gets its own crop: it may show more of them.
            fresh = (scores >= _WORTH_A_LOOK) & ~(overlap > _SAME_BOX).any(0)
            crops, box_scores = np.concatenate([crops, boxes[fresh]]), np.concatenate([box_scores, scores[fresh]])
        order = np.argsort(-areas(crops), kind="stable")  # the largest are the nearest
        chosen, unexamined = order[: max_people + _SPARE_CROPS], order[max_people + _SPARE_CROPS :]

        keypoints = self._estimator.estimate(image, crops[chosen])
        real = _are_real(keypoints, min_score)
        keypoints, chosen = keypoints[real], chosen[real]
        if detect:
            covered = intersections(crops[chosen], crops[:followed]).max(1, initial=0) / areas(crops[chosen])
            is_new = covered <= _OWN_BOX
            doubtful = is_new & (person_scores(keypoints) < _BEYOND_DOUBT)
            keypoints[doubtful], seen_twice = self._look_again(image, keypoints[doubtful], min_score)
            box_scores[chosen[doubtful][~seen_twice]] *= _SEEN_ONCE
        scores, boxes = person_scores(keypoints), _body_boxes(keypoints, image)

        kept = np.arange(len(boxes))
        if len(boxes) > 1:
            sizes = np.sqrt(areas(boxes))
            # Seen from behind, two crops of one person may disagree on which side is left.
            either_way = np.stack([keypoints, keypoints[:, self._mirrored]])[:, None]
            alike = skeleton_similarity(
                keypoints[:, None], either_way, np.maximum.outer(sizes, sizes), self._sigmas
            ).max(0)
            merit = keypoints[..., 2].sum(1) * np.where(chosen < followed, 1.1, 1.0)  # changing crops shows as jitter
            kept = np.array(suppress(alike > _SAME_PERSON, np.argsort(-merit, kind="stable")))
            kept, surplus = np.split(kept[np.argsort(-sizes[kept], kind="stable")], [max_people])
            left_out = len(surplus)
        if len(unexamined):
            left_out += int((~(overlaps(crops[unexamined], boxes) > 0.4).any(1)).sum())
        boxes = boxes[kept]
        extents = boxes.copy()
        if len(detections):
            for row, column in best_pairs(overlaps(boxes, detections), _OWN_BOX).items():
                extents[row] = enclosing(boxes[row], detections[column])
        return Found(keypoints[kept], boxes, extents, scores[kept], box_scores[chosen[kept]], left_out)

    def _look_again(self, image: Image, first: Array, min_score: float) -> tuple[Array, Array]:
        """The detector's box may cut a limb off or hold two people, so a crop around the joints gets a try too."""
        second = self._estimator.estimate(image, _body_boxes(first, image))
        better = _are_real(second, min_score) & (second[..., 2].sum(1) > first[..., 2].sum(1))
        return np.where(better[:, None, None], second, first), person_scores(second) >= min_score


def _are_real(keypoints: Array, min_score: float) -> Array:
    return (person_scores(keypoints) >= _KEEP_SHARE * min_score) & ((keypoints[..., 2] >= SEEN).sum(1) >= 2)


def _body_boxes(keypoints: Array, image: Image) -> Array:
    return clip_boxes(boxes_around(keypoints[..., :2], keypoints[..., 2] >= SEEN), (image.shape[0], image.shape[1]))
