"""Replaces layers that ONNX Runtime computes slowly in INT8, or not at all, with others of the same result."""

from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, helper, numpy_helper

from pose_ros.arrays import Array, Size


def rewrite_for_int8(graph: GraphProto, size: Size) -> None:
    stored = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
    for node in list(graph.node):
        followers = [other for other in graph.node if node.output[0] in other.input]
        if len(followers) != 1:
            continue
        pair = (node, followers[0])
        match [each.op_type for each in pair], [stored.get(name) for each in pair for name in each.input[1:]]:
            case ["Conv", "Relu"], [np.ndarray(shape=(_, 3, 3, 3)) as weight, np.ndarray() as bias]:
                if _resamples_by_two(node) and size[1] % 4 == 0:
                    _widen_stem(_Chain(graph, *pair), weight, bias)
            case ["ConvTranspose", "BatchNormalization"], [np.ndarray(shape=(_, _, 4, 4)) as weight, *norm]:
                if _resamples_by_two(node) and len(norm) == 4:
                    scale, shift, mean, variance = np.array(norm)
                    scale /= np.sqrt(variance + attributes_of(followers[0]).get("epsilon", 1e-5))
                    _replace_deconvolution(_Chain(graph, *pair), weight * scale[:, None, None], shift - mean * scale)
    used = {name for node in graph.node for name in node.input}
    for weight in [each for each in graph.initializer if each.name not in used]:
        graph.initializer.remove(weight)


def _widen_stem(chain: "_Chain", weight: Array, bias: Array) -> None:
    """Gathering three channels at a time takes longer than the sums do. So four pixels go in as one cell."""
    outputs = len(weight)
    wide = np.zeros((2, outputs, 3, 8, 3), np.float32)  # two output pixels, from the rows and columns of two cells
    wide[0, :, :, 3:6] = wide[1, :, :, 5:8] = weight.transpose(0, 2, 3, 1)
    by_cell = wide.reshape(2 * outputs, 3, 2, 12).transpose(0, 3, 1, 2)
    chain.regroup(12)
    chain.add("Conv", by_cell, np.tile(bias, 2), strides=[2, 1], pads=[1, 1, 1, 0])
    chain.add("Relu")
    chain.regroup(outputs)
    chain.finish()


def _replace_deconvolution(chain: "_Chain", weight: Array, bias: Array) -> None:
    """It is a 2x2 convolution for each pixel of a 2x2 block."""
    inputs, outputs = weight.shape[:2]
    by_pixel = weight.reshape(inputs, outputs, 2, 2, 2, 2)[:, :, ::-1, :, ::-1].transpose(3, 5, 1, 0, 2, 4)
    chain.add("Conv", by_pixel.reshape(-1, inputs, 2, 2), np.tile(bias, 4), pads=[1, 1, 1, 1])
    chain.add("DepthToSpace", blocksize=2)
    chain.add("Slice", np.array([1, 1]), np.array([-1, -1]), np.array([2, 3]))
    chain.finish()


def attributes_of(node: NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def _resamples_by_two(node: NodeProto) -> bool:
    plain = {"strides": [2, 2], "pads": [1, 1, 1, 1], "dilations": [1, 1], "group": 1}
    return {name: value for name, value in attributes_of(node).items() if name != "kernel_shape"} == plain


class _Chain:
    """Nodes in a row, which take the place of two."""

    def __init__(self, graph: GraphProto, first: NodeProto, last: NodeProto) -> None:
        self._graph, self._first, self._last = graph, first, last
        self._nodes: list[NodeProto] = []

    def add(self, kind: str, *constants: Array, **attributes: int | list[int]) -> None:
        name = f"{self._first.output[0]}/{len(self._nodes)}"
        tensors = [numpy_helper.from_array(values, f"{name}/{index}") for index, values in enumerate(constants)]
        self._graph.initializer.extend(tensors)
        source = self._nodes[-1].output[0] if self._nodes else self._first.input[0]
        node = helper.make_node(kind, [source, *(tensor.name for tensor in tensors)], [f"{name}/output"], name)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self._nodes.append(node)

    def regroup(self, channels: int) -> None:
        """Free at run time, as INT8 maps have their channels last."""
        self.add("Transpose", perm=[0, 2, 3, 1])
        self.add("Reshape", np.array([0, 0, -1, channels]))
        self.add("Transpose", perm=[0, 3, 1, 2])

    def finish(self) -> None:
        self._nodes[-1].output[0] = self._last.output[0]
        place = list(self._graph.node).index(self._first)
        self._graph.node.remove(self._last)
        del self._graph.node[place]
        for node in reversed(self._nodes):
            self._graph.node.insert(place, node)
