"""Standing, sitting, crouching or lying, as a roughly level camera sees it."""

from enum import IntEnum

import numpy as np

from pose_ros.arrays import Array
from pose_ros.perception.people import People


class Posture(IntEnum):
    UNKNOWN = 0
    STANDING = 1
    SITTING = 2
    CROUCHING = 3
    LYING = 4


def postures(people: People) -> Array:
    """One Posture per person. It is unknown without the trunk, or when an upright person's knees are out of view."""
    pairs = [people.skeleton.pair(part) for part in ("shoulder", "hip", "knee", "ankle")]
    found = []
    for points, seen in zip(people.upright.tolist(), people.seen.tolist(), strict=True):
        sides = [[complex(*points[joint]) for joint in pair if seen[joint]] for pair in pairs]
        found.append(_posture(*(sum(visible) / len(visible) if visible else None for visible in sides)))
    return np.array(found, int)


def _posture(shoulder: complex | None, hip: complex | None, knee: complex | None, ankle: complex | None) -> Posture:
    """Each place is metres across (real) and down (imaginary)."""
    if shoulder is None or hip is None:
        return Posture.UNKNOWN
    trunk, thigh_drop = hip - shoulder, 0 if knee is None else (knee - hip).imag
    if abs(trunk.real) > 1.5 * abs(trunk.imag) and thigh_drop <= 0.2:  # bending over is not lying
        return Posture.LYING
    if knee is None:
        return Posture.UNKNOWN
    upright_thigh = thigh_drop > 0.26
    if ankle is not None:
        squatting = abs((ankle - hip).real) < 0.3 and (ankle - hip).imag < 0.33
        kneeling = upright_thigh and (ankle - knee).imag < 0.12
        if squatting or kneeling:
            return Posture.CROUCHING
    return Posture.STANDING if upright_thigh else Posture.SITTING
