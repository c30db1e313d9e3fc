"""What is remembered of people between frames."""

from dataclasses import dataclass, fields

import numpy as np

from pose_ros.arrays import Array
from pose_ros.perception.appearance import clarity_of


@dataclass
class Tracks:
    """One row per person. Sightings in a new frame take this form too, as tracks with no past."""

    keypoints: Array  # (N, K, 3), as last estimated
    boxes: Array
    extents: Array  # what the next crop must hold
    scales: Array  # pixels per metre
    appearance: Array
    ranges: Array  # metres
    measured: Array  # whether the range comes from depth
    detected_at: Array  # when the detector last agreed that this is a person
    clarity: Array  # of the last sighting
    usual_clarity: Array
    ids: Array
    first_seen: Array
    last_seen: Array
    velocities: Array  # (N, 2), of the whole body, in pixels a second
    smoothed: Array  # (N, K, 2)
    joint_velocities: Array

    @classmethod
    def sighted(
        cls,
        stamp: float,
        *,
        keypoints: Array,
        boxes: Array,
        extents: Array,
        scales: Array,
        appearance: Array,
        ranges: Array,
        measured: Array,
        detected: Array,
    ) -> "Tracks":
        count, points, clarity = len(keypoints), keypoints[..., :2], clarity_of(appearance)
        return cls(
            keypoints, boxes, extents, scales, appearance, ranges.copy(), measured,
            detected_at=np.where(detected, stamp, -np.inf),
            clarity=clarity,
            usual_clarity=clarity.copy(),
            ids=np.zeros(count, int),
            first_seen=np.full(count, stamp, float),
            last_seen=np.full(count, stamp, float),
            velocities=np.zeros((count, 2)),
            smoothed=points.copy(),
            joint_velocities=np.zeros(points.shape),
        )  # fmt: skip

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Array) -> "Tracks":
        return Tracks(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "Tracks") -> "Tracks":
        return Tracks(*(np.concatenate([getattr(self, f.name), getattr(other, f.name)]) for f in fields(self)))

    def shifts(self, stamp: float) -> Array:
        """How far each person is expected to have moved by `stamp`. Nobody keeps their course for long."""
        return self.velocities * np.minimum(stamp - self.last_seen, 1.5)[:, None]
