"""What goes with a camera's images: its calibration, and depth from the same instant."""

import math
import threading
import time
from collections import deque

from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.perception.camera import Camera
from pose_ros.perception.depth import DepthImage
from pose_ros.ros.calibration import camera_from, same_shape
from pose_ros.ros.depth_images import decode_depth
from pose_ros.ros.frame_clock import seconds
from pose_ros.ros.health import Health, Problem, Severity
from pose_ros.ros.images import ImageMessage

_PARTNER_SECONDS = 0.5  # between the arrivals of an image and its depth
_LIVE_WAIT = 0.05
_ALIGN = "Turn on the driver's depth alignment (docs/cameras.md), or set depth_topic to none."


class Sensors:
    def __init__(self, health: Health, every_frame: bool = False) -> None:
        self.info: CameraInfo | None = None
        self.rectified = False
        self.depth_topic: str | None = None
        self._health = health
        self._wait = _PARTNER_SECONDS if every_frame else _LIVE_WAIT
        self._depths: deque[tuple[float, ImageMessage]] = deque(maxlen=1000 if every_frame else 20)
        self._arrived = threading.Condition()
        self._paired_at: float | None = None

    def add_depth(self, message: ImageMessage) -> None:
        with self._arrived:
            self._depths.append((time.monotonic(), message))
            self._arrived.notify()

    def camera(self, size: Size) -> Camera | None:
        camera, problem = None, None
        try:
            camera = camera_from(self.info, size, self.rectified) if self.info else None
        except PoseRosError as error:
            remedy = "Calibrate the camera at this resolution, or set camera_info_topic."
            problem = Problem(Severity.DEGRADED, f"Positions use a guessed field of view: {error}", remedy)
        self._health.report("camera_info", problem, seconds=1)
        self._health.facts["calibration"] = "from camera info" if camera else "guessed field of view"
        return camera

    def depth(self, header: Header, size: Size, received: float, tolerance: float) -> DepthImage | None:
        """The image's own depth; or None, and then the health says why."""
        if not self.depth_topic:
            return None
        self._paired_at = self._paired_at or received
        stamp = seconds(header.stamp)
        message = self._nearest_depth(stamp, received, tolerance)
        if message is None or abs(seconds(message.header.stamp) - stamp) > tolerance:
            if received - self._paired_at > _PARTNER_SECONDS:  # a single lost frame is no news
                self._report_unpaired(message, stamp)
            return None
        self._paired_at = received
        frames = [frame.removeprefix("/") for frame in (message.header.frame_id, header.frame_id)]
        if frames[0] != frames[1]:
            self._report("is in the frame '{}' and the image in '{}'".format(*frames), _ALIGN)
            return None
        try:
            depth = decode_depth(message)
        except PoseRosError as error:
            self._report(f"cannot be decoded: {error}", "Set depth_topic to a depth image, or to none.")
            return None
        if not same_shape(depth.values.shape, size):
            self._report("has another aspect ratio than the image", _ALIGN)
            return None
        self._health.report("depth", None)
        return depth

    def _nearest_depth(self, stamp: float, received: float, tolerance: float) -> ImageMessage | None:
        def has_come() -> bool:
            behind = stamp - seconds(self._depths[-1][1].header.stamp)
            return not tolerance < behind < _PARTNER_SECONDS

        with self._arrived:
            while self._depths and self._depths[0][0] < received - _PARTNER_SECONDS:
                self._depths.popleft()
            if self._depths or received == self._paired_at:
                self._arrived.wait_for(lambda: self._depths and has_come(), received + self._wait - time.monotonic())
            partners = [(when, message) for when, message in self._depths if when < received + _PARTNER_SECONDS]

        def rank(partner: tuple[float, ImageMessage]) -> tuple[float, float]:
            """By stamp where that fits; else by arrival, which shows how far the stamps are off."""
            offset = abs(seconds(partner[1].header.stamp) - stamp)
            return offset if offset <= tolerance else math.inf, abs(partner[0] - received)

        return min(partners, key=rank)[1] if partners else None

    def _report_unpaired(self, nearest: ImageMessage | None, stamp: float) -> None:
        if nearest is None:
            self._report("is not arriving", "Check the depth stream, or set depth_topic to none.")
        else:
            offset = seconds(nearest.header.stamp) - stamp
            remedy = "Turn on the driver's synchronisation, or raise depth_tolerance."
            self._report(f"is stamped {offset:+.2f} s from the image", remedy)

    def _report(self, fault: str, remedy: str) -> None:
        cause = f"Positions are only estimated: depth on {self.depth_topic} {fault}"
        self._health.report("depth", Problem(Severity.DEGRADED, cause, remedy), seconds=1)
