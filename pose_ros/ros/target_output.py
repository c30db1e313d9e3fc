"""The target's topics and services."""

import threading

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from pose_ros.errors import PoseRosError
from pose_ros.interaction.gestures import GestureEvent
from pose_ros.interaction.placement import Placement
from pose_ros.interaction.target import Target
from pose_ros.msg import TargetState
from pose_ros.perception.people import People
from pose_ros.ros.geometry import point
from pose_ros.ros.reporter import LATCHED
from pose_ros.ros.scene import Scene
from pose_ros.srv import LockTarget


class TargetOutput:
    def __init__(self, node: Node) -> None:
        self._target = Target()
        self._people: People | None = None
        self._lock = threading.Lock()  # services run on another thread than frames
        self._pose = node.create_publisher(PoseStamped, "human_pose/target", 10)
        self._state = node.create_publisher(TargetState, "human_pose/target/state", LATCHED)
        node.create_service(LockTarget, "human_pose/target/lock", self._on_lock)
        node.create_service(Trigger, "human_pose/target/release", self._on_release)

    def publish(
        self, scene: Scene, placement: Placement, header: Header, events: list[GestureEvent], mode: str
    ) -> None:
        with self._lock:
            self._people = scene.people
            row = self._target.update(scene.people, events, scene.time, mode)
            if row is not None:
                message = PoseStamped(header=header)
                message.pose.position = point(placement.hips[row].tolist())
                self._pose.publish(message)
            self._publish_state(header)

    def lose(self, header: Header) -> None:
        with self._lock:
            self._people = None
            self._target.lose()
            self._publish_state(header)

    def release(self) -> None:
        with self._lock:
            self._target.release()

    def _publish_state(self, header: Header) -> None:
        self._state.publish(TargetState(header=header, state=int(self._target.state), id=self._target.id))

    def _on_lock(self, request: LockTarget.Request, response: LockTarget.Response) -> LockTarget.Response:
        with self._lock:
            try:
                self._target.lock(self._people, request.id)
                response.success = True
            except PoseRosError as error:
                response.message = str(error)
            response.id = self._target.id
        return response

    def _on_release(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.release()
        response.success = True
        return response
