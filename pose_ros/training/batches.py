"""Each step's images and targets, on the training device."""

import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from pose_ros.arrays import Array, Size
from pose_ros.training.hardware import Hardware, send
from pose_ros.training.labels import Photo
from pose_ros.training.photo_stores import PhotosOnDevice, PhotosOnDisk
from pose_ros.training.photometric import degrade
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import Samples, View, draw_batch

logger = logging.getLogger(__name__)


class Batch(NamedTuple):
    images: Tensor
    clean: Tensor  # the same views, not degraded, for a teacher
    targets: Tensor


class _Part(NamedTuple):
    """Views of one size, of which `across` squared make an image."""

    views: View
    across: int
    size: Size
    pixels: Tensor | None  # if a worker has cut them


class _Planned(NamedTuple):
    parts: list[_Part]
    covers: Array
    targets: Tensor  # which, unlike an array, leaves a worker through shared memory
    random: np.random.Generator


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
        height, width = self._recipe.size_at(step)
        mosaics = int(self._recipe.mosaic_share * self._count)
        parts, covers, targets = [], [], []
        for across, count in ((1, self._count - mosaics), (2, mosaics)):
            if count:
                size = (height // across, width // across)
                views = draw_batch(self._samples, count * across**2, size, random)
                pixels = self._photos.cut(views, size) if isinstance(self._photos, PhotosOnDisk) else None
                parts.append(_Part(views._replace(targets=np.empty(0)), across, size, pixels))
                covers.append(views.cover[:count])
                maps = torch.from_numpy(views.targets)
                targets.append(_tiled(maps.movedim(1, -1), across).movedim(-1, 1))
        return _Planned(parts, np.concatenate(covers), torch.cat(targets).contiguous(), random)

    def starting_at(self, first: int) -> Iterator[Batch]:
        steps, device, workers = range(first, self._recipe.steps), self._hardware.device, self._hardware.workers
        # Forked workers share the data set instead of getting a copy; they never touch the device.
        context = "fork" if workers else None
        loader = DataLoader(
            self, None, sampler=steps, num_workers=workers, collate_fn=_as_is, multiprocessing_context=context
        )
        for parts, covers, targets, random in loader:
            clean = torch.cat([_tiled(self._pixels(part), part.across) for part in parts])
            images = clean if self._recipe.augmentation else degrade(clean, covers, random)
            yield Batch(images, clean, send(targets, device))

    def _pixels(self, part: _Part) -> Tensor:
        if part.pixels is None:
            return self._photos.cut(part.views, part.size)
        return send(part.pixels, self._hardware.device)


def _tiled(tiles: Tensor, across: int) -> Tensor:
    """Lays (count, rows, columns, channels) out as a grid of `across` squared to an image."""
    if across == 1:
        return tiles
    return tiles.unflatten(0, (-1, across, across)).transpose(2, 3).flatten(3, 4).flatten(1, 2)


def _as_is(planned: Any) -> Any:
    """The loader would otherwise turn the plan into tensors."""
    return planned
