"""Frames from a camera driver: finds its topics, follows them, and says why when nothing arrives."""

import math
import time

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo

from pose_ros.ros import discovery
from pose_ros.ros.config import AUTO, NONE, Config
from pose_ros.ros.graph import IMAGE_TYPES, INFO_TYPES, FollowingSubscription, published_topics
from pose_ros.ros.health import Health, Problem, Rate, Severity
from pose_ros.ros.images import ImageMessage
from pose_ros.ros.mailbox import Arrival, Mailbox
from pose_ros.ros.sensors import Sensors

_SETTLE_SECONDS = 0.5  # discovery finds cameras one by one, and the first may not be the only one
_SURVEY_SECONDS = 1.0  # between looks at the whole graph while all is well
_TRANSPORT_REMEDY = (
    "Publish reliably, or start the driver with FASTRTPS_DEFAULT_PROFILES_FILE set to "
    "pose_ros's config/fastdds_large_images.xml, or use a compressed topic."
)


class CameraFeed:
    def __init__(self, node: Node, config: Config, mailbox: Mailbox, health: Health) -> None:
        self._node, self._mailbox, self._health = node, mailbox, health
        self._every_frame = config.every_frame
        self.sensors = Sensors(health, config.every_frame)
        depth = 200 if config.every_frame else 3
        self._images = FollowingSubscription(node, IMAGE_TYPES, self._on_image, depth)
        self._depths = FollowingSubscription(node, IMAGE_TYPES, lambda message: self.sensors.add_depth(message), depth)
        self._infos = FollowingSubscription(node, INFO_TYPES, self._on_info, depth)
        self._info_rate = Rate()
        self._topics: list[str] = []
        self._cameras: dict[discovery.Key, str] = {}
        self._chosen: discovery.Key | None = None
        self._others: set[discovery.Key] = set()
        self._changed_at = self._subscribed_at = time.monotonic()
        self._received_at = self._surveyed_at = -math.inf

    @property
    def reliable(self) -> bool:
        return self._images.reliable

    def poll(self, config: Config) -> None:
        now = time.monotonic()
        if now - self._surveyed_at >= _SURVEY_SECONDS or now - self._received_at > 0.2:
            self._surveyed_at = now
            self._survey(config, now)
        self._health.report("input", self._problem(config, now))

    def close(self) -> None:
        for subscription in (self._images, self._depths, self._infos):
            subscription.close()

    def _on_image(self, message: ImageMessage) -> None:
        arrival = Arrival(message, self.sensors)
        self._received_at = arrival.received
        self._mailbox.put(arrival)

    def _on_info(self, message: CameraInfo) -> None:
        self.sensors.info = message
        self._info_rate.tick()

    def _survey(self, config: Config, now: float) -> None:
        self._topics = published_topics(self._node, IMAGE_TYPES)
        topic = self._choose_camera(now) if config.image_topic == AUTO else self._resolve(config.image_topic)
        if topic != self._images.topic:
            self.sensors, self._subscribed_at = Sensors(self._health, self._every_frame), now
            self._depths.follow(None)
            self._infos.follow(None)
        depth, info = self._resolve(config.depth_topic), self._resolve(config.camera_info_topic)
        if topic and config.depth_topic == AUTO:
            depth = discovery.depth_for(topic, self._topics) or self._depths.topic
        if topic and config.camera_info_topic == AUTO:
            info = discovery.camera_info_for(topic, published_topics(self._node, INFO_TYPES)) or self._infos.topic
        self.sensors.depth_topic, self.sensors.rectified = depth, discovery.is_rectified(topic or "")
        self._infos.follow(info)
        self._depths.follow(depth)
        self._images.follow(topic)
        self._health.facts |= {"image_topic": topic or "", "depth_topic": depth or "", "camera_info_topic": info or ""}

    def _resolve(self, topic: str) -> str | None:
        return None if topic in (AUTO, NONE) else self._node.resolve_topic_name(topic)

    def _choose_camera(self, now: float) -> str | None:
        cameras = discovery.cameras(self._topics, self._node.get_namespace())
        if cameras.keys() != self._cameras.keys():
            self._changed_at = now
        self._cameras = cameras
        if self._chosen in cameras:
            self._others |= cameras.keys() - {self._chosen}
            return self._images.topic if self._images.topic in self._topics else cameras[self._chosen]
        # A camera that ran beside ours is another camera, and must not stand in when ours dies.
        if len(cameras) == 1 and not cameras.keys() & self._others and now - self._changed_at >= _SETTLE_SECONDS:
            (self._chosen,) = cameras
            return cameras[self._chosen]
        return self._images.topic

    def _problem(self, config: Config, now: float) -> Problem | None:
        topic, infos = self._images.topic, self._info_rate.hertz
        if now - self._received_at <= config.source_timeout:
            images = self._health.received.hertz
            if infos >= 5 and images < 0.7 * infos and now - self._subscribed_at > 2:
                cause = f"Transport loss: {topic} arrives at {images:.0f} Hz, its camera info at {infos:.0f} Hz"
                return Problem(Severity.WARNING, cause, _TRANSPORT_REMEDY)
            return None
        settling = not topic and len(self._cameras) == 1
        if self._received_at < 0 and (settling or now - self._subscribed_at <= config.source_timeout):
            return Problem(Severity.STARTING, "Waiting for the first frame")
        if self._images.has_publisher:
            remedy = "Check that the camera is running and that no bag is paused."
            if not self.reliable:  # DDS's defaults can lose every single large best-effort image
                remedy += f" If so, its images are being lost. {_TRANSPORT_REMEDY}"
            return Problem(Severity.BLIND, f"No frames are arriving on {topic}", remedy)
        if not topic and len(self._cameras) > 1:
            cause = f"There are several cameras: {', '.join(sorted(self._cameras.values()))}"
            return Problem(Severity.BLIND, cause, "Set image_topic to one of them.")
        cause = f"Nothing publishes images on {topic}" if topic else "No colour camera is publishing"
        existing = ", ".join(self._topics) or "none"
        return Problem(
            Severity.BLIND, cause, f"Start the camera, or set image_topic or source. Image topics: {existing}."
        )
