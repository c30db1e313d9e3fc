"""Decides which sighting is which known person, from motion, skeleton, size, depth and colour."""

import numpy as np

from pose_ros.arrays import Array
from pose_ros.perception.appearance import appearance_difference
from pose_ros.perception.boxes import centres, overlaps
from pose_ros.perception.matching import best_pairs
from pose_ros.perception.tracks import Tracks

_MAX_COST = 6.0  # raising it keeps ids through more, and risks passing one to another person
_CROWD_PENALTY = 0.55  # off that limit for one who was away, times the log of how many people are known
_PLACE_SPREAD = 0.2  # metres, from one frame to the next
_WANDER = 0.5  # metres a second that a person strays from their course while unseen
_SIZE_SPREAD = 0.18
_RANGE_SPREAD = 0.25
_COLOUR_SPREAD = 0.25
_RETURN_COLOUR_SPREAD = 0.17
_NEWCOMER_SECONDS = 1.0
_AWAY_SECONDS = 0.3
_FADED_SHARE = 0.5  # of a person's usual clarity
_CLOSE_CALL = 1.0
_WIDEST_SEARCH = 2.5  # metres
_MOST_FROM_ONE_CUE = 4.0  # so that size or depth alone cannot end a track
_NEARBY, _UNMOVED = 0.3, 0.75  # overlaps of a person's last box and the new one


def associate(tracks: Tracks, sightings: Tracks, stamp: float, previous_stamp: float) -> tuple[Array, Array, Array]:
    """Matched rows of `tracks` and of `sightings`, and which of those matches were close calls."""
    costs = _costs(tracks, sightings, stamp)
    costs[costs > _MAX_COST] = np.inf
    away = tracks.last_seen < previous_stamp - _AWAY_SECONDS
    if away.any() and len(sightings) > 1:
        # Somebody who comes back as either of two people is neither.
        settled = ~away & (tracks.last_seen - tracks.first_seen >= _NEWCOMER_SECONDS)
        free = np.sort(np.where(costs < costs[settled].min(0, initial=np.inf), costs, np.inf), 1)
        costs[away & (free[:, 1] < free[:, 0] + _CLOSE_CALL)] = np.inf
    # The busier the place, the likelier it is that a fair likeness of somebody who was away is a stranger.
    costs[away[:, None] & (costs > _MAX_COST - _CROWD_PENALTY * np.log(len(tracks)))] = np.inf
    rows, columns = np.array(list(best_pairs(-costs, -_MAX_COST).items()), int).reshape(-1, 2).T
    limit = costs[rows, columns, None] + _CLOSE_CALL
    return rows, columns, (limit > costs[:, columns].T).sum(1) + (costs[rows] < limit).sum(1) > 2


def _costs(tracks: Tracks, sightings: Tracks, stamp: float) -> Array:
    """(tracks, sightings), roughly as negative log-likelihoods."""
    gap = (stamp - tracks.last_seen)[:, None]
    recent = gap < _AWAY_SECONDS
    # One who is slipping out of sight is as easily mistaken as one who has gone.
    faded = tracks.clarity <= _FADED_SHARE * tracks.usual_clarity
    watched = recent & ~faded[:, None]
    spread = np.minimum(_PLACE_SPREAD + _WANDER * gap, _WIDEST_SEARCH)
    vagueness = np.log(spread / _PLACE_SPREAD)
    place = 0.5 * (_distances(tracks, sightings, stamp) / spread) ** 2 + 1.2 * vagueness

    growth = np.log(sightings.scales / tracks.scales[:, None])
    size = np.minimum(0.5 * (growth / (_SIZE_SPREAD + 0.1 * gap)) ** 2, _MOST_FROM_ONE_CUE)
    approach = (sightings.ranges - tracks.ranges[:, None]) * (tracks.measured[:, None] & sightings.measured)
    depth = np.minimum(0.5 * (approach / (_RANGE_SPREAD + gap)) ** 2, _MOST_FROM_ONE_CUE)

    difference, evidence = appearance_difference(tracks.appearance, sightings.appearance)
    sureness = evidence / (evidence + 0.5)
    # The longer a person was away, the more their id rests on a look that can really be compared.
    colour_spread = np.where(watched, _COLOUR_SPREAD, _RETURN_COLOUR_SPREAD)
    colour = sureness * 0.5 * (difference / colour_spread) ** 2 + (1 - sureness) * 2 * vagueness
    # Somebody who steps out from behind another may get a new id before they can be recognised.
    youth = np.maximum(1 - (tracks.last_seen - tracks.first_seen) / _NEWCOMER_SECONDS, 0)[:, None]
    # Light can change and a skeleton go wrong at a stroke. That must not end the track of one who has not moved,
    # nor of one who is still coming into view.
    stayed = overlaps(tracks.boxes, sightings.boxes) * recent
    size *= np.where(stayed > _NEARBY, 0.4, 1)
    forgiven = watched & (stayed > np.where(youth > 0, _NEARBY, _UNMOVED))
    looks = np.where(forgiven, _saturating(size + colour, 0.6 * _MAX_COST), size + colour)
    return place + depth + looks + youth


def _distances(tracks: Tracks, sightings: Tracks, stamp: float) -> Array:
    """Mean metres between expected and sighted joints; between box centres where they share none."""
    shifts = tracks.shifts(stamp)
    x, y, scores = tracks.keypoints.transpose(2, 0, 1)[:, :, None]
    joints = np.hypot(
        x + shifts[:, :1, None] - sightings.keypoints[..., 0], y + shifts[:, 1:, None] - sightings.keypoints[..., 1]
    )
    weights = np.minimum(scores, sightings.keypoints[..., 2]) ** 2
    offsets = (centres(tracks.boxes) + shifts)[:, None] - centres(sightings.boxes)
    boxes = np.hypot(offsets[..., 0], offsets[..., 1])
    return ((weights * joints).sum(-1) + 0.2 * boxes) / (weights.sum(-1) + 0.2) / tracks.scales[:, None]


def _saturating(cost: Array, limit: float) -> Array:
    return limit * np.tanh(cost / limit)
