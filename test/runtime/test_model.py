import json
import sys

import cv2
import numpy as np
import onnx
import pytest

from pose_ros import Pipeline, PoseRosError
from pose_ros.runtime.model import load_model
from pose_ros.runtime.model_file import find_model
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.skeleton import COCO


def test_only_auto_falls_back_and_it_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    model = load_model("auto", "auto")
    assert model.backend.name == "onnxruntime"
    assert "TensorRT is not usable" in model.reason
    with pytest.raises(PoseRosError, match="TensorRT is not usable"):
        load_model("auto", "tensorrt")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"model": "uvit-x"}, "neither a file nor a shipped model.*uvit-n"),
        ({"model": "detector"}, "not a pose model"),
        ({"detector": "uvit-n"}, "not a person detector"),
        ({"model": __file__}, "not a usable ONNX file"),
        ({"backend": "cuda"}, "no back end 'cuda'"),
    ],
)
def test_a_wrong_choice_is_named(arguments, cause):
    with pytest.raises(PoseRosError, match=cause):
        Pipeline(**arguments)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [({}, "not a model that"), ({"pose_ros": json.dumps({"format_version": 2})}, "upgrade pose_ros")],
)
def test_a_foreign_or_newer_file_is_refused(tmp_path, metadata, cause):
    model = onnx.load(find_model("uvit-n"))
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "model.onnx")
    with pytest.raises(PoseRosError, match=cause):
        load_model(str(tmp_path / "model.onnx"))


@pytest.mark.parametrize(("is_detector", "name"), [(False, "uvit-n"), (True, "detector")])
def test_auto_is_float_on_a_gpu_and_int8_on_a_cpu(monkeypatch, photo, is_detector, name):
    monkeypatch.setattr("pose_ros.runtime.model.open_tensorrt", OnnxRuntimeBackend)
    for backend, file in (("tensorrt", name), ("onnxruntime", f"{name}-int8")):
        model = load_model("auto", backend, is_detector=is_detector)
        images = cv2.resize(photo, model.info.input_size[::-1])[None]
        np.testing.assert_allclose(model.run(images), OnnxRuntimeBackend(find_model(file)).run(images), atol=1e-4)


def test_the_shipped_skeleton_is_cocos():
    assert load_model("auto").info.skeleton == COCO
    assert COCO.mirrored == [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13, 16, 15]
