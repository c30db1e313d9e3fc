"""One event per gesture."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

from pose_ros.interaction.arms import Arm, are_crossed, arms_of
from pose_ros.interaction.debounce import RELEASE_SECONDS, Debounce
from pose_ros.interaction.waving import WaveDetector
from pose_ros.perception.people import People


class Gesture(IntEnum):
    LEFT_HAND_RAISED = 1
    RIGHT_HAND_RAISED = 2
    BOTH_HANDS_RAISED = 3
    WAVING = 4
    ARMS_CROSSED = 5
    POINTING = 6
    HANDOVER = 7


RAISED = (Gesture.LEFT_HAND_RAISED, Gesture.RIGHT_HAND_RAISED, Gesture.BOTH_HANDS_RAISED)


@dataclass(frozen=True)
class GestureEvent:
    person_id: int
    gesture: Gesture
    side: int | None  # 0 for the left arm and 1 for the right, where one arm points or offers


class GestureRecogniser:
    def __init__(self) -> None:
        self._people: dict[int, _Signaller] = defaultdict(_Signaller)

    def update(self, people: People, stamp: float, hold_seconds: float) -> list[GestureEvent]:
        events = [
            GestureEvent(person_id, gesture, side)
            for person_id, arms in zip(people.ids.tolist(), arms_of(people), strict=True)
            for gesture, side in self._people[person_id].update(arms, stamp, hold_seconds)
        ]
        for person_id in [key for key, person in self._people.items() if stamp - person.stamp > RELEASE_SECONDS]:
            del self._people[person_id]
        return events

    def under_way(self, person_id: int) -> list[Gesture]:
        return [gesture for (gesture, _), state in self._people[person_id].states.items() if state.active]


class _Signaller:
    def __init__(self) -> None:
        self.stamp = 0.0
        self.states: dict[tuple[Gesture, int | None], Debounce] = defaultdict(Debounce)
        self._waves = (WaveDetector(), WaveDetector())

    def update(self, arms: list[Arm | None], stamp: float, hold_seconds: float) -> list[tuple[Gesture, int | None]]:
        self.stamp = stamp

        def active(gesture: Gesture, side: int | None = None) -> bool:
            return self.states[gesture, side].active

        conditions: dict[tuple[Gesture, int | None], bool] = {}
        raised = []
        both, waved = active(Gesture.BOTH_HANDS_RAISED), active(Gesture.WAVING)
        for side, (arm, wave) in enumerate(zip(arms, self._waves, strict=True)):
            wave.update(arm.wrist[0] - arm.elbow[0] if arm and arm.is_high() else None, stamp)
            still = active(RAISED[side]) or not (waved or wave.swinging(stamp))
            raised.append(arm is not None and still and arm.is_raised(both or active(RAISED[side])))
            conditions[Gesture.POINTING, side] = arm is not None and arm.is_pointing(active(Gesture.POINTING, side))
            conditions[Gesture.HANDOVER, side] = arm is not None and arm.is_offering(active(Gesture.HANDOVER, side))
        for side in (0, 1):
            # A hand that stays up while the other comes and goes is still the same gesture.
            alone = active(RAISED[side]) or not (raised[1 - side] or both)
            conditions[RAISED[side], None] = raised[side] and alone
        conditions[Gesture.BOTH_HANDS_RAISED, None] = all(raised) or (both and any(raised))
        conditions[Gesture.WAVING, None] = any(wave.waving(stamp) for wave in self._waves)
        left, right = arms
        crossed = left is not None and right is not None and are_crossed(left, right, active(Gesture.ARMS_CROSSED))
        conditions[Gesture.ARMS_CROSSED, None] = crossed
        return [
            key
            for key, holds in conditions.items()
            if self.states[key].update(holds, stamp, 0 if key[0] is Gesture.WAVING else hold_seconds)
        ]
