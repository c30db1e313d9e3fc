"""YOLOX and RTMDet. Their first class is taken to be people."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import shape_inference, utils
from torch import Tensor, nn

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.runtime.model_file import ModelInfo
from pose_ros.training.export import write_model
from pose_ros.training.wrapping.graphs import example_outputs, load_network, surround
from pose_ros.training.wrapping.pose import IMAGENET_RGB

_STRIDES = (8, 16, 32)
_CANDIDATES = 1000  # each person has a dozen, and the pipeline keeps the best


class _Input(nn.Module):
    """Both take BGR: YOLOX as it is, RTMDet at ImageNet's mean and deviation."""

    def __init__(self, family: str) -> None:
        super().__init__()
        self._family = family

    def forward(self, images: Tensor) -> Tensor:
        planes = images.float().permute(0, 3, 1, 2)
        mean, deviation = torch.tensor([values[::-1] for values in IMAGENET_RGB])[..., None, None]
        return (planes - mean) / deviation if self._family == "rtmdet" else planes


class _BestBoxes(nn.Module):
    """For boxes and (batch, classes, boxes) scores, as a graph feeds them to its non-maximum suppression."""

    def __init__(self, size: Size, family: str) -> None:
        super().__init__()
        self._family = family
        grids = [np.indices((size[0] // stride, size[1] // stride))[::-1].reshape(2, -1).T for stride in _STRIDES]
        self.strides = torch.tensor(
            [[float(stride)] for stride, grid in zip(_STRIDES, grids, strict=True) for _ in grid]
        )
        self.anchors = torch.from_numpy(np.concatenate(grids)) * self.strides

    def forward(self, *outputs: Tensor) -> Tensor:
        boxes, scores = self.decode(*outputs)
        best, indices = scores.topk(min(_CANDIDATES, int(scores.shape[1])))
        if self._family == "rtmdet":  # it scores plain background up to 0.35, and each such box would cost a crop
            best = torch.minimum(best, 2 * best - 0.5).clamp(min=0)
        return torch.cat([boxes.gather(1, indices[..., None].repeat(1, 1, 4)), best[..., None]], -1)

    def decode(self, *outputs: Tensor) -> tuple[Tensor, Tensor]:
        return outputs[0], outputs[1][:, 0]


class _YoloxRows(_BestBoxes):
    """YOLOX's own export: per cell, an offset, log sides, objectness and class scores."""

    def decode(self, *outputs: Tensor) -> tuple[Tensor, Tensor]:
        (rows,) = outputs
        centres, reach = self.anchors + rows[..., :2] * self.strides, rows[..., 2:4].exp() * self.strides / 2
        return torch.cat([centres - reach, centres + reach], -1), rows[..., 4] * rows[..., 5]


class _RtmdetMaps(_BestBoxes):
    """A map per stride: per cell, class logits and the distances to the box's four sides."""

    def decode(self, *outputs: Tensor) -> tuple[Tensor, Tensor]:
        rows = torch.cat([maps.flatten(1, 2) for maps in outputs], 1)
        return torch.cat([self.anchors - rows[..., -4:-2], self.anchors + rows[..., -2:]], -1), rows[..., 0].sigmoid()


def wrap_detector(source: Path, destination: Path, family: str, free_size: Size) -> None:
    network, size = load_network(source, free_size)
    network = _before_suppression(network)
    outputs = example_outputs(network, 1, size, source)
    cells = [(size[0] // stride, size[1] // stride) for stride in _STRIDES]
    decoder: _BestBoxes
    match family, [tuple(output.shape[1:]) for output in outputs]:
        case _, [(boxes, 4), (_, scores)] if boxes == scores:
            decoder = _BestBoxes(size, family)
        case "yolox", [(count, width)] if count == sum(rows * columns for rows, columns in cells) and width > 5:
            decoder = _YoloxRows(size, family)
        case "rtmdet", shapes if [shape[:-1] for shape in shapes] == cells and shapes[0][-1] > 4:
            decoder = _RtmdetMaps(size, family)
        case _, shapes:
            raise PoseRosError(f"{source} gives {shapes}, which is no export of {family} that pose_ros knows")
    model = surround(_Input(family), network, decoder, size, outputs)
    write_model(model, ModelInfo(source.stem, size, None, 1.0), destination)


def _before_suppression(network: onnx.ModelProto) -> onnx.ModelProto:
    """MMDeploy's exports end in a list of varying length, and an engine's output must have a fixed one."""
    for node in network.graph.node:
        if node.op_type == "NonMaxSuppression":
            extractor = utils.Extractor(shape_inference.infer_shapes(network))
            return extractor.extract_model([network.graph.input[0].name], node.input[:2])
    return network
