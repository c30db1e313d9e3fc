"""YOLOX and RTMDet. Their first class is taken to be people."""

from collections.abc import Callable
from functools import partial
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
_Decode = Callable[..., tuple[Tensor, Tensor]]  # a network's outputs to its boxes and their scores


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
    def __init__(self, decode: _Decode, rescore: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self._decode, self._rescore = decode, rescore

    def forward(self, *outputs: Tensor) -> Tensor:
        boxes, scores = self._decode(*outputs)
        best, indices = scores.topk(min(_CANDIDATES, int(scores.shape[1])))
        return torch.cat([boxes.gather(1, indices[..., None].repeat(1, 1, 4)), self._rescore(best)[..., None]], -1)


def _lower_weak_scores(scores: Tensor) -> Tensor:
    """RTMDet scores plain background up to 0.35, and each such box would cost a crop."""
    return torch.minimum(scores, 2 * scores - 0.5).clamp(min=0)


def _suppression_inputs(boxes: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    return boxes, scores[:, 0]


def _yolox_rows(anchors: Tensor, strides: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """YOLOX's own export: per cell, an offset, log sides, objectness and class scores."""
    centres, reach = anchors + rows[..., :2] * strides, rows[..., 2:4].exp() * strides / 2
    return torch.cat([centres - reach, centres + reach], -1), rows[..., 4] * rows[..., 5]


def _rtmdet_maps(anchors: Tensor, *outputs: Tensor) -> tuple[Tensor, Tensor]:
    """A map per stride: per cell, class logits and the distances to the box's four sides."""
    rows = torch.cat([maps.flatten(1, 2) for maps in outputs], 1)
    return torch.cat([anchors - rows[..., -4:-2], anchors + rows[..., -2:]], -1), rows[..., 0].sigmoid()


def wrap_detector(source: Path, destination: Path, family: str, free_size: Size) -> None:
    network, size = load_network(source, free_size)
    network = _before_suppression(network)
    outputs = example_outputs(network, 1, size, source)
    cells = [(size[0] // stride, size[1] // stride) for stride in _STRIDES]
    grids = [np.indices(shape)[::-1].reshape(2, -1).T for shape in cells]
    strides = torch.tensor([[float(stride)] for stride, grid in zip(_STRIDES, grids, strict=True) for _ in grid])
    anchors = torch.from_numpy(np.concatenate(grids)) * strides
    decode: _Decode
    match family, [tuple(output.shape[1:]) for output in outputs]:
        case _, [(boxes, 4), (_, scores)] if boxes == scores:
            decode = _suppression_inputs
        case "yolox", [(count, width)] if count == len(anchors) and width > 5:
            decode = partial(_yolox_rows, anchors, strides)
        case "rtmdet", shapes if [shape[:-1] for shape in shapes] == cells and shapes[0][-1] > 4:
            decode = partial(_rtmdet_maps, anchors)
        case _, shapes:
            raise PoseRosError(f"{source} gives {shapes}, which is no export of {family} that pose_ros knows")
    decoder = _BestBoxes(decode, _lower_weak_scores if family == "rtmdet" else nn.Identity())
    model = surround(_Input(family), network, decoder, size, outputs)
    write_model(model, ModelInfo(source.stem, size, None, 1.0), destination)


def _before_suppression(network: onnx.ModelProto) -> onnx.ModelProto:
    """MMDeploy's exports end in a list of varying length, and an engine's output must have a fixed one."""
    for node in network.graph.node:
        if node.op_type == "NonMaxSuppression":
            extractor = utils.Extractor(shape_inference.infer_shapes(network))
            return extractor.extract_model([network.graph.input[0].name], node.input[:2])
    return network
