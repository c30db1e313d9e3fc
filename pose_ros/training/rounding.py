"""Rounds convolutions' weights to INT8's grid so that their errors cancel, as in GPTQ (Frantar et al., 2023)."""

from collections.abc import Collection, Iterable
from copy import deepcopy

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional as F

from pose_ros.arrays import Array
from pose_ros.runtime.model_file import INPUT
from pose_ros.runtime.onnx_runtime import onnxruntime
from pose_ros.training.rewrites import attributes_of

_STEPS = 64  # from zero to a filter's largest weight, in ONNX Runtime's reduced range
_DAMPING = 0.01  # so that inputs which the footage never varies take no large corrections


def round_convolutions(model: onnx.ModelProto, names: Collection[str], batches: Iterable[Array]) -> None:
    """The weights stay floats, which the quantiser then stores exactly. Grouped convolutions are left to it."""
    stored = {weight.name: weight for weight in model.graph.initializer}
    nodes = [
        node
        for node in model.graph.node
        if node.op_type == "Conv" and node.name in names and node.input[1] in stored
        if attributes_of(node).get("group", 1) == 1 and len(stored[node.input[1]].dims) == 4
    ]
    if not nodes:
        return
    probe, inputs = deepcopy(model), [node.input[0] for node in nodes]
    probe.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in sorted(set(inputs)))
    session = onnxruntime.InferenceSession(probe.SerializeToString(), providers=["CPUExecutionProvider"])
    filters = [torch.tensor(numpy_helper.to_array(stored[node.input[1]])) for node in nodes]
    moments = [torch.zeros(each[0].numel(), each[0].numel()) for each in filters]
    for batch in batches:
        seen = session.run(inputs, {INPUT: batch})
        for node, weight, moment, maps in zip(nodes, filters, moments, seen, strict=True):
            patches = _patches(node, weight, torch.from_numpy(maps))
            moment.addmm_(patches, patches.T)
    for node, weight, moment in zip(nodes, filters, moments, strict=True):
        rounded = _round(weight.flatten(1), moment).view(weight.shape)
        stored[node.input[1]].CopyFrom(numpy_helper.from_array(rounded.numpy(), node.input[1]))


def _patches(node: onnx.NodeProto, weight: Tensor, maps: Tensor) -> Tensor:
    """A column for each place at which the filters are applied."""
    settings = attributes_of(node)
    top, left, bottom, right = settings.get("pads", [0] * 4)
    padded = F.pad(maps, (left, right, top, bottom))
    patches = F.unfold(padded, tuple(weight.shape[2:]), settings.get("dilations", 1), 0, settings.get("strides", 1))
    return patches.transpose(0, 1).flatten(1)


def _round(filters: Tensor, moment: Tensor) -> Tensor:
    """Rounds one input's weights at a time, and moves the error onto later inputs that vary with it."""
    damped = moment.double() + torch.eye(len(moment)) * (_DAMPING * moment.diag().mean() + 1e-9)
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    largest, where = filters.abs().max(1)
    step = largest.clamp(min=1e-20) / _STEPS
    exact = filters.T / step
    levels = exact.contiguous().clone()
    for index, row in enumerate(levels):
        # The largest weight stays, because the quantiser takes the grid from it.
        rounded = torch.where(where == index, exact[index], row.round().clamp(-_STEPS, _STEPS))
        levels[index + 1 :].addr_(spread[index, index + 1 :], (rounded - row) / spread[index, index])
        row.copy_(rounded)
    return (levels * step).T.contiguous()
