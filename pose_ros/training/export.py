"""Writes a checkpoint as a model file."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from pose_ros.files import replacing
from pose_ros.networks import DETECTOR
from pose_ros.networks.decoding import BoxDecoder, Deployed, KeypointDecoder
from pose_ros.runtime.model_file import INPUT, OUTPUT, ModelInfo
from pose_ros.training.checkpoint import Checkpoint

_OPSET = 17  # what every supported TensorRT reads


def deployed(checkpoint: Checkpoint) -> Deployed:
    is_detector = checkpoint.network == DETECTOR
    decoder = BoxDecoder() if is_detector else KeypointDecoder(checkpoint.input_size, checkpoint.skeleton)
    return Deployed(checkpoint.build(), decoder).eval()


def export(checkpoint: Checkpoint, path: Path) -> None:
    exported = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter warns that it is old and that sizes become constants, which is what we want:
        # the newer one starts at opset 18.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            deployed(checkpoint),
            (torch.zeros(1, *checkpoint.input_size, 3, dtype=torch.uint8),),
            exported,  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_axes={INPUT: {0: "batch"}, OUTPUT: {0: "batch"}},
            opset_version=_OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(exported.getvalue())
    _pack_weights(model.graph)
    skeleton = None if checkpoint.network == DETECTOR else checkpoint.skeleton
    helper.set_model_props(model, ModelInfo(checkpoint.network, checkpoint.input_size, skeleton).to_metadata())
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())


def _pack_weights(graph: onnx.GraphProto) -> None:
    """Halves the file: weights are stored as fp16, behind a Cast that a runtime folds away on loading."""
    for weight in graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) > 1:
            name, packed = weight.name, f"{weight.name}/fp16"
            weight.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), packed))
            graph.node.insert(0, helper.make_node("Cast", [packed], [name], packed, to=onnx.TensorProto.FLOAT))
