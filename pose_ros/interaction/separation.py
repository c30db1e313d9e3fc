"""How near the nearest limb is. Not knowing never reads as far away. This is not a certified safety function."""

import math
from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from pose_ros.arrays import Array
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.people import People, Source
from pose_ros.runtime.skeleton import Skeleton

_NEAR_LIMIT = 0.6  # metres within which depth cameras stop measuring, and a person overflows the frame
_MOSTLY = 0.5
_LINGER_SECONDS = 1.0
_WINDOW_SECONDS = 0.3


class SeparationState(IntEnum):
    BLIND = 0
    NOBODY = 1
    MEASURED = 2
    ESTIMATED = 3
    TOO_CLOSE = 4


@dataclass(frozen=True)
class Separation:
    state: SeparationState
    distance: float = 0.0
    stddev: float = 0.0
    closing_speed: float = 0.0
    person_id: int = 0
    joint: int = 0  # at the nearer end of the nearest limb
    point: tuple[float, ...] = (0.0, 0.0, 0.0)


class SeparationMeter:
    def __init__(self) -> None:
        self._history: deque[tuple[float, Separation]] = deque()
        self._near_at = -math.inf

    def update(self, people: People, joints: Array, depth: DepthImage | None, stamp: float) -> Separation:
        """From the origin of the frame that the people's `joints` are in."""
        if depth is not None and depth.too_close_share() > 0.02:
            return Separation(SeparationState.TOO_CLOSE)
        if not people:
            if stamp - self._near_at < _LINGER_SECONDS:
                return Separation(SeparationState.TOO_CLOSE)
            if depth is not None and depth.unreadable_share() > _MOSTLY:
                return Separation(SeparationState.BLIND)
            return Separation(SeparationState.NOBODY, distance=math.inf)

        near = people.seen & (people.positions[..., 2] < _NEAR_LIMIT)
        if near.any():
            self._near_at = stamp
            if depth is not None and (people.sources[near] == Source.ESTIMATED.value).any():
                return Separation(SeparationState.TOO_CLOSE, person_id=int(people.ids[near.any(1)][0]))

        row, joint, point = _nearest_limb(people, joints)
        measured = people.sources[row, joint] == Source.DEPTH.value
        state = SeparationState.MEASURED if measured else SeparationState.ESTIMATED
        distance, person_id = float(np.linalg.norm(point)), int(people.ids[row])
        while self._history and (stamp - self._history[0][0] > 4 * _WINDOW_SECONDS or self._has_newer_base(stamp)):
            self._history.popleft()
        speed = next(
            (
                (past.distance - distance) / (stamp - then)
                for then, past in self._history
                if (past.person_id, past.state) == (person_id, state) and stamp - then >= _WINDOW_SECONDS / 3
            ),
            0.0,
        )
        stddev = float(people.stddevs[row, joint])
        result = Separation(state, distance, stddev, speed, person_id, joint, tuple(point.tolist()))
        self._history.append((stamp, result))
        return result

    def _has_newer_base(self, stamp: float) -> bool:
        return len(self._history) > 1 and stamp - self._history[1][0] >= _WINDOW_SECONDS


def _nearest_limb(people: People, joints: Array) -> tuple[int, int, Array]:
    """The person, the joint and the point on a bone that are nearest to zero."""
    first, second = _limbs(people.skeleton)
    starts, spans = joints[:, first], joints[:, second] - joints[:, first]
    shares = (-(starts * spans).sum(-1) / ((spans**2).sum(-1) + 1e-9)).clip(0, 1)
    points = starts + shares[..., None] * spans
    seen = people.seen
    row, bone = divmod(
        int(np.where(seen[:, first] & seen[:, second], (points**2).sum(-1), np.inf).argmin()), len(first)
    )
    return row, int((first if shares[row, bone] < 0.5 else second)[bone]), points[row, bone]


@cache
def _limbs(skeleton: Skeleton) -> Array:
    """Starts and ends. Each joint is also a bone of no length, in case its neighbours are unseen."""
    return np.array([*skeleton.bones, *((joint, joint) for joint in range(len(skeleton)))]).T
