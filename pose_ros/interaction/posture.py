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
    joints = np.array([people.skeleton.pair(part) for part in ("shoulder", "hip", "knee", "ankle")])
    seen, points = people.seen[:, joints], people.upright[:, joints]
    centres = (points * seen[..., None]).sum(2) / np.maximum(seen.sum(2), 1)[..., None]
    has_shoulder, has_hip, has_knee, has_ankle = np.moveaxis(seen.sum(2) > 0, 1, 0)
    # Metres of each segment, across and down.
    trunk, thigh, shin = np.diff(centres, axis=1).transpose(1, 2, 0)
    hip_height = thigh[1] + shin[1]

    posture = np.where(thigh[1] > 0.26, Posture.STANDING.value, Posture.SITTING.value)
    feet_beneath = np.abs(thigh[0] + shin[0]) < 0.3
    posture[has_ankle & feet_beneath & (hip_height < 0.33)] = Posture.CROUCHING
    posture[has_ankle & (thigh[1] > 0.26) & (shin[1] < 0.12)] = Posture.CROUCHING  # kneeling
    posture[~has_knee] = Posture.UNKNOWN
    on_legs = has_knee & (thigh[1] > 0.2)  # bending over is not lying
    posture[(np.abs(trunk[0]) > 1.5 * np.abs(trunk[1])) & ~on_legs] = Posture.LYING
    posture[~(has_shoulder & has_hip)] = Posture.UNKNOWN
    return posture
