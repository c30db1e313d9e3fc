"""Loads a third party's ONNX graph, and joins ours to both of its ends."""

from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import compose, version_converter
from torch import Tensor, nn

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.runtime.model_file import DECODER_NODES, INPUT, OUTPUT
from pose_ros.runtime.onnx_runtime import onnxruntime
from pose_ros.training.export import OPSET, to_onnx


def load_network(path: Path, free_size: Size = (0, 0)) -> tuple[onnx.ModelProto, Size]:
    """The graph and its input size, which is `free_size` if the graph leaves it open."""
    try:
        network = version_converter.convert_version(onnx.load(path, format="protobuf"), OPSET)
    except (DecodeError, RuntimeError, version_converter.ConvertError) as error:
        raise PoseRosError(f"{path} is not ONNX that converts to opset {OPSET}: {error}") from error
    match [[side.dim_value for side in entry.type.tensor_type.shape.dim] for entry in network.graph.input]:
        case [[_, 3, height, width]] if all(size := (height or free_size[0], width or free_size[1])):
            return compose.add_prefix(network, "/network/"), size
    raise PoseRosError(f"{path} must have one input of batch x 3 x a fixed height x a fixed width")


def example_outputs(network: onnx.ModelProto, batch: int, size: Size, path: Path) -> list[Tensor]:
    try:
        session = onnxruntime.InferenceSession(network.SerializeToString())
        results = session.run(None, {session.get_inputs()[0].name: np.zeros((batch, 3, *size), np.float32)})
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise PoseRosError(f"{path} does not run on a float batch of {batch}: {error}") from error
    return [torch.from_numpy(result) for result in results]


def surround(
    before: nn.Module, network: onnx.ModelProto, after: nn.Module, size: Size, outputs: list[Tensor]
) -> onnx.ModelProto:
    head = to_onnx(before, {INPUT: torch.zeros(1, *size, 3, dtype=torch.uint8)}, "crops")
    tail = to_onnx(after, {f"maps{index}": maps for index, maps in enumerate(outputs)}, OUTPUT)
    # Prefixes keep the three graphs' names apart, and mark what must stay in float32.
    tail = compose.add_prefix(tail, DECODER_NODES, rename_outputs=False)
    head.ir_version = network.ir_version = tail.ir_version
    links = [(theirs.name, ours.name) for theirs, ours in zip(network.graph.output, tail.graph.input, strict=True)]
    return compose.merge_models(
        compose.merge_models(head, network, [("crops", network.graph.input[0].name)]), tail, links
    )
