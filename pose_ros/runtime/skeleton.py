"""Which joints a model gives, and how they connect."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pose_ros.errors import PoseRosError


@dataclass(frozen=True)
class Skeleton:
    joints: tuple[str, ...]
    bones: tuple[tuple[int, int], ...]
    sigmas: tuple[float, ...]  # each joint's labelling spread, as in COCO's keypoint similarity

    def __len__(self) -> int:
        return len(self.joints)

    @property
    def mirrored(self) -> list[int]:
        """For each joint, the index of the one that takes its place in a mirror image."""
        other = {"left": "right", "right": "left"}
        names = ["_".join(other.get(word, word) for word in name.split("_")) for name in self.joints]
        return self.find(*names)

    def find(self, *names: str) -> list[int]:
        missing = [name for name in names if name not in self.joints]
        if missing:
            raise PoseRosError(f"the model's skeleton has no {', '.join(missing)}")
        return [self.joints.index(name) for name in names]

    def pair(self, part: str) -> list[int]:
        """The left and right joints of a part, such as "wrist"."""
        return self.find(f"left_{part}", f"right_{part}")

    @classmethod
    def named(cls, names: Sequence[str], bones: Sequence[tuple[int, int]] = ()) -> "Skeleton":
        """COCO's or MPII's if these are its joints. Otherwise it borrows COCO's spreads, and by default its bones."""
        joints = tuple(name.strip().lower().replace(" ", "_").replace("-", "_") for name in names)
        for known in (COCO, MPII):
            if joints == known.joints:
                return known
        ends = [(COCO.joints[a], COCO.joints[b]) for a, b in COCO.bones]
        bones = bones or [(joints.index(a), joints.index(b)) for a, b in ends if a in joints and b in joints]
        return cls(joints, tuple(bones), _sigmas(joints))

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Skeleton":
        return cls(tuple(fields["joints"]), tuple((a, b) for a, b in fields["bones"]), tuple(fields["sigmas"]))


_PAIRS = {
    "eye": 0.025, "ear": 0.035, "shoulder": 0.079, "elbow": 0.072,
    "wrist": 0.062, "hip": 0.107, "knee": 0.087, "ankle": 0.089,
}  # fmt: skip

COCO = Skeleton(
    joints=("nose", *(f"{side}_{part}" for part in _PAIRS for side in ("left", "right"))),
    bones=(
        (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6), (5, 6), (5, 7), (6, 8),
        (7, 9), (8, 10), (5, 11), (6, 12), (11, 12), (11, 13), (12, 14), (13, 15), (14, 16),
    ),
    sigmas=(0.026, *(sigma for sigma in _PAIRS.values() for _ in range(2))),
)  # fmt: skip


def _sigmas(joints: Sequence[str]) -> tuple[float, ...]:
    known = dict(zip(COCO.joints, COCO.sigmas, strict=True))
    return tuple(known.get(name, 0.07) for name in joints)


_MPII_JOINTS = (
    "right_ankle", "right_knee", "right_hip", "left_hip", "left_knee", "left_ankle", "pelvis", "thorax", "upper_neck",
    "head_top", "right_wrist", "right_elbow", "right_shoulder", "left_shoulder", "left_elbow", "left_wrist",
)  # fmt: skip

MPII = Skeleton(
    joints=_MPII_JOINTS,
    bones=(
        (0, 1), (1, 2), (2, 6), (6, 3), (3, 4), (4, 5), (6, 7), (7, 8),
        (8, 9), (10, 11), (11, 12), (12, 7), (7, 13), (13, 14), (14, 15),
    ),
    sigmas=_sigmas(_MPII_JOINTS),
)  # fmt: skip
