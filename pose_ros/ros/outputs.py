"""Sends each scene to the topics that have subscribers, poses first."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rclpy.node import Node
from std_msgs.msg import Header

from pose_ros.errors import PoseRosError
from pose_ros.interaction.gestures import GestureEvent, GestureRecogniser
from pose_ros.interaction.placement import Locator, Placement
from pose_ros.msg import Gesture, HumanPoseArray
from pose_ros.ros.config import Config
from pose_ros.ros.frame_clock import seconds
from pose_ros.ros.gesture_messages import gesture_message
from pose_ros.ros.health import Health, Problem, Severity
from pose_ros.ros.pictures import Pictures
from pose_ros.ros.pose_messages import PoseMessages
from pose_ros.ros.ros4hri import Ros4Hri
from pose_ros.ros.scene import Scene
from pose_ros.ros.separation_output import SeparationOutput
from pose_ros.ros.target_output import TargetOutput
from pose_ros.ros.transforms import Transforms

_TF_REMEDY = "Publish the transform, match use_sim_time to its clock, or clear {}."


class Outputs:
    def __init__(self, node: Node, health: Health, every_frame: bool) -> None:
        self._node, self._health = node, health
        self._poses = node.create_publisher(HumanPoseArray, "human_pose", 1000 if every_frame else 10)
        self._gestures = node.create_publisher(Gesture, "human_pose/gestures", 50)
        self._pose_messages = PoseMessages()
        self._pictures = Pictures(node)
        self._target = TargetOutput(node)
        self._separation = SeparationOutput(node)
        self._transforms = Transforms(node)
        self._ros4hri: Ros4Hri | None = None
        self._locator, self._recogniser, self._frame = Locator(), GestureRecogniser(), ""
        self._open, self._gate = False, threading.Lock()
        self._last_received = time.monotonic()

    def set_open(self, is_open: bool) -> None:
        """Once this has returned with False, no result is published, not even of a frame under way."""
        with self._gate:
            self._open = is_open

    def start_over(self, *, rewound: bool, ids_restart: bool) -> None:
        self._locator, self._recogniser = Locator(), GestureRecogniser()
        self._separation.start_over()
        if rewound:
            self._transforms.forget()
        if ids_restart:
            self._target.release()

    def publish_blind(self) -> None:
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._target.lose(header)
        self._separation.publish_blind(header, time.monotonic() - self._last_received)

    def publish(self, scene: Scene, config: Config) -> None:
        with self._gate:
            if self._open:
                self._last_received = scene.received
                self._publish(scene, config)

    def _publish(self, scene: Scene, config: Config) -> None:
        header = Header(stamp=scene.header.stamp, frame_id=config.target_frame or scene.header.frame_id)
        if header.frame_id != self._frame:
            self._locator, self._frame = Locator(), header.frame_id
        placement, tf_frames = None, []
        with self._degrading("target_frame", "People have no positions", _TF_REMEDY):
            transform = self._transforms.lookup(config.target_frame, scene.header)
            placement = self._locator.update(scene.people, scene.time, transform)
        if config.publish_tf and placement:
            with self._degrading("publish_tf", "People have no tf frames"):
                tf_frames = self._transforms.broadcast(scene.people.ids.tolist(), placement.hips, header)
        if self._poses.get_subscription_count():
            self._poses.publish(self._pose_messages.build(scene, placement, header.frame_id, tf_frames))
        self._health.count("published")
        self._health.published.tick(self._age(scene))
        self._health.processed.tick(time.monotonic() - scene.received)

        if self._separation.wanted:
            self._publish_separation(scene, config)
        events = self._publish_gestures(scene, placement, header, config)
        if placement:
            self._target.publish(scene, placement, header, events, config.target_lock)
        else:
            self._target.lose(header)
        self._publish_ros4hri(scene, config)
        self._pictures.publish(scene, placement, header)

    def _publish_separation(self, scene: Scene, config: Config) -> None:
        header = Header(stamp=scene.header.stamp, frame_id=config.separation_frame or scene.header.frame_id)
        transform = None
        with self._degrading("separation_frame", "Separation is blind", _TF_REMEDY):
            transform = self._transforms.lookup(config.separation_frame, scene.header)
        if transform is None:
            self._separation.publish_blind(header, self._age(scene))
        else:
            self._separation.publish(scene, transform, header, self._age(scene))

    def _publish_gestures(
        self, scene: Scene, placement: Placement | None, header: Header, config: Config
    ) -> list[GestureEvent]:
        if not (self._gestures.get_subscription_count() or config.target_lock == "raised_hand" or config.ros4hri):
            return []
        events = self._recogniser.update(scene.people, scene.time, config.gesture_hold)
        for event in events:
            self._gestures.publish(gesture_message(event, scene.people, placement, header))
        return events

    def _publish_ros4hri(self, scene: Scene, config: Config) -> None:
        if config.ros4hri:
            with self._degrading("ros4hri", "There is no ROS4HRI output"):
                self._ros4hri = self._ros4hri or Ros4Hri(self._node)
                self._ros4hri.publish(scene, self._recogniser)
        elif self._ros4hri:
            self._ros4hri.close()
            self._ros4hri = None

    def _age(self, scene: Scene) -> float:
        """Seconds since capture; since arrival if the stamp is missing or plainly from another clock."""
        waited = time.monotonic() - scene.received
        age = self._node.get_clock().now().nanoseconds * 1e-9 - seconds(scene.header.stamp)
        return age if seconds(scene.header.stamp) and 0 <= age < waited + 3600 else waited

    @contextmanager
    def _degrading(self, parameter: str, effect: str, remedy: str = "Install it, or turn {} off.") -> Iterator[None]:
        """A feature that fails is reported, and the others go on."""
        try:
            yield
        except PoseRosError as error:
            problem = Problem(Severity.DEGRADED, f"{effect}: {error}", remedy.format(parameter))
            self._health.report(parameter, problem, seconds=1)
        else:
            self._health.report(parameter, None)
