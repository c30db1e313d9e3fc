"""Writes a checkpoint as a model file."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from onnx import helper
from torch import nn

from pose_ros.files import replacing
from pose_ros.networks import DETECTOR
from pose_ros.networks.decoding import BoxDecoder, Deployed, FlipTest, KeypointDecoder, QuarterPixelDecoder
from pose_ros.perception.crop import PERSON_MARGIN
from pose_ros.runtime.model_file import INPUT, OUTPUT, ModelInfo
from pose_ros.runtime.packing import pack_weights
from pose_ros.training.checkpoint import Checkpoint

OPSET = 17  # what every supported TensorRT reads


def deployed(checkpoint: Checkpoint) -> Deployed:
    network, size = checkpoint.build(), checkpoint.input_size
    if checkpoint.network == DETECTOR:
        return Deployed(network, BoxDecoder()).eval()
    decoder = QuarterPixelDecoder(size) if checkpoint.loss == "mse" else KeypointDecoder(size, checkpoint.skeleton)
    return Deployed(FlipTest(network, checkpoint.skeleton) if checkpoint.flip_test else network, decoder).eval()


def export(checkpoint: Checkpoint, path: Path, *, small: bool = False) -> None:
    images = torch.zeros(1, *checkpoint.input_size, 3, dtype=torch.uint8)
    model = to_onnx(deployed(checkpoint), {INPUT: images}, OUTPUT)
    pack_weights(model.graph, small=small)
    skeleton, margin = (None, 1.0) if checkpoint.network == DETECTOR else (checkpoint.skeleton, PERSON_MARGIN)
    write_model(model, ModelInfo(checkpoint.network, checkpoint.input_size, skeleton, margin), path)


def to_onnx(module: nn.Module, inputs: dict[str, torch.Tensor], output: str) -> onnx.ModelProto:
    exported = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter warns that it is old and that sizes become constants, which is what we want:
        # the newer one starts at opset 18.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            exported,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=[output],
            dynamic_axes={name: {0: "batch"} for name in (*inputs, output)},
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(exported.getvalue())


def write_model(model: onnx.ModelProto, info: ModelInfo, path: Path) -> None:
    helper.set_model_props(model, info.to_metadata())
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
