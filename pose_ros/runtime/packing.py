"""Stores a graph's weights in fewer bits, behind nodes that ONNX Runtime folds away on loading."""

import numpy as np
from onnx import GraphProto, TensorProto, helper, numpy_helper

_WORTH_8_BITS = 20_000  # values; smaller layers are few in sum, and more sensitive
_PACKED, _WIDENED, _STEPS = "/packed", "/widened", "/steps"


def pack_weights(graph: GraphProto, *, small: bool = False) -> None:
    """To fp16; or, if `small`, the large layers to 8 bits with a step per channel."""
    for weight in [each for each in graph.initializer if each.data_type == TensorProto.FLOAT and len(each.dims) > 1]:
        name, values = weight.name, numpy_helper.to_array(weight)
        widened, packed = name, values.astype(np.float16)
        if small and values.size >= _WORTH_8_BITS:
            steps = np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True).clip(min=1e-12) / np.float32(127)
            widened, packed = name + _WIDENED, (values / steps).round().astype(np.int8)
            graph.initializer.append(numpy_helper.from_array(steps, name + _STEPS))
            graph.node.insert(0, helper.make_node("Mul", [widened, name + _STEPS], [name], name + _STEPS))
        weight.CopyFrom(numpy_helper.from_array(packed, name + _PACKED))
        graph.node.insert(0, helper.make_node("Cast", [weight.name], [widened], weight.name, to=TensorProto.FLOAT))


def unpack_weights(graph: GraphProto) -> None:
    """Back to plain float initialisers, which TensorRT and the quantiser want."""
    stored = {weight.name: weight for weight in graph.initializer}
    for name, weight in stored.items():
        if name.endswith(_PACKED):
            plain, values = name.removesuffix(_PACKED), numpy_helper.to_array(weight).astype(np.float32)
            if steps := stored.get(plain + _STEPS):
                values *= numpy_helper.to_array(steps)
                graph.initializer.remove(steps)
            weight.CopyFrom(numpy_helper.from_array(values, plain))
    for node in [node for node in graph.node if node.name in stored and node.name.endswith((_PACKED, _STEPS))]:
        graph.node.remove(node)


def is_quantised(graph: GraphProto) -> bool:
    """Whether it also computes in 8 bits."""
    return any(node.op_type == "QuantizeLinear" for node in graph.node)
