"""The CPU back end."""

import os
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import

import onnxruntime

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.runtime.model_file import INPUT, OUTPUT, ModelInfo

_MOST_USEFUL_THREADS = 4
_MAX_BATCH = 8  # larger batches are no faster, and leave memory behind


class OnnxRuntimeBackend:
    name = "onnxruntime"

    def __init__(self, path: Path, threads: int = 0) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or min(len(os.sched_getaffinity(0)), _MOST_USEFUL_THREADS)
        options.log_severity_level = 3
        options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between frames
        try:
            self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise PoseRosError(f"{path} is not a usable ONNX file: {error}") from error
        self.info = ModelInfo.from_metadata(self._session.get_modelmeta().custom_metadata_map, path)
        self.max_batch = _MAX_BATCH if self.info.skeleton else 1

    def run(self, images: Array) -> Array:
        return self._session.run([OUTPUT], {INPUT: images})[0]

    def close(self) -> None:
        del self._session
