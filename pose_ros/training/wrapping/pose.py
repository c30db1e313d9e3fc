"""Pose networks with heatmap or SimCC output."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.networks.decoding import highest_cells, mean_around, peak_score, with_mirror_images
from pose_ros.runtime.model_file import ModelInfo
from pose_ros.runtime.skeleton import COCO
from pose_ros.training.export import write_model
from pose_ros.training.wrapping.graphs import example_outputs, load_network, surround

IMAGENET_RGB = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # mean and deviation
_MARGIN = 1.25  # what MMPose and PaddleDetection train with
_JOINTS = len(COCO)


class ImageNetInput(nn.Module):
    def __init__(self, flip: bool = False) -> None:
        super().__init__()
        self._flip = flip

    def forward(self, images: Tensor) -> Tensor:
        rgb = images.float().permute(0, 3, 1, 2)[:, [2, 1, 0]]
        mean, deviation = torch.tensor(IMAGENET_RGB, device=images.device)[..., None, None]
        crops = (rgb - mean) / deviation
        return with_mirror_images(crops) if self._flip else crops


class _HeatmapDecoder(nn.Module):
    """For heatmaps that peak near 1, and whose cell i lies at pixel i times the stride."""

    def __init__(self, size: Size, flip: bool) -> None:
        super().__init__()
        self._height, self._flip = size[0], flip

    def forward(self, heatmaps: Tensor) -> Tensor:
        rows, columns = int(heatmaps.shape[2]), int(heatmaps.shape[3])
        stride, heatmaps = self._height / rows, heatmaps[:, :_JOINTS]
        if self._flip:
            plain, mirrored = heatmaps.reshape(-1, 2, _JOINTS, rows, columns).unbind(1)
            mirrored = mirrored[:, COCO.mirrored].flip(3)
            # Cells are not centred on their pixels, so a mirror image lies most of a cell to the left.
            shifted = F.pad(mirrored[..., :-1], (1, 0))
            heatmaps = (plain + shifted + (mirrored - shifted) / stride) / 2
        positive = heatmaps.clamp(min=1e-4)
        x, y, _ = mean_around(positive * positive, *highest_cells(positive), radius=rows / 20)
        return torch.cat([x * stride, y * stride, peak_score(positive.amax((2, 3), keepdim=True))], -1).flatten(2)


class _SimCCDecoder(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self._width = size[1]

    def forward(self, across: Tensor, down: Tensor) -> Tensor:
        step = self._width / int(across.shape[2])
        score = peak_score(torch.minimum(across.amax(2), down.amax(2)))
        return torch.stack([across.argmax(2).float() * step, down.argmax(2).float() * step, score], -1)[:, :_JOINTS]


def wrap_pose_network(source: Path, destination: Path, *, flip: bool) -> None:
    network, size = load_network(source)
    outputs = example_outputs(network, 2, size, source)
    decoder = _decoder([tuple(output.shape) for output in outputs], size, flip, source)
    model = surround(ImageNetInput(flip), network, decoder, size, outputs)
    write_model(model, ModelInfo(source.stem, size, COCO, _MARGIN), destination)


def _decoder(shapes: list[tuple[int, ...]], size: Size, flip: bool, path: Path) -> nn.Module:
    def fits(height: int, width: int) -> bool:
        return height * size[1] == width * size[0]

    match shapes:
        case [(_, joints, rows, columns)] if joints >= _JOINTS and fits(rows, columns):
            return _HeatmapDecoder(size, flip)
        case [(_, joints, across), (_, _, down)] if joints >= _JOINTS and fits(down, across):
            if flip:
                raise PoseRosError("--flip works with heatmap networks only")
            return _SimCCDecoder(size)
    raise PoseRosError(f"{path} gives {shapes}: neither heatmaps nor SimCC vectors, of {_JOINTS} joints or more")
