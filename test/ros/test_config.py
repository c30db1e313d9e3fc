import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml

from pose_ros import PoseRosError
from pose_ros.ros.config import Config, checked

ROOT = Path(__file__).parents[2]


def test_the_shipped_yaml_and_the_reference_page_follow_the_definitions(tmp_path):
    assert yaml.safe_load((ROOT / "config/pose.yaml").read_text()) == {"/**": {"ros__parameters": asdict(Config())}}
    for folder in ("config", "docs"):
        (tmp_path / folder).mkdir()
    subprocess.run([sys.executable, ROOT / "scripts/write-parameter-docs", tmp_path], check=True)
    for name in ("config/pose.yaml", "docs/parameters.md"):
        assert (tmp_path / name).read_text() == (ROOT / name).read_text()


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("gesture_hold", 5, 5.0),
        ("max_people", 5.0, 5),
        ("min_score", "0.7", 0.7),
        ("source", 0, "0"),
        ("depth_topic", "None", "none"),
        ("backend", "TensorRT", "tensorrt"),
        ("target_frame", "/map", "map"),
    ],
)
def test_other_spellings(name, value, expected):
    assert repr(checked(name, value)) == repr(expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_score", 1.5), ("min_score", float("nan")), ("min_score", "0,5"), ("min_score", True), ("min_score", None),
        ("max_people", 2.5), ("rotation", 45), ("backend", "cuda"), ("smoothing", 1), ("image_topic", "my camera"),
    ],
)  # fmt: skip
def test_a_refusal_names_the_parameter(name, value):
    with pytest.raises(PoseRosError, match=f"^{name} must be"):
        checked(name, value)
