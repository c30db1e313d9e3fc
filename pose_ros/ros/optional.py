"""ROS packages that only some features need."""

import importlib
import os
from types import ModuleType

from pose_ros.errors import PoseRosError


def require(module: str, apt_name: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = f"ros-{os.environ.get('ROS_DISTRO', '<distro>')}-{apt_name}"
        raise PoseRosError(f"{module.partition('.')[0]} is not installed (apt install {package})") from error
