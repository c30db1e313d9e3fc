"""Where a run keeps its photos, and how a batch is cut from them there."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from pose_ros.arrays import Image, Size
from pose_ros.media import read_image
from pose_ros.perception.crop import cut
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

        def load(index: int) -> None:
            pixels = torch.from_numpy(read_image(photos[index].path)).flatten(0, 1)
            self._pixels[self._starts[index] : self._starts[index + 1]] = pixels

        with ThreadPoolExecutor() as threads:
            list(threads.map(load, range(len(photos))))

    def cut(self, views: View, size: Size) -> Tensor:
        """Bilinear, as `perception.crop.cut` is. PyTorch's own sampler needs photos of one size."""
        device = self._pixels.device
        transform, window, width, start = (
            torch.as_tensor(values, device=device)[:, None, None]
            for values in (
                views.transform.astype(np.float32),
                views.window,
                self._widths[views.photo],
                self._starts[views.photo],
            )
        )
        rows, columns = (torch.arange(side, device=device) for side in size)
        places = transform[..., 0] * columns[:, None] + transform[..., 1] * rows[:, None, None] + transform[..., 2]
        corners = places.floor()
        crops = torch.zeros((*places.shape[:3], 3), device=device)
        for offset in torch.tensor([[0, 0], [0, 1], [1, 0], [1, 1]], device=device):
            pixel = corners.long() + offset
            inside = ((pixel >= window[..., :2]) & (pixel < window[..., 2:])).all(-1)
            weight = (1 - (places - pixel).abs()).prod(-1) * inside
            crops += self._pixels[(start + pixel[..., 1] * width + pixel[..., 0]) * inside] * weight[..., None]
        return crops.round().byte()
