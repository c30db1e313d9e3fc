"""A third party's heatmap network that teaches on every augmented crop, run by PyTorch on the training device."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from onnx import numpy_helper
from torch import Tensor
from torch.nn import functional as F

from pose_ros.errors import PoseRosError
from pose_ros.networks import DETECTOR
from pose_ros.runtime.skeleton import COCO, Skeleton
from pose_ros.training.recipe import Recipe
from pose_ros.training.rewrites import attributes_of
from pose_ros.training.wrapping.graphs import load_network
from pose_ros.training.wrapping.pose import ImageNetInput

_MOST_SHARE = 0.5  # of a joint's target, where the teacher is sure
_SHARPNESS = 4  # teachers' Gaussians are wider than ours


def _convolve(x: Tensor, weight: Tensor, bias: Tensor | None = None, **given: Any) -> Tensor:
    top, left, bottom, right = given.get("pads", [0] * 4)
    padding = (top, left)
    if padding != (bottom, right):
        x, padding = F.pad(x, (left, right, top, bottom)), (0, 0)
    return F.conv2d(x, weight, bias, given.get("strides", 1), padding, given.get("dilations", 1), given.get("group", 1))


def _resize(x: Tensor, _region: Any, scales: list[float], **given: Any) -> Tensor:
    if given["mode"] == b"nearest":
        return F.interpolate(x, scale_factor=scales[2:])
    corners = given.get("coordinate_transformation_mode") == b"align_corners"
    return F.interpolate(x, scale_factor=scales[2:], mode="bilinear", align_corners=corners)


_OPERATORS: dict[str, Callable[..., Any]] = {
    "Conv": _convolve,
    "Resize": _resize,
    "Relu": F.relu,
    "Add": torch.add,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Split": lambda x, sizes=None, *, axis, count: x.split(sizes or x.shape[axis] // count, axis),
    "Transpose": lambda x, perm: x.permute(perm),
    "Reshape": lambda x, shape, **_: x.reshape([side or x.shape[axis] for axis, side in enumerate(shape)]),
}


class Teacher:
    def __init__(self, path: Path, device: torch.device) -> None:
        network, self._size = load_network(path)
        graph = network.graph
        if unknown := {node.op_type for node in graph.node} - _OPERATORS.keys():
            raise PoseRosError(f"a teacher may use only {', '.join(_OPERATORS)}; {path} has {', '.join(unknown)}")
        self._input, self._output = graph.input[0].name, graph.output[0].name
        # Shapes and scales stay on the host, where reading them makes no GPU wait.
        on_host = {name for node in graph.node if node.op_type not in ("Conv", "Add") for name in node.input}
        arrays = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
        self._constants: dict[str, Any] = {
            name: array.tolist() if name in on_host else torch.tensor(array, device=device)
            for name, array in arrays.items()
        }
        self._steps = []
        for node in graph.node:
            given = attributes_of(node)
            given |= {"count": len(node.output)} if node.op_type == "Split" else {}
            self._steps.append((_OPERATORS[node.op_type], list(node.input), list(node.output), given))
        self._last_use = {name: index for index, step in enumerate(self._steps) for name in step[1]}

    def check(self, recipe: Recipe, skeleton: Skeleton) -> None:
        if recipe.network == DETECTOR or recipe.loss != "softmax" or skeleton.joints != COCO.joints:
            raise PoseRosError("a teacher needs a pose network, the softmax loss and COCO's joints")

    @torch.no_grad()
    def heatmaps(self, crops: Tensor) -> Tensor:
        resized = F.interpolate(ImageNetInput()(crops), self._size, mode="bilinear")
        values = {"": None, self._input: resized, **self._constants}
        for index, (operator, inputs, outputs, given) in enumerate(self._steps):
            result = operator(*(values[name] for name in inputs), **given)
            values.update(zip(outputs, result if isinstance(result, tuple) else [result], strict=True))
            for name in inputs:
                if self._last_use[name] == index:
                    values.pop(name, None)
        return values[self._output][:, : len(COCO)].float()

    def on_cells(self, heatmaps: Tensor, rows: int, columns: int) -> Tensor:
        """Where each joint may be, over the student's cells. A map sums to the share that the teacher has earned."""
        maps = heatmaps.clamp(1e-3, 1)
        # The teacher's cell lies on the first of its pixels, and the student's on their middle.
        x, y = (
            (2 * torch.arange(count, device=maps.device) + 1) / count - 1 + 1 / cells - 1 / pixels
            for count, cells, pixels in zip((columns, rows), maps.shape[:1:-1], self._size[::-1], strict=True)
        )
        grid = torch.stack(torch.meshgrid(x, y, indexing="xy"), -1).expand(len(maps), -1, -1, -1)
        sharp = F.grid_sample(maps, grid, padding_mode="border", align_corners=False) ** _SHARPNESS
        return _MOST_SHARE * maps.amax((2, 3), keepdim=True) * sharp / sharp.sum((2, 3), keepdim=True)
