"""tf: where the camera was, and a frame per person. tf2_ros is imported only when one of them is asked for."""

from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.perception.pipeline import MOST_PEOPLE
from pose_ros.ros.geometry import vector
from pose_ros.ros.optional import require

_PATIENCE = Duration(seconds=0.06)


class Transforms:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._buffer: Any = None
        self._listener: Any = None
        self._broadcaster: Any = None
        self._slots = Slots(MOST_PEOPLE)
        self._prefix = f"{node.get_namespace()}/person_".lstrip("/")

    def lookup(self, frame: str, header: Header) -> Array:
        """The 4x4 matrix from the image's frame to `frame`, at the image's stamp."""
        source = header.frame_id.removeprefix("/")
        if frame in ("", source):
            return np.eye(4)
        tf2_ros = require("tf2_ros", "tf2-ros-py")
        if self._buffer is None:
            self._buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self._buffer, self._node)
        try:
            self._buffer.lookup_transform(frame, source, Time())  # fails at once if there is nothing to wait for
            found = self._buffer.lookup_transform(frame, source, Time.from_msg(header.stamp), _PATIENCE).transform
        except (tf2_ros.TransformException, ValueError) as error:
            raise PoseRosError(f"there is no transform from '{source}' to '{frame}': {error}") from error
        x, y, z, w = found.rotation.x, found.rotation.y, found.rotation.z, found.rotation.w
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix = np.eye(4)
        matrix[:3, :3] += 2 * (w * cross + cross @ cross)
        matrix[:3, 3] = found.translation.x, found.translation.y, found.translation.z
        return matrix

    def forget(self) -> None:
        """After time has gone back, tf would ignore all that it is sent."""
        if self._buffer is not None:
            self._buffer.clear()

    def broadcast(self, ids: list[int], positions: Array, header: Header) -> list[str]:
        """Sends a frame per person, and returns their names."""
        self._broadcaster = self._broadcaster or require("tf2_ros", "tf2-ros-py").TransformBroadcaster(self._node)
        names = [f"{self._prefix}{slot}" for slot in self._slots.assign(ids)]
        messages = [TransformStamped(header=header, child_frame_id=name) for name in names]
        for message, position in zip(messages, positions.tolist(), strict=True):
            message.transform.translation = vector(position)
        if messages:
            self._broadcaster.sendTransform(messages)
        return names


class Slots:
    """A bounded set of numbers for unbounded ids, because tf listeners never forget a frame."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._slots: dict[int, int] = {}  # the longest unseen first

    def assign(self, ids: list[int]) -> list[int]:
        for person_id in ids:
            if person_id in self._slots:
                self._slots[person_id] = self._slots.pop(person_id)
        for person_id in ids:
            if person_id not in self._slots:
                full = len(self._slots) == self._count
                self._slots[person_id] = self._slots.pop(next(iter(self._slots))) if full else len(self._slots) + 1
        return [self._slots[person_id] for person_id in ids]
