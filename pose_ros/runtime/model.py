"""Opens a model file on the back end that was asked for."""

import logging
from dataclasses import dataclass

import numpy as np

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.runtime.backend import Backend
from pose_ros.runtime.model_file import ModelInfo, find_model
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.tensorrt import open_tensorrt

logger = logging.getLogger(__name__)
BACKENDS = ("auto", "tensorrt", "onnxruntime")


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    backend: Backend
    reason: str  # why this back end

    def run(self, images: Array) -> Array:
        results = self.backend.run(images)
        # NaN scores would pass for "nobody is here".
        if not np.isfinite(results).all():
            raise PoseRosError(f"{self.info.network} gave NaN or infinity on {self.backend.name}")
        return results


def open_on_cpu(name: str, threads: int = 1, *, is_detector: bool) -> OnnxRuntimeBackend:
    """Quick, so it also serves to check a model before it is accepted."""
    backend = OnnxRuntimeBackend(find_model(f"{_default(is_detector)}-int8" if name == "auto" else name), threads)
    if (backend.info.skeleton is None) != is_detector:
        raise PoseRosError(f"'{name}' is not a {'person detector' if is_detector else 'pose model'}")
    return backend


def load_model(name: str, backend: str = "auto", threads: int = 0, *, is_detector: bool = False) -> Model:
    """Only the back end `auto` falls back from TensorRT to ONNX Runtime."""
    if backend not in BACKENDS:
        raise PoseRosError(f"there is no back end '{backend}': choose from {', '.join(BACKENDS)}")
    on_cpu = open_on_cpu(name, threads, is_detector=is_detector)
    chosen: Backend = on_cpu
    reason = "asked for by name"
    if backend != "onnxruntime":
        try:
            chosen = open_tensorrt(find_model(_default(is_detector) if name == "auto" else name))
        except PoseRosError as error:
            if backend == "tensorrt":
                raise
            reason = str(error)
        else:
            reason = "TensorRT works here" if backend == "auto" else reason
    logger.info("%s runs on %s: %s", on_cpu.info.network, chosen.name, reason)
    return Model(on_cpu.info, chosen, reason)


def _default(is_detector: bool) -> str:
    """The model `auto` on a GPU. On a CPU, it is this one's INT8 copy."""
    return "detector" if is_detector else "uvit-n"
