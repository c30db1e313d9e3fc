"""Where a run keeps its photos, and how a batch is cut from them there."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from pose_ros.arrays import Image, Size
from pose_ros.media import read_image
from pose_ros.perception.crop import cut
from pose_ros.training.hardware import fused, send
from pose_ros.training.labels import Photo
from pose_ros.training.sampling import View


class PhotosOnDisk:
    """Keeps what fits in memory: decoding is a quarter of a light network's training time on a CPU."""

    def __init__(self, photos: Sequence[Photo], gigabytes: float) -> None:
        self._photos = photos
        self._room = gigabytes * 1e9
        self._cache: dict[int, Image] = {}

    def cut(self, views: View, size: Size) -> Tensor:
        crops = np.empty((len(views.photo), *size, 3), np.uint8)
        for crop, photo, transform, window in zip(crops, views.photo, views.transform, views.window, strict=True):
            left, top, right, bottom = window
            in_window = transform - [[0, 0, left], [0, 0, top]]
            cut(self._read(photo)[top:bottom, left:right], in_window, size, crop)
        return torch.from_numpy(crops)

    def _read(self, index: int) -> Image:
        image = self._cache.get(index)
        if image is None:
            image = read_image(self._photos[index].path)
            if image.nbytes <= self._room:
                self._room -= image.nbytes
                self._cache[index] = image
        return image


class PhotosOnDevice:
    """All photos, decoded, end to end in one tensor: no pixel crosses to the device after this."""

    def __init__(self, photos: Sequence[Photo], device: torch.device) -> None:
        self._widths = np.array([photo.size[1] for photo in photos])
        self._starts = np.cumsum([0, *(photo.size[0] * photo.size[1] for photo in photos)])
        self._pixels = torch.empty((int(self._starts[-1]), 3), dtype=torch.uint8, device=device)
        self._sample = fused(_sample, device)

        def load(index: int) -> None:
            pixels = torch.from_numpy(read_image(photos[index].path)).flatten(0, 1)
            self._pixels[self._starts[index] : self._starts[index + 1]] = pixels

        with ThreadPoolExecutor() as threads:
            list(threads.map(load, range(len(photos))))

    def cut(self, views: View, size: Size) -> Tensor:
        plan = (views.transform.astype(np.float32), views.window, self._widths[views.photo], self._starts[views.photo])
        return self._sample(self._pixels, size, *(send(values, self._pixels.device)[:, None, None] for values in plan))


def _sample(pixels: Tensor, size: Size, transform: Tensor, window: Tensor, width: Tensor, start: Tensor) -> Tensor:
    """Bilinear, as `perception.crop.cut` is. PyTorch's own sampler needs photos of one size."""
    rows, columns = (torch.arange(side, device=pixels.device) for side in size)
    x, y = (line[..., 0] * columns + line[..., 1] * rows[:, None] + line[..., 2] for line in transform.unbind(-2))
    left, top, right, bottom = window.unbind(-1)
    crops = torch.zeros((*x.shape, 3), device=pixels.device)
    for across, down in ((0, 0), (0, 1), (1, 0), (1, 1)):
        column, row = x.floor().long() + across, y.floor().long() + down
        inside = (column >= left) & (column < right) & (row >= top) & (row < bottom)
        weight = (1 - (x - column).abs()) * (1 - (y - row).abs()) * inside
        crops = crops + pixels[(start + row * width + column) * inside] * weight[..., None]
    return crops.round().byte()
