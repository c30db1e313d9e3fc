"""Random draws that depend only on the seed and the step, so that a resumed run sees the same data."""

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

import numpy as np
import torch
from torch.utils.data import Dataset

from pose_ros.arrays import Array, Image, Size
from pose_ros.errors import PoseRosError
from pose_ros.training.recipe import Recipe

T = TypeVar("T")


class WeightedChoice(Generic[T]):
    def __init__(self, items: Sequence[T], weights: Sequence[float]) -> None:
        if not sum(weights):
            raise PoseRosError("there is nothing to train on: no photos, or source_weights leaves them all out")
        self._items = items
        self._cumulative = np.cumsum(weights)

    def draw(self, random: np.random.Generator) -> T:
        return self._items[int(self._cumulative.searchsorted(random.uniform(0, self._cumulative[-1]), "right"))]


class Samples(Protocol):
    def draw(self, size: Size, random: np.random.Generator) -> tuple[Image, Array]: ...


class Batches(Dataset[tuple[torch.Tensor, torch.Tensor]]):
    """The images and targets of each step."""

    def __init__(self, samples: Samples, recipe: Recipe) -> None:
        self._samples = samples
        self._recipe = recipe

    def __getitem__(self, step: int) -> tuple[torch.Tensor, torch.Tensor]:
        random = np.random.default_rng([self._recipe.seed, step])
        size = self._recipe.size_at(step)
        images, targets = zip(*(self._samples.draw(size, random) for _ in range(self._recipe.batch_size)), strict=True)
        return torch.from_numpy(np.stack(images)), torch.from_numpy(np.stack(targets))
