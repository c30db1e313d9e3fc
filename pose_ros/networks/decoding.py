"""What a model file holds around a network: uint8 pixels in, points or boxes out."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.arrays import Size
from pose_ros.networks.detector import STRIDE
from pose_ros.perception.people import SEEN
from pose_ros.runtime.skeleton import Skeleton

Loss = Literal["softmax", "mse"]  # what heatmaps were taught with, which decides how they are read
# A joint's softmax has one outcome besides its cells, "not to be seen", with this fixed logit.
ABSENT_LOGIT = 6.0
_CANDIDATE_BOXES = 100
_BACKGROUND_PRIOR = 4.0
# Crop heights per unit of a joint's sigma, at which COCO's keypoint similarity is a half for a typical person.
_TOLERANCE = 0.95


def normalise(images: Tensor) -> Tensor:
    """(batch, height, width, 3) uint8 BGR to (batch, 3, height, width), at about ImageNet's mean and deviation."""
    return ((images.float() - 114.0) * (1 / 57.6)).permute(0, 3, 1, 2)


def detection_logits(maps: Tensor) -> Tensor:
    return maps[:, 0] - _BACKGROUND_PRIOR


def box_distances(maps: Tensor) -> Tensor:
    return 4 * STRIDE * maps[:, 1:].clamp(max=4).exp()


def target_sigma(input_height: int) -> float:
    """The spread, in input pixels, of the Gaussian that a heatmap is taught."""
    return 1.2 + input_height / 160


class KeypointDecoder(nn.Module):
    """Heatmap logits to x, y and score.

    The place is the mean of the likeliest patch, as wide as the joint's own tolerance. The score is the
    probability that the joint can be seen and lies in that patch.
    """

    def __init__(self, input_size: Size, skeleton: Skeleton) -> None:
        super().__init__()
        self._input_height = input_size[0]
        blur = 3 * target_sigma(input_size[0])
        tolerances = _TOLERANCE * input_size[0] * torch.tensor(skeleton.sigmas)
        self._radii = (tolerances**2 + blur**2).sqrt()[:, None, None]

    def forward(self, logits: Tensor) -> Tensor:
        stride = self._input_height / int(logits.shape[2])
        peak = logits.amax((2, 3), keepdim=True)
        odds = (logits - peak).clamp(min=-30).exp()  # the clamp avoids slow denormal numbers
        # The highest single cell may be a thin spike beside a likelier, broad hill.
        x, y = (2 * block + 1.5 for block in highest_cells(F.avg_pool2d(odds, 4, 2)))
        x, y, near = mean_around(odds, x, y, self._radii / stride)
        score = near / (odds.sum((2, 3), keepdim=True) + (ABSENT_LOGIT - peak).clamp(max=30).exp())
        return torch.cat([(x + 0.5) * stride - 0.5, (y + 0.5) * stride - 0.5, score], -1).flatten(2)


class QuarterPixelDecoder(nn.Module):
    """The papers' reading of a heatmap: its highest cell, moved a quarter towards the higher neighbour."""

    def __init__(self, input_size: Size) -> None:
        super().__init__()
        self._input_height = input_size[0]

    def forward(self, heatmaps: Tensor) -> Tensor:
        rows, columns = int(heatmaps.shape[2]), int(heatmaps.shape[3])
        x, y = highest_cells(heatmaps)
        across, down = _indices(columns) - x, _indices(rows) - y
        row = (down == 0).float() @ heatmaps
        column = (across == 0).float() @ heatmaps.transpose(2, 3)
        x, y = (
            place + 0.25 * (line * offsets * (offsets.abs() == 1).float()).sum(-1, keepdim=True).sign()
            for place, line, offsets in ((x, row, across), (y, column, down))
        )
        stride, score = self._input_height / rows, peak_score(row.amax(-1, keepdim=True))
        return torch.cat([(x + 0.5) * stride - 0.5, (y + 0.5) * stride - 0.5, score], -1).flatten(2)


