"""One processed frame, on its way to the publishers."""

from dataclasses import dataclass

from std_msgs.msg import Header

from pose_ros.arrays import Image
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.people import People


@dataclass(frozen=True)
class Scene:
    header: Header
    image: Image
    depth: DepthImage | None
    people: People
    time: float  # steady image time
    received: float  # by time.monotonic
