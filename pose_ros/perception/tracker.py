"""Gives each person a lasting id and a steady skeleton."""

import numpy as np

from pose_ros.arrays import Array
from pose_ros.perception.appearance import blend_appearance
from pose_ros.perception.association import associate
from pose_ros.perception.boxes import areas, enclosing, intersections, shifted
from pose_ros.perception.people import SEEN
from pose_ros.perception.smoothing import low_pass_share, smooth
from pose_ros.perception.tracks import Tracks

MEMORY_SECONDS = 10.0
_MOST_REMEMBERED = 200
_SLOWEST_CAMERA = 2.5  # seconds between frames
_LONGEST_STEP = 0.3  # seconds that one sighting counts for, so that an absence does not erase how somebody looked
_RETRY_SECONDS = 0.15  # a missed person is looked for where they were, before it is left to the detector


class Tracker:
    def __init__(self) -> None:
        self._tracks: Tracks | None = None
        self.stamp = -np.inf  # of the last frame
        self.last_id = 0

    def reset(self, *, restart_ids: bool = False) -> None:
        self._tracks, self.stamp = None, -np.inf
        if restart_ids:
            self.last_id = 0

    def expected_boxes(self, stamp: float) -> Array:
        """Where to look for those who were just seen."""
        if self._tracks is None:
            return np.empty((0, 4))
        tracks = self._tracks
        recent = tracks.last_seen >= min(self.stamp, stamp - _RETRY_SECONDS)
        return shifted(tracks.extents, tracks.shifts(stamp))[recent]

    def update(self, sightings: Tracks, may_be_new: Array, stamp: float) -> tuple[Tracks, Array]:
        """Returns the sightings with their pasts, and which were close calls.

        A sighting that is nobody known gets a new id if `may_be_new`, and id 0 otherwise.
        """
        known = sightings[np.zeros(0, int)] if self._tracks is None else self._tracks
        # The briefly seen are soon forgotten: too little is known of them to tell them from a stranger.
        memory = np.minimum(0.5 + 10 * (known.last_seen - known.first_seen), MEMORY_SECONDS)
        just_seen = (known.last_seen == self.stamp) & (stamp - self.stamp < _SLOWEST_CAMERA)
        stale = (stamp - known.last_seen > memory) & ~just_seen
        if stale.any():
            known = known[~stale]
        ambiguous, missing = np.zeros(len(sightings), bool), np.ones(len(known), bool)
        if len(known) and len(sightings):
            rows, columns, close_calls = associate(known, sightings, stamp, self.stamp)
            ambiguous[columns] = close_calls
            _inherit(sightings, columns, known[rows], stamp)
            missing[rows] = False

        new = np.flatnonzero((sightings.ids == 0) & may_be_new)
        sightings.ids[new] = self.last_id + 1 + np.arange(len(new))
        self.last_id += len(new)
        self._tracks = sightings if sightings.ids.all() else sightings[sightings.ids > 0]
        if missing.any():
            self._tracks += known[np.flatnonzero(missing)[:_MOST_REMEMBERED]]
        self.stamp = stamp
        return sightings, ambiguous


def _inherit(sightings: Tracks, rows: Array, past: Tracks, stamp: float) -> None:
    """Folds each matched person's past into their row of `sightings`."""
    elapsed = np.maximum(stamp - past.last_seen, 1e-3)
    # An early estimate is soon outweighed: until a filter's own time has passed, it is a plain mean.
    early = elapsed / (stamp - past.first_seen + elapsed)
    sightings.ids[rows], sightings.first_seen[rows] = past.ids, past.first_seen
    sightings.detected_at[rows] = np.maximum(past.detected_at, sightings.detected_at[rows])
    _follow_motion(sightings, rows, past, elapsed, early)
    _settle_size(sightings, rows, past, elapsed)
    _learn_appearance(sightings, rows, past, elapsed, early)
    _recall_clarity(sightings, rows, past, elapsed)
    points = sightings.keypoints[rows, :, :2]
    previous = np.where(past.keypoints[..., 2:] >= SEEN / 2, past.smoothed, points)
    sightings.smoothed[rows], sightings.joint_velocities[rows] = smooth(
        points, previous, past.joint_velocities, elapsed, past.scales
    )


def _follow_motion(sightings: Tracks, rows: Array, past: Tracks, elapsed: Array, early: Array) -> None:
    keypoints = sightings.keypoints[rows]
    weights = np.minimum(keypoints[..., 2:], past.keypoints[..., 2:]) ** 2
    shifts = (weights * (keypoints - past.keypoints)[..., :2]).sum(1) / (weights.sum(1) + 0.1)
    share = np.maximum(low_pass_share(0.4, elapsed), early)[:, None]
    sightings.velocities[rows] = past.velocities + share * (shifts / elapsed[:, None] - past.velocities)
    # A crop grows at once but shrinks slowly, or limbs that were missed once would fall out of it for good.
    moved, extents = shifted(past.extents, shifts), sightings.extents[rows]
    sightings.extents[rows] = enclosing(extents, moved + low_pass_share(0.6, elapsed)[:, None] * (extents - moved))


def _settle_size(sightings: Tracks, rows: Array, past: Tracks, elapsed: Array) -> None:
    share = low_pass_share(1.0, elapsed)
    sightings.scales[rows] = past.scales + share * (sightings.scales[rows] - past.scales)
    estimated = ~(past.measured | sightings.measured[rows])  # a range from proportions is noisy
    sightings.ranges[rows] += estimated * (1 - share) * (past.ranges - sightings.ranges[rows])


def _learn_appearance(sightings: Tracks, rows: Array, past: Tracks, elapsed: Array, early: Array) -> None:
    # Colours seen while another person overlaps may be theirs.
    shared = intersections(sightings.boxes[rows], sightings.boxes).sum(1) / (areas(sightings.boxes[rows]) + 1e-6) - 1
    rate = np.maximum(
        low_pass_share(0.15, np.minimum(elapsed, _LONGEST_STEP)) * np.where(shared > 0.3, 0.25, 1), early / 2
    )
    sightings.appearance[rows] = blend_appearance(past.appearance, sightings.appearance[rows], rate)


def _recall_clarity(sightings: Tracks, rows: Array, past: Tracks, elapsed: Array) -> None:
    # It falls slowly: slipping behind somebody stands out from it, and a long stay behind a desk does not.
    clarity, share = sightings.clarity[rows], low_pass_share(0.4, np.minimum(elapsed, _LONGEST_STEP))
    sightings.usual_clarity[rows] = np.maximum(clarity, past.usual_clarity + share * (clarity - past.usual_clarity))
