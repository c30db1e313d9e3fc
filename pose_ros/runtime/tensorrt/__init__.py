"""The GPU back end. Its packages are optional, so they are imported only here, on demand."""

import importlib
from functools import partial
from pathlib import Path

from pose_ros.errors import PoseRosError
from pose_ros.runtime.backend import Backend
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend


def open_tensorrt(path: Path) -> Backend:
    try:
        trt = importlib.import_module("tensorrt")
        from pose_ros.runtime.tensorrt.build import build_engine
        from pose_ros.runtime.tensorrt.cache import cache_key, trusted_engine
        from pose_ros.runtime.tensorrt.cuda import Gpu
        from pose_ros.runtime.tensorrt.engine import TensorRTBackend
    except (ImportError, OSError) as error:
        raise PoseRosError(f"TensorRT is not usable ({error}); see docs/jetson.md") from error
    gpu, reference = Gpu(), OnnxRuntimeBackend(path)
    size, batch = reference.info.input_size, reference.max_batch
    return trusted_engine(
        cache_key(path, trt.__version__, gpu.description, batch),
        build=partial(build_engine, trt, path, size, batch),
        load=partial(TensorRTBackend, trt, gpu, size, batch),
        reference=reference,
    )