def peak_score(heights: Tensor) -> Tensor:
    """A Gaussian's height is no probability: a sure joint reaches about 0.7. This lifts the heights of seen joints."""
    heights = heights.clamp(0, 1)
    return torch.maximum(heights, 1 - (1 - heights) * (1 - heights) / (1 - SEEN))


def highest_cells(maps: Tensor) -> tuple[Tensor, Tensor]:
    joints, rows, columns = (int(side) for side in maps.shape[1:])
    cell = maps.reshape(-1, joints, 1, rows * columns).argmax(-1, keepdim=True).float()
    y = ((cell + 0.5) / columns).floor()
    return cell - y * columns, y


def mean_around(maps: Tensor, x: Tensor, y: Tensor, radius: Tensor | float) -> tuple[Tensor, Tensor, Tensor]:
    """For positive (N, K, rows, columns) maps and (N, K, 1, 1) cells, the mean x and y nearby, and the sum there."""
    rows, columns = int(maps.shape[2]), int(maps.shape[3])
    # The second pass frees the result from the grid, which would show as jitter.
    for _ in range(2):
        across, down = _windows(maps, x, y, radius)
        by_column, by_row = (down @ maps) * across, (across @ maps.transpose(2, 3)) * down
        mass = by_column.sum(-1, keepdim=True)
        x = (by_column * _indices(columns)).sum(-1, keepdim=True) / mass
        y = (by_row * _indices(rows)).sum(-1, keepdim=True) / mass
    return x, y, mass


def _windows(maps: Tensor, x: Tensor, y: Tensor, radius: Tensor | float) -> list[Tensor]:
    """Weights of the columns and of the rows: flat near the centre, and falling steeply at `radius`."""
    offsets = ((_indices(int(maps.shape[3])) - x) / radius, (_indices(int(maps.shape[2])) - y) / radius)
    squares = [offset * offset for offset in offsets]
    return [(-(square * square).clamp(max=20)).exp() for square in squares]


def _indices(count: int) -> Tensor:
    return torch.tensor([list(range(count))], dtype=torch.float32)  # a constant, not a Range node, in the graph


class BoxDecoder(nn.Module):
    """The detector's maps to the boxes and scores of their highest peaks."""

    def forward(self, maps: Tensor) -> Tensor:
        rows, columns = int(maps.shape[2]), int(maps.shape[3])
        scores = detection_logits(maps).sigmoid()[:, None]
        peaks = scores * (scores >= F.max_pool2d(scores, 3, 1, 1)).float()
        best, cells = peaks.flatten(1).topk(min(_CANDIDATE_BOXES, rows * columns))
        distances = box_distances(maps).flatten(2).gather(2, cells[:, None].repeat(1, 4, 1))
        row = ((cells.float() + 0.5) / columns).floor()
        x, y = (cells.float() - row * columns + 0.5) * STRIDE - 0.5, (row + 0.5) * STRIDE - 0.5
        left, top, right, bottom = distances.unbind(1)
        return torch.stack([x - left, y - top, x + right, y + bottom, best], -1)


def with_mirror_images(crops: Tensor) -> Tensor:
    return torch.stack([crops, crops.flip(3)], 1).flatten(0, 1)


class FlipTest(nn.Module):
    """Averages a network's heatmaps with those of the mirror image."""

    def __init__(self, network: nn.Module, skeleton: Skeleton) -> None:
        super().__init__()
        self.network, self._mirrored = network, skeleton.mirrored

    def forward(self, crops: Tensor) -> Tensor:
        maps = self.network(with_mirror_images(crops))
        plain, mirrored = maps.reshape(-1, 2, *(int(side) for side in maps.shape[1:])).unbind(1)
        return (plain + mirrored[:, self._mirrored].flip(3)) / 2


class Deployed(nn.Module):
    def __init__(self, network: nn.Module, decoder: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.decoder = decoder

    def forward(self, images: Tensor) -> Tensor:
        return self.decoder(self.network(normalise(images)))
