"""Where people are in the frame that the user asked for, and how they move in it."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from pose_ros.arrays import Array
from pose_ros.perception.people import People, Source

_WINDOW_SECONDS = 0.5
_LEAST_SECONDS = 0.15  # a velocity from less is mostly noise
_TRUNK_LENGTH = 0.5


@dataclass(frozen=True)
class Placement:
    joints: Array  # (N, K, 3); zero where a joint has no position
    hips: Array  # (N, 3): between the hips
    velocities: Array  # (N, 3)
    measured: Array  # (N,): whether any joint comes from depth


def transformed(points: Array, transform: Array) -> Array:
    return points @ transform[:3, :3].T + transform[:3, 3]


class Locator:
    def __init__(self) -> None:
        self._trails: dict[int, deque[tuple[float, Array, Array]]] = {}

    def update(self, people: People, stamp: float, transform: Array) -> Placement:
        """`transform` is 4x4, from the camera's frame to the target frame at `stamp`."""
        seen = people.seen
        joints = transformed(people.positions, transform) * seen[..., None]
        from_depth = people.sources == Source.DEPTH.value
        measured = from_depth.any(1)
        # Arms and legs swing, so they say less of how the body moves.
        weights = np.where(measured[:, None], from_depth, seen) * _steadiness(people)

        self._trails = {person: self._trails.get(person) or deque() for person in people.ids.tolist()}
        velocities = np.zeros((len(people), 3))
        for row, trail in enumerate(self._trails.values()):
            weight = np.outer([measured[row], not measured[row]], weights[row])  # never compare measured with estimated
            trail.append((stamp, joints[row], weight))
            while len(trail) > 2 and stamp - trail[1][0] >= _WINDOW_SECONDS:
                trail.popleft()
            then, before, weight_then = trail[0]
            shared = np.minimum(weight, weight_then).sum(0)
            if stamp - then >= _LEAST_SECONDS and shared.any():
                velocities[row] = shared @ (joints[row] - before) / (shared.sum() * (stamp - then))
        return Placement(joints, transformed(_between_hips(people), transform), velocities, measured)


def _steadiness(people: People) -> Array:
    steadiness = np.full(len(people.skeleton), 0.02)
    steadiness[people.skeleton.pair("shoulder") + people.skeleton.pair("hip")] = 1
    return steadiness


def _between_hips(people: People) -> Array:
    """In the camera's frame. Hips that are out of view are taken to be below the shoulders."""
    hips, shoulders = people.skeleton.pair("hip"), people.skeleton.pair("shoulder")
    weights = np.full(len(people.skeleton), 1e-8)
    weights[hips], weights[shoulders] = 1, 1e-4
    weights = weights * people.seen
    weights /= weights.sum(1, keepdims=True)
    drop = _TRUNK_LENGTH * weights[:, shoulders].sum(1, keepdims=True) * people.down
    return (weights[..., None] * people.positions).sum(1) + drop
