"""The nearest limb, and the joints as a point cloud for a collision monitor."""

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from pose_ros.arrays import Array
from pose_ros.interaction.placement import transformed
from pose_ros.interaction.separation import SeparationMeter, SeparationState
from pose_ros.msg import Separation
from pose_ros.ros.geometry import point
from pose_ros.ros.scene import Scene

_FIELDS = [
    PointField(name=axis, offset=4 * index, datatype=PointField.FLOAT32, count=1) for index, axis in enumerate("xyz")
]
_TOO_CLOSE_POINTS = [[x, y, 0.1] for x in (-0.05, 0, 0.05) for y in (-0.05, 0, 0.05)]


class SeparationOutput:
    def __init__(self, node: Node) -> None:
        self._separation = node.create_publisher(Separation, "human_pose/separation", 10)
        self._points = node.create_publisher(PointCloud2, "human_pose/points", 10)
        self.start_over()

    @property
    def wanted(self) -> bool:
        return bool(self._separation.get_subscription_count() or self._points.get_subscription_count())

    def start_over(self) -> None:
        self._meter = SeparationMeter()

    def publish(self, scene: Scene, transform: Array, header: Header, age: float) -> None:
        people = scene.people
        nearest = self._meter.update(people, transformed(people.positions, transform), scene.depth, scene.time)
        self._separation.publish(
            Separation(
                header=header,
                state=int(nearest.state),
                distance=nearest.distance,
                stddev=nearest.stddev,
                closing_speed=nearest.closing_speed,
                age=age,
                id=nearest.person_id,
                joint=nearest.joint,
                point=point(nearest.point),
            )
        )
        # An empty cloud would read as free space. Silence trips the monitor's time-out instead.
        if nearest.state is not SeparationState.BLIND:
            points = people.positions[people.seen]
            if nearest.state is SeparationState.TOO_CLOSE:
                points = np.concatenate([points, _TOO_CLOSE_POINTS])
            self._points.publish(_cloud(points, scene.header))

    def publish_blind(self, header: Header, age: float) -> None:
        self._separation.publish(Separation(header=header, state=Separation.BLIND, age=age))


def _cloud(points: Array, header: Header) -> PointCloud2:
    cloud = PointCloud2(header=header, height=1, width=len(points), fields=_FIELDS, point_step=12, is_dense=True)
    cloud.row_step = cloud.width * cloud.point_step
    cloud.data.frombytes(points.astype("<f4").tobytes())
    return cloud
