"""Makes an INT8 model for the CPU from a float one, calibrated on what a camera shows."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.media import Frame
from pose_ros.perception.crop import crop_transform, cut
from pose_ros.perception.pipeline import Pipeline
from pose_ros.runtime.model_file import DECODER_NODES, INPUT, ModelInfo
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.packing import is_quantised, pack_weights, unpack_weights
from pose_ros.training.export import write_model
from pose_ros.training.rewrites import rewrite_for_int8
from pose_ros.training.rounding import round_convolutions

from onnxruntime import quantization  # isort: skip  # after our own import of it, which turns its telemetry off

_SAMPLES = 256
_GROUP = 8  # a range is the mean of such groups' extremes, so that one outlier does not coarsen it
# These keep to float: MobileNet's thin layers and gates get slower in INT8, and the last layer's rounding would show.
_FLOAT_NODES = ("/network/backbone", "/network/head/", "/network/heatmaps/", DECODER_NODES)


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, groups: list[Array]) -> None:
        self._groups = ({INPUT: group} for group in groups)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._groups, None)


def quantise(source: Path, frames: Iterable[Frame], destination: Path) -> None:
    info, model = OnnxRuntimeBackend(source, 1).info, onnx.load(source)
    if is_quantised(model.graph):
        raise PoseRosError(f"{source} is INT8 already")
    images = list(islice(_inputs(info, frames), _SAMPLES))
    if not images:
        raise PoseRosError("the footage shows nobody to calibrate on")
    unpack_weights(model.graph)
    rewrite_for_int8(model.graph, info.input_size)
    groups = [np.stack(images[at : at + _GROUP]) for at in range(0, len(images), _GROUP)]
    nodes = _dense_nodes(model.graph)
    round_convolutions(model, nodes, groups)
    logging.getLogger().addFilter(lambda record: "pre-process" not in record.getMessage())  # advice for other graphs
    with TemporaryDirectory() as folder:
        quantization.quantize_static(
            model,
            result := Path(folder, "model.onnx"),
            _Calibration(groups),
            nodes_to_quantize=nodes,
            per_channel=True,
            reduce_range=True,  # or sums overflow on x86 without VNNI
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True, "OpTypesToExcludeOutputQuantization": ["Gemm"]},
        )
        model = onnx.load(result)
    model.graph.ClearField("value_info")
    pack_weights(model.graph)
    write_model(model, info, destination)


def _inputs(info: ModelInfo, frames: Iterable[Frame]) -> Iterator[Array]:
    pipeline = Pipeline(backend="onnxruntime")
    for frame in frames:
        height, width = frame.image.shape[:2]
        for box in pipeline(frame.image).boxes[:2] if info.skeleton else [np.array([0, 0, width, height])]:
            yield cut(frame.image, crop_transform(box, info.input_size, info.margin), info.input_size)


def _dense_nodes(graph: onnx.GraphProto) -> list[str]:
    """Convolutions and linear layers, and the cheap steps between convolutions, which then need no conversion."""
    weights = {weight.name for weight in graph.initializer}
    chosen: list[str] = []
    from_convolutions: set[str] = set()
    for node in graph.node:
        if node.name.startswith(_FLOAT_NODES):
            continue
        follows = node.op_type in ("Relu", "Add", "Resize", "Concat", "MaxPool") and from_convolutions & {*node.input}
        if node.op_type == "Conv" or follows:
            from_convolutions.update(node.output)
            chosen.append(node.name)
        elif node.op_type in ("MatMul", "Gemm") and node.input[1] in weights:
            chosen.append(node.name)
    return chosen
