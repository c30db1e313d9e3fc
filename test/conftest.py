import os
from pathlib import Path

import cv2
import pytest
from hypothesis import settings
from robot import Robot, raw

from pose_ros import Pipeline
from pose_ros.media import SAMPLE_PHOTO, read_image

os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_PYTHON_CHECK_FIELDS="1", HF_HUB_DISABLE_TELEMETRY="1")
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
cv2.setNumThreads(1)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")


@pytest.fixture
def photo():
    return read_image(SAMPLE_PHOTO)


@pytest.fixture
def pipeline():
    return Pipeline(backend="onnxruntime", threads=1)


@pytest.fixture(scope="session")
def shared():
    if "POSE_ROS_DATA" not in os.environ:
        pytest.skip("needs outside data: set POSE_ROS_DATA (docs/architecture.md)")
    return Path(os.environ["POSE_ROS_DATA"])


@pytest.fixture(scope="session")
def trt():
    pytest.importorskip("tensorrt_rtx_libs", reason="TensorRT-RTX, which builds without a GPU, is not installed")
    return pytest.importorskip("tensorrt_rtx_bindings")


@pytest.fixture
def robot(tmp_path):
    robot = Robot(tmp_path)
    yield robot
    try:
        assert set(robot.stop()) <= {0}, robot.log
        assert "Traceback" not in robot.log, robot.log
    finally:
        robot.close()


@pytest.fixture
def frame(photo):
    return raw(photo, "bgr8")
