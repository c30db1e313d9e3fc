"""Human pose for ROS 2. `Pipeline` is the node's core, and needs no ROS."""

from pkgutil import extend_path

# Lets a checkout find the messages that colcon generated into the install folder.
__path__ = extend_path(__path__, __name__)

from pose_ros.errors import PoseRosError
from pose_ros.perception.people import People
from pose_ros.perception.pipeline import Pipeline

__all__ = ["People", "Pipeline", "PoseRosError"]
