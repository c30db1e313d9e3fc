"""Subscriptions that suit whatever is publishing."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}


def published_topics(node: Node, types: dict[str, type]) -> list[str]:
    """Topics of these types on which some other node publishes."""
    me = (node.get_name(), node.get_namespace())
    return [
        topic
        for topic, names in sorted(node.get_topic_names_and_types())
        if types.keys() & names
        and any((end.node_name, end.node_namespace) != me for end in node.get_publishers_info_by_topic(topic))
    ]


class FollowingSubscription:
    """Takes its type and QoS from the newest publisher, and again whenever that changes.

    Best effort would connect to anything, but loses most large images where reliable loses none.
    """

    def __init__(self, node: Node, types: dict[str, type], callback: Callable[[Any], None], depth: int) -> None:
        self.topic: str | None = None
        self.has_publisher = False
        self.reliable = False
        self._node, self._types, self._callback, self._depth = node, types, callback, depth
        self._subscription: Any = None
        self._terms: tuple[object, ...] = ()
        self._looks = 0
        self._first_seen: dict[bytes, int] = {}

    def follow(self, topic: str | None) -> None:
        if topic != self.topic:
            self.close()
            self.topic = topic
        ends = self._node.get_publishers_info_by_topic(topic) if topic else []
        ends = [end for end in ends if end.topic_type in self._types]
        self.has_publisher = bool(ends)
        if not ends:
            return
        # A driver that was killed stays on the graph for 20 s, and must not set the terms for its successor.
        self._looks += 1
        names = [bytes(end.endpoint_gid) for end in ends]
        self._first_seen = {name: self._first_seen.get(name, self._looks) for name in names}
        latest = max(self._first_seen.values())
        ends = [end for end, name in zip(ends, names, strict=True) if self._first_seen[name] == latest]
        self.reliable = all(end.qos_profile.reliability == ReliabilityPolicy.RELIABLE for end in ends)
        latched = all(end.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for end in ends)
        terms = (min(end.topic_type for end in ends), self.reliable, latched)
        if terms != self._terms:
            self.close()
            qos = QoSProfile(
                depth=self._depth,
                reliability=ReliabilityPolicy.RELIABLE if self.reliable else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
            )
            self._subscription = self._node.create_subscription(self._types[terms[0]], topic, self._callback, qos)
            self._terms = terms

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription, self._terms = None, ()
