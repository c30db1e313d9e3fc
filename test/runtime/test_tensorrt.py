"""What can be checked without a GPU. No test here executes an engine."""

import ast
import re
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest

import pose_ros.runtime.tensorrt
from pose_ros import PoseRosError
from pose_ros.runtime.model_file import INPUT, find_model, shipped_models
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.tensorrt.build import build_engine
from pose_ros.runtime.tensorrt.cache import cache_key, trusted_engine
from pose_ros.runtime.tensorrt.precision import graph_in_precision

SHIPPED = [path for name, path in shipped_models().items() if not name.endswith("-int8")]
SOURCES = Path(pose_ros.runtime.tensorrt.__file__).parent
# The class of TensorRT object that each variable in the back end holds.
CLASSES = {
    "trt": "",
    "builder": "Builder",
    "network": "INetworkDefinition",
    "parser": "OnnxParser",
    "runtime": "Runtime",
    "profile": "IOptimizationProfile",
    "config": "IBuilderConfig",
    "engine": "ICudaEngine",
    "context": "IExecutionContext",
}


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_each_shipped_model_builds_in_both_precisions(trt, path):
    model = OnnxRuntimeBackend(path, 1)
    half, full = (build_engine(trt, path, model.info.input_size, model.max_batch, bits) for bits in ("fp16", "fp32"))
    assert path.stat().st_size / 2 < len(half) < len(full)


def test_an_int8_model_is_left_to_the_cpu(trt):
    with pytest.raises(PoseRosError, match="made for the CPU"):
        build_engine(trt, find_model("uvit-n-int8"), (224, 160), 1, "fp16")


def test_a_failed_build_gives_tensorrts_reason(trt):
    with pytest.raises(PoseRosError, match=r"could not build an engine.*[Dd]imension"):
        build_engine(trt, find_model("uvit-n"), (64, 64), 1, "fp16")


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_the_fp16_graph_computes_the_same(path, photo):
    model = OnnxRuntimeBackend(path, 1)
    images = cv2.resize(photo, model.info.input_size[::-1], interpolation=cv2.INTER_AREA)[None]
    session = onnxruntime.InferenceSession(graph_in_precision(path, "fp16").SerializeToString())
    results, expected = session.run(None, {INPUT: images})[0], model.run(images)
    sure = expected[..., -1] > 0.5
    assert sure.any()
    assert results.dtype == np.float32
    np.testing.assert_allclose(results[sure], expected[sure], atol=0.3)


@pytest.mark.parametrize("version", ["10.3", "10.13", "11.4"])
def test_every_name_used_exists_in_tensorrt(shared, version):
    used = set()
    for name in ("__init__", "build", "engine", "messages"):
        for node in ast.walk(ast.parse((SOURCES / f"{name}.py").read_text())):
            if isinstance(node, ast.Attribute) and re.fullmatch(r"[\w.]+", dotted := ast.unparse(node)):
                owner, _, rest = dotted.partition(".")
                if owner in CLASSES and "__" not in rest:
                    used.add(f"{CLASSES[owner]}.{rest}".lstrip("."))
    assert {"IExecutionContext.execute_async_v3", "NetworkDefinitionCreationFlag.STRONGLY_TYPED"} <= used
    # The lists go two levels deep.
    listed = set((shared / "tensorrt-api" / f"{version}.txt").read_text().split())
    assert {".".join(name.split(".")[:2]) for name in used} - listed == set()


def test_every_cuda_name_used_exists_in_the_bindings():
    driver = pytest.importorskip("cuda.bindings.driver")
    used = set(re.findall(r'"(cu[A-Z]\w+)"', (SOURCES / "cuda.py").read_text()))
    assert len(used) > 15
    assert {name for name in used if not hasattr(driver, name)} == set()


class StandIn:
    """Plays the GPU's part for the cache: a plan is its precision's name, and runs on ONNX Runtime."""

    name, max_batch = "stand-in", 4

    def __init__(self, **faults):
        self.reference, self.faults, self.built = OnnxRuntimeBackend(find_model("uvit-n"), 1), faults, []

    def open(self):
        return trusted_engine("key", self.build, self.load, self.reference)

    def build(self, precision):
        self.built.append(precision)
        return precision.encode()

    def load(self, plan):
        if plan not in (b"fp16", b"fp32"):
            raise PoseRosError("TensorRT could not load the engine")
        self.precision = plan.decode()
        return self

    def run(self, images):
        return self.faults.get(self.precision, lambda results: results)(self.reference.run(images))

    def close(self):
        self.precision = None


@pytest.fixture(autouse=True)
def cached(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "pose_ros" / "key.engine"


def test_a_cached_engine_is_reused_and_a_broken_one_rebuilt_once(cached, caplog):
    gpu = StandIn()
    gpu.open()
    gpu.open()
    assert gpu.built == ["fp16"]
    cached.write_bytes(b"fp")
    gpu.open()
    gpu.open()
    assert gpu.built == ["fp16", "fp16"]
    assert caplog.text.count("Rebuilding the cached engine") == 1


@pytest.mark.parametrize(
    "fault",
    [lambda results: results * np.nan, lambda results: results + np.array([9, 0, 0]), lambda results: results[::-1]],
    ids=["NaN", "shifted", "batch mixed up"],
)
def test_a_wrong_engine_is_caught_and_rebuilt_in_higher_precision(cached, fault):
    assert StandIn(fp16=fault).open().precision == "fp32"
    assert cached.read_bytes() == b"fp32"
    with pytest.raises(PoseRosError, match="no sound engine"):
        StandIn(fp16=fault, fp32=fault).open()


def test_the_key_depends_on_model_version_and_gpu():
    choices = [
        (SHIPPED[0], "10.3", "Orin"),
        (SHIPPED[1], "10.3", "Orin"),
        (SHIPPED[0], "11.4", "Orin"),
        (SHIPPED[0], "10.3", "Thor"),
    ]
    assert len({cache_key(*choice).split("-")[-1] for choice in choices}) == 4
