"""The doctor's checks of this machine."""

import importlib.util
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pose_ros.runtime.model import load_model


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    fix: str = ""  # empty if all is well


def check_ros() -> Finding:
    if not importlib.util.find_spec("rclpy"):
        return Finding("ROS", "rclpy cannot be imported", "Run: source /opt/ros/<distro>/setup.bash")
    if not importlib.util.find_spec("pose_ros.msg"):
        return Finding("ROS", "pose_ros's messages are not built", "Run colcon build, then source install/setup.bash")
    return Finding("ROS", f"{os.environ.get('ROS_DISTRO', 'found')}, domain {os.environ.get('ROS_DOMAIN_ID', '0')}")


def check_backend() -> Finding:
    model = load_model("auto")
    model.backend.close()
    has_gpu = Path("/etc/nv_tegra_release").exists() or shutil.which("nvidia-smi")
    idle_gpu = has_gpu and model.backend.name != "tensorrt"
    fix = "This machine has a GPU: install TensorRT, cuda-bindings and onnx, as in docs/jetson.md."
    return Finding("back end", f"{model.backend.name}: {model.reason}", fix if idle_gpu else "")


def check_power_mode() -> list[Finding]:
    """Nothing, on anything but a Jetson."""
    if not shutil.which("nvpmodel"):
        return []
    answer = subprocess.run(["nvpmodel", "-q"], capture_output=True, text=True, check=False).stdout
    mode = re.search(r"Power Mode: *(\S+)", answer)
    fix = "For full speed choose the MAXN mode of /etc/nvpmodel.conf: sudo nvpmodel -m <id> && sudo jetson_clocks"
    return [Finding("power mode", mode[1] if mode else "unknown", "" if mode and "MAXN" in mode[1] else fix)]
