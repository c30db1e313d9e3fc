"""The one person to follow. Stopping is better than following the wrong person."""

import math
from enum import IntEnum

import numpy as np

from pose_ros.errors import PoseRosError
from pose_ros.interaction.gestures import RAISED, GestureEvent
from pose_ros.perception.people import People

LOCK_MODES = ("service", "nearest", "raised_hand")
_LOST_AFTER = 2.0
_DOUBT_SECONDS = 0.3


class TargetState(IntEnum):
    NONE = 0
    TRACKING = 1
    OCCLUDED = 2
    AMBIGUOUS = 3
    LOST = 4


class Target:
    def __init__(self) -> None:
        self.release()

    def release(self) -> None:
        self.id = 0
        self.state = TargetState.NONE
        self._seen_at = self._doubted_at = -math.inf

    def lock(self, people: People | None, person_id: int = 0) -> None:
        """Locks on to a person in view: the nearest, for id 0."""
        if not people:
            raise PoseRosError("nobody is in view")
        if person_id and person_id not in people.ids:
            raise PoseRosError(f"person {person_id} is not in view; these are: {people.ids.tolist()}")
        distances = np.linalg.norm(people.positions, axis=-1).sum(1) / people.seen.sum(1)
        self.release()
        self.id, self.state = person_id or int(people.ids[distances.argmin()]), TargetState.TRACKING

    def lose(self) -> None:
        """For when the camera cannot see."""
        if self.id:
            self.state, self._seen_at = TargetState.LOST, -math.inf

    def update(self, people: People, events: list[GestureEvent], stamp: float, mode: str) -> int | None:
        """The target's row in `people`, while it is safe to follow."""
        # Only a deliberate signal replaces a lost target; being nearest is not one.
        if mode == "nearest" and not self.id and people:
            self.lock(people)
        elif mode == "raised_hand" and self.state in (TargetState.NONE, TargetState.LOST):
            asking = {event.person_id for event in events if event.gesture in RAISED}
            if len(asking) == 1:
                self.lock(people, asking.pop())
        if not self.id:
            return None
        if self.id not in people.ids:
            self.state = TargetState.OCCLUDED if 0 <= stamp - self._seen_at < _LOST_AFTER else TargetState.LOST
            return None
        row = people.ids.tolist().index(self.id)
        self._seen_at = stamp
        if people.ambiguous[row]:
            self._doubted_at = stamp
        self.state = TargetState.AMBIGUOUS if 0 <= stamp - self._doubted_at < _DOUBT_SECONDS else TargetState.TRACKING
        return row if self.state is TargetState.TRACKING else None
