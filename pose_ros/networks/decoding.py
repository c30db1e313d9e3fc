"""What a model file holds around a network: uint8 pixels in, points or boxes out."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.arrays import Size
from pose_ros.networks.detector import STRIDE
from pose_ros.runtime.skeleton import Skeleton

# A joint's softmax has one outcome besides its cells, "not to be seen", with this fixed logit.
ABSENT_LOGIT = 6.0
CANDIDATE_BOXES = 100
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

    The place is the mean around the peak. The score is the probability that the joint can be seen and lies
    within its own tolerance of that place.
    """

    def __init__(self, input_size: Size, skeleton: Skeleton) -> None:
        super().__init__()
        self._input_height = input_size[0]
        self._blur = 3 * target_sigma(input_size[0])
        tolerances = _TOLERANCE * input_size[0] * torch.tensor(skeleton.sigmas)
        self._score_radii = (tolerances**2 + self._blur**2).sqrt()[:, None, None]

    def forward(self, logits: Tensor) -> Tensor:
        rows, columns = int(logits.shape[2]), int(logits.shape[3])
        stride = self._input_height / rows
        xs = torch.tensor([[(column + 0.5) * stride - 0.5 for column in range(columns)]])
        ys = torch.tensor([[(row + 0.5) * stride - 0.5 for row in range(rows)]])
        flat = logits.reshape(-1, len(self._score_radii), 1, rows * columns)
        peak = flat.amax(-1, keepdim=True)
        cell = flat.argmax(-1, keepdim=True).float()
        row = ((cell + 0.5) / columns).floor()
        x, y = (cell - row * columns + 0.5) * stride - 0.5, (row + 0.5) * stride - 0.5
        odds = (logits - peak).clamp(min=-30).exp()  # the clamp avoids slow denormal numbers

        def window(offsets: Tensor, radius: Tensor | float) -> Tensor:
            squared = (offsets / radius) * (offsets / radius)
            return (-(squared * squared).clamp(max=20)).exp()

        # The second pass frees the result from the grid, which would show as jitter.
        for _ in range(2):
            across, down = window(xs - x, 1.2 * self._blur), window(ys - y, 1.2 * self._blur)
            by_column = (down @ odds) * across
            by_row = (across @ odds.transpose(2, 3)) * down
            mass = by_column.sum(-1, keepdim=True)
            x, y = (by_column * xs).sum(-1, keepdim=True) / mass, (by_row * ys).sum(-1, keepdim=True) / mass

        near = ((window(ys - y, self._score_radii) @ odds) * window(xs - x, self._score_radii)).sum(-1, keepdim=True)
        score = near / (odds.sum((2, 3), keepdim=True) + (ABSENT_LOGIT - peak).clamp(max=30).exp())
        return torch.cat([x, y, score], -1).flatten(2)


class BoxDecoder(nn.Module):
    """The detector's maps to the boxes and scores of their highest peaks."""

    def forward(self, maps: Tensor) -> Tensor:
        rows, columns = int(maps.shape[2]), int(maps.shape[3])
        scores = detection_logits(maps).sigmoid()[:, None]
        peaks = scores * (scores >= F.max_pool2d(scores, 3, 1, 1)).float()
        best, cells = peaks.flatten(1).topk(min(CANDIDATE_BOXES, rows * columns))
        distances = box_distances(maps).flatten(2).gather(2, cells[:, None].repeat(1, 4, 1))
        row = ((cells.float() + 0.5) / columns).floor()
        x, y = (cells.float() - row * columns + 0.5) * STRIDE - 0.5, (row + 0.5) * STRIDE - 0.5
        left, top, right, bottom = distances.unbind(1)
        return torch.stack([x - left, y - top, x + right, y + bottom, best], -1)


class Deployed(nn.Module):
    def __init__(self, network: nn.Module, decoder: nn.Module) -> None:
        super().__init__()
        self.network = network
        self.decoder = decoder

    def forward(self, images: Tensor) -> Tensor:
        return self.decoder(self.network(normalise(images)))
