"""Sets a model's precision in its ONNX graph, which is where a strongly typed engine takes it from."""

from pathlib import Path

import numpy as np
import onnx
from onnx import GraphProto, TensorProto, helper, numpy_helper

from pose_ros.errors import PoseRosError
from pose_ros.runtime.model_file import DECODER_NODES
from pose_ros.runtime.packing import is_quantised, unpack_weights


def graph_in_precision(path: Path, precision: str) -> onnx.ModelProto:
    model = onnx.load(path)
    if is_quantised(model.graph):
        raise PoseRosError(f"{path.name} is an INT8 model, which is made for the CPU")
    unpack_weights(model.graph)
    if precision == "fp16":
        _halve_network(model.graph)
    return model


def _halve_network(graph: GraphProto) -> None:
    """Everything before the decoder becomes fp16. Coordinates need more digits than that has."""
    graph.ClearField("value_info")  # it would still say fp32
    decoder_inputs = {name for node in graph.node if node.name.startswith(DECODER_NODES) for name in node.input}
    network = [node for node in graph.node if not node.name.startswith(DECODER_NODES)]
    constants = {weight.name: weight for weight in graph.initializer}
    constants |= {node.output[0]: field.t for node in network for field in node.attribute if field.HasField("t")}
    scales = {name for node in network if node.op_type == "Resize" for name in node.input[1:]}  # fp32 by definition
    for name, tensor in constants.items():
        if tensor.data_type == TensorProto.FLOAT and name not in decoder_inputs and name not in scales:
            _retype(tensor, np.float16)
    for attribute in (attribute for node in network if node.op_type == "Cast" for attribute in node.attribute):
        if attribute.name == "to" and attribute.i == TensorProto.FLOAT:
            attribute.i = TensorProto.FLOAT16

    for last in [node for node in network if node.output[0] in decoder_inputs - constants.keys()]:
        maps, halved = last.output[0], f"{last.output[0]}/fp16"
        last.output[0] = halved
        graph.node.insert(
            list(graph.node).index(last) + 1, helper.make_node("Cast", [halved], [maps], to=TensorProto.FLOAT)
        )


def _retype(tensor: TensorProto, dtype: type) -> None:
    tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(dtype), tensor.name))
