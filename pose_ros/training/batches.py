"""Each step's images and targets, on the training device."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from pose_ros.training.hardware import Hardware
from pose_ros.training.labels import Photo
from pose_ros.training.photo_stores import PhotosOnDevice, PhotosOnDisk
from pose_ros.training.photometric import degrade
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import Samples, View, draw_batch

logger = logging.getLogger(__name__)
_Planned = tuple[View, Tensor | None, np.random.Generator]


class Batch(NamedTuple):
    images: Tensor
    clean: Tensor  # the same views, not degraded, for a teacher
    targets: Tensor


class Batches(Dataset[_Planned]):
    """Workers plan the views, and cut them too unless the device holds the photos."""

    def __init__(self, samples: Samples, photos: list[Photo], recipe: Recipe, hardware: Hardware) -> None:
        self._samples, self._recipe, self._hardware = samples, recipe, hardware
        self._count = hardware.share_of(recipe.batch_size)
        self._photos: PhotosOnDevice | PhotosOnDisk
        if hardware.has_room_for(3 * photo.size[0] * photo.size[1] for photo in photos):
            logger.info("Loading all %d photos onto %s", len(photos), hardware.device)
            self._photos = PhotosOnDevice(photos, hardware.device)
        else:
            self._photos = PhotosOnDisk(photos, hardware.cache_gigabytes / max(hardware.workers, 1))

    def __getitem__(self, step: int) -> _Planned:
        random = np.random.default_rng([self._recipe.seed, step, self._hardware.rank])
        size = self._recipe.size_at(step)
        views = draw_batch(self._samples, self._count, size, random)
        return views, self._photos.cut(views, size) if isinstance(self._photos, PhotosOnDisk) else None, random

    def starting_at(self, first: int) -> Iterator[Batch]:
        steps, device, workers = range(first, self._recipe.steps), self._hardware.device, self._hardware.workers
        # Forked workers share the data set instead of getting a copy; they never touch the device.
        context = "fork" if workers else None
        loader = DataLoader(
            self, None, sampler=steps, num_workers=workers, collate_fn=_as_is, multiprocessing_context=context
        )
        for step, (views, cut, random) in zip(steps, loader, strict=True):
            clean = self._photos.cut(views, self._recipe.size_at(step)) if cut is None else cut.to(device)
            images = clean if self._recipe.augmentation else degrade(clean, views.cover, random)
            yield Batch(images, clean, torch.as_tensor(views.targets, device=device))


def _as_is(planned: Any) -> Any:
    """The loader would otherwise turn the plan into tensors."""
    return planned
