"""The One Euro filter: steady when a joint is still, and prompt when it moves."""

import numpy as np

from pose_ros.arrays import Array

_STILL_CUTOFF = 1.0  # Hz
_CUTOFF_PER_SPEED = 8.0  # Hz per metre a second
_SPEED_CUTOFF = 1.5  # Hz


def low_pass_share(cutoff: Array | float, elapsed: Array | float) -> Array:
    """How far a first-order filter moves towards a new value after `elapsed` seconds."""
    turn = np.asarray(2 * np.pi * cutoff * elapsed)
    return turn / (turn + 1)


def smooth(points: Array, previous: Array, velocities: Array, elapsed: Array, scales: Array) -> tuple[Array, Array]:
    """New (N, K, 2) points and velocities, given each person's seconds since `previous` and pixels per metre."""
    elapsed = elapsed[:, None, None]
    step = points - previous
    velocities = velocities + low_pass_share(_SPEED_CUTOFF, elapsed) * (step / elapsed - velocities)
    speeds = np.hypot(velocities[..., :1], velocities[..., 1:]) / scales[:, None, None]
    return previous + low_pass_share(_STILL_CUTOFF + _CUTOFF_PER_SPEED * speeds, elapsed) * step, velocities
