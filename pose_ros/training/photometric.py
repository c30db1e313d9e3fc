"""Makes a batch look as a robot's camera might show it, on whichever device holds it."""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from pose_ros.arrays import Array
from pose_ros.training.hardware import send

_LEVELS = np.linspace(0, 1, 256)[:, None]
_LONGEST_BLUR = 3  # pixels either way
_LUMA = np.array([0.114, 0.587, 0.299], np.float32)


def degrade(images: Tensor, covers: Array, random: np.random.Generator) -> Tensor:
    """(batch, height, width, 3) uint8 in and out. Every choice is drawn on the host, so a GPU is never waited for."""
    count, device = len(images), images.device

    def sent(values: Array) -> Tensor:
        return send(values, device)

    def some(share: float) -> Tensor:
        return sent(np.flatnonzero(random.random(count) < share))

    originals, images = images, images.clone()
    colours = sent(random.integers(0, 256, (count, 3), np.uint8))
    for index in np.flatnonzero(covers.any(1)).tolist():
        _cover(images[index], covers[index], originals[index - 1], colours[index], random)

    if len(blurred := some(0.07)):
        streaks = sent(np.stack([_streak(random) for _ in range(len(blurred))]).repeat(3, 0)[:, None])
        planes = images[blurred].permute(0, 3, 1, 2).flatten(0, 1)[None].float()
        planes = F.conv2d(F.pad(planes, [_LONGEST_BLUR] * 4, "replicate"), streaks, groups=len(streaks))
        images[blurred] = planes[0].unflatten(0, (-1, 3)).permute(0, 2, 3, 1).round().byte()

    recoloured = some(0.15)  # clothes and walls come in every colour
    orders = sent(random.random((len(recoloured), 1, 1, 3)).argsort())
    images[recoloured] = images[recoloured].take_along_dim(orders, 3)

    dim = np.flatnonzero(random.random(count) < 0.06)
    gains = random.uniform(0.75, 1.25, (count, 1, 1))
    gains[dim] = random.uniform(0.2, 0.5, (len(dim), 1, 1))
    gammas = np.exp(random.uniform(-0.35, 0.35, (count, 1, 1)))
    curves = (255 * gains * random.uniform(0.9, 1.1, (count, 1, 3)) * _LEVELS**gammas).clip(0, 255)
    images = sent(curves.astype(np.uint8)).gather(1, images.flatten(1, 2).long()).reshape(images.shape)

    torch.manual_seed(random.integers(2**62))
    noise = torch.rand(len(dim), *images.shape[1:], device=device) * sent(random.integers(2, 14, (len(dim), 1, 1, 1)))
    noisy = sent(dim)
    images[noisy] = (images[noisy] + noise).clamp(max=255).byte()

    grey = some(0.1)  # an infrared or mono camera
    images[grey] = (images[grey] * sent(_LUMA)).sum(-1, keepdim=True).round().byte()
    return images


def _cover(image: Tensor, box: Array, other: Tensor, colour: Tensor, random: np.random.Generator) -> None:
    """Hides the box behind a colour or a part of another crop, which often holds a stranger's limbs. In place."""
    left, top, right, bottom = box
    x, y = random.integers(0, (image.shape[1] - right + left, image.shape[0] - bottom + top), endpoint=True)
    patch = other[y : y + bottom - top, x : x + right - left]
    image[top:bottom, left:right] = patch if random.random() < 0.7 else colour


def _streak(random: np.random.Generator) -> Array:
    radius = random.integers(1, _LONGEST_BLUR + 1)
    end = random.integers(-radius, radius + 1, 2)
    streak = np.zeros((2 * _LONGEST_BLUR + 1,) * 2, np.float32)
    cv2.line(streak, (_LONGEST_BLUR + end).tolist(), (_LONGEST_BLUR - end).tolist(), (1.0,))
    return streak / streak.sum()
