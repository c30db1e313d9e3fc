"""A frame in, people out."""

import math
from dataclasses import dataclass

import numpy as np

from pose_ros.arrays import Array, Image
from pose_ros.errors import PoseRosError
from pose_ros.perception.appearance import AppearanceSampler
from pose_ros.perception.camera import Camera
from pose_ros.perception.crop import boxes_to_image, to_image
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.detector import PersonFinder
from pose_ros.perception.estimator import PoseEstimator, person_scores
from pose_ros.perception.people import SEEN, People
from pose_ros.perception.proportions import Proportions
from pose_ros.perception.ranging import RangeFinder
from pose_ros.perception.rotation import ROTATIONS, turn_upright
from pose_ros.perception.search import Search
from pose_ros.perception.tracker import Tracker
from pose_ros.perception.tracks import Tracks
from pose_ros.pixels import check_size
from pose_ros.runtime.model import load_model

MOST_PEOPLE = 100
_SURE_SKELETON = 0.8  # needs no word from the detector
_UNDETECTED_SECONDS = 1.5  # for which a less sure one is believed without it
_FIRST_JOINTS = 4  # a newcomer may show no more than a head and shoulders, from behind
_BOX_WEIGHT = 0.8  # of the detector's score, which must lift those joints' score to 1


@dataclass(frozen=True)
class Settings:
    min_score: float = 0.4
    max_people: int = 20
    detect_period: float = 0.28  # seconds, at most
    rotation: int = 0  # degrees clockwise that make the image upright
    smoothing: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise PoseRosError(f"min_score must be from 0 to 1, not {self.min_score}")
        if not 1 <= self.max_people <= MOST_PEOPLE:
            raise PoseRosError(f"max_people must be from 1 to {MOST_PEOPLE}, not {self.max_people}")
        if self.rotation not in ROTATIONS:
            raise PoseRosError(f"rotation must be one of {ROTATIONS}, not {self.rotation}")


class Pipeline:
    """Call it with each BGR frame and its time in seconds; or with a photo alone."""

    def __init__(
        self,
        model: str = "auto",
        *,
        detector: str = "auto",
        backend: str = "auto",
        threads: int = 0,
        settings: Settings | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self.estimator = PoseEstimator(load_model(model, backend, threads))
        try:
            self.finder = PersonFinder(load_model(detector, backend, threads, is_detector=True))
        except PoseRosError:
            self.estimator.model.backend.close()
            raise
        self.skeleton = self.estimator.skeleton
        self._search = Search(self.finder, self.estimator)
        self._proportions = Proportions(self.skeleton)
        self._appearance = AppearanceSampler(self.skeleton)
        self._range_finder = RangeFinder(self.skeleton)
        self.tracker = Tracker()
        self._view: tuple[object, ...] = ()
        self.reset()

    def reset(self, *, restart_ids: bool = False) -> None:
        """Forgets everybody. Ids go on rising unless restarted, so that none passes to another person."""
        self.tracker.reset(restart_ids=restart_ids)
        self._detected_at = -math.inf
        self._left_out = 0

    def close(self) -> None:
        """Frees the models, which on a GPU does not happen by itself."""
        self.estimator.model.backend.close()
        self.finder.model.backend.close()

    def __call__(
        self, image: Image, stamp: float | None = None, *, camera: Camera | None = None, depth: DepthImage | None = None
    ) -> People:
        _check_image(image)
        size, settings = (image.shape[0], image.shape[1]), self.settings
        if stamp is None or stamp < self.tracker.stamp or self._view != (size, settings.rotation):
            self.reset(restart_ids=stamp is None)
            self._view = () if stamp is None else (size, settings.rotation)
        stamp = stamp or 0.0
        camera = camera or Camera.guess(size)
        upright, to_source = turn_upright(image, settings.rotation)

        next_stamp = 2 * stamp - self.tracker.stamp
        detect = next_stamp - self._detected_at > settings.detect_period + 1e-3 or not settings.detect_period
        expected = self.tracker.expected_boxes(stamp)
        found = self._search.run(
            upright, expected, detect=detect, min_score=settings.min_score, max_people=settings.max_people
        )
        if detect:
            self._detected_at, self._left_out = stamp, found.left_out

        joint_scores = found.keypoints[..., 2:]
        in_source = np.concatenate([to_image(found.keypoints[..., :2], to_source), joint_scores], -1)
        ranges = self._range_finder.find(in_source, size, camera, depth)
        joint_scores[ranges.impossible] *= SEEN / 2
        sure = found.scores >= _SURE_SKELETON
        sightings = Tracks.sighted(
            stamp,
            keypoints=found.keypoints,
            boxes=found.boxes,
            extents=found.extents,
            scales=np.maximum(self._proportions.scales(found.keypoints[..., :2], joint_scores[..., 0]), 1),
            appearance=self._appearance.describe(upright, found.keypoints),
            ranges=ranges.body,
            measured=ranges.measured,
            detected=(found.box_scores > 0) | sure,
        )
        evidence = person_scores(found.keypoints, _FIRST_JOINTS) + _BOX_WEIGHT * found.box_scores
        convincing = evidence >= min(1, 2.5 * settings.min_score)
        clear = found.scores >= settings.min_score
        tracks, ambiguous = self.tracker.update(sightings, convincing & clear, stamp)

        patience = _UNDETECTED_SECONDS + settings.detect_period
        rows = np.flatnonzero(clear & (tracks.ids > 0) & (stamp - tracks.detected_at <= patience))
        rows = rows[np.argsort(tracks.ids[rows])]
        points = (tracks.smoothed if settings.smoothing else tracks.keypoints[..., :2])[rows]
        pixels = to_image(points, to_source)
        along = ((ranges.joints + (tracks.ranges - ranges.body)[:, None]) * (ranges.sources > 0))[rows, :, None]
        return People(
            skeleton=self.skeleton,
            image_size=size,
            ids=tracks.ids[rows],
            scores=found.scores[rows],
            boxes=boxes_to_image(found.boxes[rows], to_source),
            keypoints=np.concatenate([pixels, joint_scores[rows]], -1),
            upright=points / tracks.scales[rows, None, None],
            down=np.append(to_source[:, 1], 0),
            positions=np.concatenate([camera.rays(pixels) * along, along], -1),
            sources=ranges.sources[rows],
            stddevs=ranges.stddevs[rows],
            ambiguous=ambiguous[rows],
            left_out=max(self._left_out, found.left_out),
        )


def _check_image(image: Array) -> None:
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,):
        given = f"{image.dtype} of shape {image.shape}" if isinstance(image, np.ndarray) else type(image).__name__
        raise PoseRosError(f"the image must be a uint8 BGR array of shape (height, width, 3), not {given}")
    check_size(image.shape[1], image.shape[0])
