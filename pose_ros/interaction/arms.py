"""The shapes that one person's arms make in one frame. Lengths are metres, and y points down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pose_ros.perception.people import People, Source

Point = Sequence[float]
_SURE = 0.4


@dataclass(frozen=True)
class Arm:
    """`slack` in each test, from 0 to 1, loosens it for a gesture that is already under way."""

    shoulder: Point
    elbow: Point
    wrist: Point
    head: Point
    forward: float | None  # of the wrist from the shoulder, towards the camera; only depth can tell

    def is_up(self, slack: float = 0) -> bool:
        """The forearm stands, and the hand is clear of the head."""
        return (
            self.elbow[1] - self.wrist[1] > 0.1 - 0.03 * slack
            and math.dist(self.wrist, self.head) > 0.24 - 0.03 * slack
        )

    def is_high(self) -> bool:
        """Where a waving hand is, and not one that is busy before the chest."""
        return self.is_up(1) and self.wrist[1] < self.shoulder[1] + 0.1

    def is_raised(self, slack: float) -> bool:
        rise, lean = self.elbow[1] - self.wrist[1], self.wrist[0] - self.elbow[0]
        towards_head = lean * (self.head[0] - self.elbow[0]) > 0
        steep = abs(lean) < rise * ((0.6 if towards_head else 0.8) + 0.3 * slack)
        # The hand goes on beyond the wrist, and may be touching the head.
        fingers = (self.wrist[0] + 0.55 * lean, self.wrist[1] - 0.55 * rise)
        clear = math.dist(fingers, self.head) > 0.24 - 0.03 * slack
        return self.is_up(slack) and steep and clear and self.wrist[1] < self.shoulder[1] - 0.01 + 0.06 * slack

    def is_pointing(self, slack: float) -> bool:
        across, down = self.wrist[0] - self.shoulder[0], self.wrist[1] - self.shoulder[1]
        span = math.hypot(across, down)
        bend = math.dist(self.shoulder, self.elbow) + math.dist(self.elbow, self.wrist) - span
        level = math.hypot(across, self.forward or 0)
        lifted = -(0.9 + 0.2 * slack) * level < down < (0.7 + 0.2 * slack) * level
        straight = math.hypot(level, down) > 0.43 - 0.05 * slack and bend < 0.04 + 0.03 * slack
        return lifted and straight and not self.is_offering(0)

    def is_offering(self, slack: float) -> bool:
        """Held out towards the camera, between chest and hip."""
        across, down = self.wrist[0] - self.shoulder[0], self.wrist[1] - self.shoulder[1]
        reaches = self.forward is not None and self.forward > max(0.3 - 0.06 * slack, abs(across))
        return reaches and 0.08 - 0.04 * slack < down < 0.42 + 0.04 * slack


def are_crossed(left: Arm, right: Arm, slack: float) -> bool:
    width = left.shoulder[0] - right.shoulder[0]
    passed = (right.wrist[0] - left.wrist[0]) * math.copysign(1, width)
    folded = all(
        -0.05 < arm.wrist[1] - arm.shoulder[1] < 0.36 and arm.wrist[1] < arm.elbow[1] + 0.08 for arm in (left, right)
    )
    return abs(width) > 0.2 and passed > 0.06 - 0.05 * slack and folded


def arms_of(people: People) -> list[list[Arm | None]]:
    """Each person's left and right arm, or None where it is not clearly seen."""
    skeleton = people.skeleton
    chains = list(zip(skeleton.pair("shoulder"), skeleton.pair("elbow"), skeleton.pair("wrist"), strict=True))
    face = [joint for joint, name in enumerate(skeleton.joints) if name.endswith(("nose", "eye", "ear"))]
    columns = people.upright, people.keypoints[..., 2], people.positions[..., 2], people.sources == Source.DEPTH.value
    everyone = []
    for points, scores, ranges, measured in zip(*(column.tolist() for column in columns), strict=True):
        visible = [points[joint] for joint in face if scores[joint] >= _SURE]
        above_shoulders = [(points[shoulder][0], points[shoulder][1] - 0.2) for shoulder, _, _ in chains]
        head = [sum(axis) / len(axis) for axis in zip(*(visible or above_shoulders), strict=True)]
        arms: list[Arm | None] = []
        for shoulder, elbow, wrist in chains:
            forward = ranges[shoulder] - ranges[wrist] if measured[shoulder] and measured[wrist] else None
            sure = min(scores[shoulder], scores[elbow], scores[wrist]) >= _SURE
            arms.append(Arm(points[shoulder], points[elbow], points[wrist], head, forward) if sure else None)
        everyone.append(arms)
    return everyone
