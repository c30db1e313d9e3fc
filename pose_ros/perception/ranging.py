"""How far away each joint is: read from depth where that is believable, estimated where it is not."""

from dataclasses import dataclass

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.perception.camera import Camera
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.people import SEEN, Source
from pose_ros.perception.proportions import LIMBS, Proportions
from pose_ros.runtime.skeleton import Skeleton

_PATCH_X, _PATCH_Y = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-0.04, 0.04, 5)]))  # metres
_LEAST_READINGS = 3
_SURFACE_THICKNESS = 0.07
_TRUNK_REACH = 0.35  # of the head and trunk, before and behind the body's range
_LONGEST_BONE = 1.3  # relative to an average adult's
_IMPOSSIBLE_BONE = 1.5
_SIZE_ERROR = 0.13  # relative error of a range from proportions: people differ, and limbs foreshorten
_GUESSED_FOCAL_ERROR = 0.2


@dataclass(frozen=True)
class Ranges:
    """Metres along the optical axis."""

    body: Array  # (N,)
    measured: Array  # (N,): whether `body` comes from depth
    joints: Array  # (N, K)
    sources: Array  # (N, K)
    stddevs: Array  # (N, K)
    impossible: Array  # (N, K): depth shows that the keypoint is too far from the rest of its limb


class RangeFinder:
    def __init__(self, skeleton: Skeleton) -> None:
        self._proportions = Proportions(skeleton)
        # Elbows and knees hang from the trunk, wrists and ankles from those.
        self._levels = []
        for starts in (("shoulder", "hip"), ("elbow", "knee")):
            bones = [(a, b, length) for (a, b), length in LIMBS.items() if a in starts]
            parents = [joint for a, _, _ in bones for joint in skeleton.pair(a)]
            children = [joint for _, b, _ in bones for joint in skeleton.pair(b)]
            self._levels.append((np.array(parents), np.array(children), np.repeat([bone[2] for bone in bones], 2)))
        self._limb_spread = np.full(len(skeleton), 0.1)
        for level, (_, ends, _) in enumerate(self._levels):
            self._limb_spread[ends] = 0.15 + 0.08 * level

    def find(self, keypoints: Array, size: Size, camera: Camera, depth: DepthImage | None) -> Ranges:
        seen = keypoints[..., 2] >= SEEN
        rays = camera.rays(keypoints[..., :2])
        body = np.clip(1 / self._proportions.scales(rays, keypoints[..., 2]), 0.1, 100)
        focal_error = 0.0 if camera.calibrated else _GUESSED_FOCAL_ERROR
        measured = np.zeros(len(body), bool)
        read = impossible = np.zeros(seen.shape, bool)
        joints = np.repeat(body[:, None], seen.shape[1], 1)
        spread = np.hypot(body[:, None] * np.hypot(_SIZE_ERROR, focal_error), self._limb_spread)

        if depth is not None and len(body):
            reach = (camera.fx / body)[:, None, None]
            readings = depth.at(keypoints[..., :1] + reach * _PATCH_X, keypoints[..., 1:2] + reach * _PATCH_Y, size)
            readings[~seen] = np.inf
            readings.sort(-1)
            found, measured = _body_range(readings, body, seen)
            readings[~measured] = np.inf
            body = np.where(measured, found, body)
            joints, read, impossible = self._follow_limbs(readings, rays, body, seen & measured[:, None])
            seen &= ~impossible
            # Sensor noise grows with the square of the range; a doubtful keypoint is off sideways.
            noise = np.hypot(0.02 + 0.04 * (1 - keypoints[..., 2]), 0.003 * joints**2)
            sideways = focal_error * joints * np.hypot(rays[..., 0], rays[..., 1])
            spread = np.where(measured[:, None], np.hypot(np.where(read, noise, self._limb_spread), sideways), spread)
        sources = np.where(read, Source.DEPTH.value, Source.ESTIMATED.value) * seen
        return Ranges(body, measured, joints, sources, spread * seen, impossible)

    def _follow_limbs(self, readings: Array, rays: Array, body: Array, seen: Array) -> tuple[Array, ...]:
        """Takes only readings that keep each bone a human length, which rules out walls and things in front."""
        joints, read = _nearest_surface(readings, body[:, None], np.array(_TRUNK_REACH))
        impossible = np.zeros(seen.shape, bool)
        for parents, children, lengths in self._levels:
            anchor, known = joints[:, parents], seen[:, parents] & ~impossible[:, parents]
            across = ((rays[:, children] - rays[:, parents]) ** 2).sum(-1) * anchor**2 * known
            slack = np.sqrt(np.maximum((_LONGEST_BONE * lengths) ** 2 - across, 0.1**2))
            guessed = ~read[:, parents]
            ends, read[:, children] = _nearest_surface(readings[:, children], anchor, slack + 0.15 * guessed)
            joints[:, children], joints[:, parents] = ends, anchor.clip(ends - slack, ends + slack)
            impossible[:, children] = across * np.minimum(ends / anchor, 1) ** 2 > (_IMPOSSIBLE_BONE * lengths) ** 2
        return joints, read, impossible


def _body_range(readings: Array, apparent: Array, seen: Array) -> tuple[Array, Array]:
    """The range on which most joints agree, among those that suit the person's apparent size."""
    candidates = np.minimum(readings[..., _LEAST_READINGS - 1], 1e3)
    agree = np.abs(candidates[:, :, None] - candidates[:, None]) < 0.25
    ratio = np.log(candidates / apparent[:, None])
    # Nearer than they look may be a child; farther than they look cannot be a giant.
    plausible = np.exp(-0.5 * np.minimum(ratio / np.where(ratio < 0, 0.45, 0.22), 10) ** 2)
    support = agree.sum(-1) * plausible
    people, best = np.arange(len(readings)), support.argmax(1)
    members = agree[people, best]
    return (candidates * members).sum(1) / members.sum(1), support[people, best] > 0.1 * np.maximum(seen.sum(1), 6)


def _nearest_surface(readings: Array, anchor: Array, slack: Array) -> tuple[Array, Array]:
    """The mean of the nearest group of readings within `slack` of `anchor`; `anchor` where there is none."""
    near = np.where(np.abs(readings - anchor[..., None]) <= slack[..., None], readings, np.inf)
    near.sort(-1)
    front = np.minimum(near[..., _LEAST_READINGS - 1 : _LEAST_READINGS], 1e3)
    surface = np.abs(near - front) <= _SURFACE_THICKNESS
    count = surface.sum(-1)
    return np.where(count > 0, near.sum(-1, where=surface) / np.maximum(count, 1), anchor), count > 0
