"""Plans each step's samples. Draws depend only on the seed and the step, so a resumed run sees the same data."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.errors import PoseRosError

T = TypeVar("T")
NO_COVER = np.zeros(4, int)


class View(NamedTuple):
    """One sample without its pixels, which can then be cut on any device. A batch has the same fields, stacked."""

    photo: Array  # its index in the data set
    transform: Array  # (2, 3), from the sample's pixels to the photo's
    window: Array  # the photo's pixels outside this box count as black
    cover: Array  # a box in the sample, to hide
    targets: Array


class Samples(Protocol):
    def __len__(self) -> int:
        """How many make an epoch."""

    def draw(self, size: Size, random: np.random.Generator) -> View: ...


class WeightedChoice(Generic[T]):
    def __init__(self, items: Sequence[T], weights: Sequence[float]) -> None:
        if not sum(weights):
            raise PoseRosError("there is nothing to train on: no photos, or source_weights leaves them all out")
        self.items = items
        self._cumulative = np.cumsum(weights)

    def draw(self, random: np.random.Generator) -> T:
        return self.items[int(self._cumulative.searchsorted(random.uniform(0, self._cumulative[-1]), "right"))]


def draw_batch(samples: Samples, count: int, size: Size, random: np.random.Generator) -> View:
    return View(*map(np.stack, zip(*(samples.draw(size, random) for _ in range(count)), strict=True)))


def whole(size: Size) -> Array:
    return np.array([0, 0, size[1], size[0]])


def mirror(transform: Array, size: Size) -> Array:
    return transform @ np.array([[-1, 0, size[1] - 1], [0, 1, 0], [0, 0, 1]])
