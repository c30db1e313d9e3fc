"""Frames from a webcam or a file, for users with no camera driver. Files play in a loop."""

import threading
import time
from contextlib import closing
from pathlib import Path

from rclpy.node import Node
from std_msgs.msg import Header

from pose_ros.errors import PoseRosError
from pose_ros.media import is_webcam, read_frames
from pose_ros.ros.config import Config
from pose_ros.ros.health import Health, Problem, Severity
from pose_ros.ros.image_messages import image_message
from pose_ros.ros.mailbox import Arrival, Mailbox
from pose_ros.ros.sensors import Sensors

FRAME_ID = "camera_optical_frame"
_PHOTO_SECONDS = 0.1


class SourceFeed:
    def __init__(self, node: Node, config: Config, mailbox: Mailbox, health: Health) -> None:
        self.sensors = Sensors(health)
        self._node, self._mailbox, self._health = node, mailbox, health
        self._source, self._every_frame = config.source, config.every_frame
        self._fault = ""
        self._photo: Path | None = None
        self._delivered, self._active_at = False, time.monotonic()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="source", daemon=True)
        self._thread.start()
        health.facts |= {"image_topic": config.source, "depth_topic": "", "camera_info_topic": ""}

    def poll(self, config: Config) -> None:
        problem = None if self._delivered else Problem(Severity.STARTING, f"Opening {self._source}")
        if self._fault or time.monotonic() - self._active_at > config.source_timeout:
            cause = f"No frames: {self._fault}" if self._fault else f"No frames are coming from {self._source}"
            problem = Problem(Severity.BLIND, cause, "Check the source parameter, and that no other program holds it.")
        self._health.report("input", problem)

    def close(self) -> None:
        self._stopping.set()
        self._thread.join(2)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._play()
            except (PoseRosError, OSError) as error:
                self._fault = str(error)
                self._stopping.wait(1)

    def _play(self) -> None:
        start, start_stamp = time.monotonic(), self._node.get_clock().now().nanoseconds
        with closing(read_frames(self._source)) as frames:
            for index, frame in enumerate(frames):
                header = Header(frame_id=FRAME_ID)
                if frame.stamp is None:
                    self._stopping.wait(_PHOTO_SECONDS)
                elif not is_webcam(self._source):
                    self._stopping.wait(start + frame.stamp - time.monotonic())
                while self._every_frame and len(self._mailbox) and not self._stopping.wait(0.002):
                    self._active_at = time.monotonic()
                if self._stopping.is_set():
                    return
                # For a repeatable result, a video keeps its own pace however slowly it is processed.
                paced = self._every_frame and frame.stamp is not None
                stamp = (
                    start_stamp + round((frame.stamp or 0) * 1e9) if paced else self._node.get_clock().now().nanoseconds
                )
                header.stamp.sec, header.stamp.nanosec = divmod(stamp, 10**9)
                starts_over = index == 0 if frame.path is None else frame.path != self._photo
                self._photo = frame.path
                self._mailbox.put(Arrival(image_message(frame.image, header), self.sensors, starts_over=starts_over))
                self._fault, self._delivered, self._active_at = "", True, time.monotonic()
