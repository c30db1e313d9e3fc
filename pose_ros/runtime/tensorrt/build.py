"""Builds a TensorRT engine from a model file."""

from pathlib import Path
from types import ModuleType

from pose_ros.arrays import Size
from pose_ros.runtime.model_file import INPUT
from pose_ros.runtime.tensorrt.messages import tensorrt_log
from pose_ros.runtime.tensorrt.precision import graph_in_precision


def build_engine(trt: ModuleType, path: Path, size: Size, max_batch: int, precision: str) -> bytes:
    """`trt` is a parameter so that TensorRT-RTX, which builds without a GPU, can take TensorRT's place."""
    log = tensorrt_log(trt)
    builder = trt.Builder(log)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, log)
    graph = graph_in_precision(path, precision).SerializeToString()
    log.require(parser.parse(graph), f"read {path}")

    profile = builder.create_optimization_profile()
    profile.set_shape(INPUT, *((batch, *size, 3) for batch in (1, min(2, max_batch), max_batch)))
    config = builder.create_builder_config()
    config.add_optimization_profile(profile)
    return bytes(log.require(builder.build_serialized_network(network, config), f"build an engine for {path}"))
