"""Drives towards the target, and stops whenever there is none. It avoids no obstacles.

Run the node with target_lock set to raised_hand or nearest, no target_frame, and a camera that looks forward.
"""

import math
import time

from geometry_msgs.msg import PoseStamped, Twist
from rclpy.duration import Duration
from rclpy.node import Node
from spinning import spin_until_stopped, start_ros

DISTANCE = 1.5  # metres
TOP_SPEED = 0.4  # metres a second
TIMEOUT = 0.3  # seconds


class FollowMe(Node):
    def __init__(self) -> None:
        super().__init__("follow_me")
        self.command, self.seen_at = Twist(), -math.inf
        self.wheels = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_subscription(PoseStamped, "human_pose/target", self.steer, 1)
        self.create_timer(0.05, self.drive)

    def steer(self, target: PoseStamped) -> None:
        position = target.pose.position  # in the optical frame: x right, z forward
        self.command.linear.x = min(max(position.z - DISTANCE, 0.0), TOP_SPEED)
        self.command.angular.z = -math.atan2(position.x, position.z)
        self.seen_at = time.monotonic()

    def drive(self) -> None:
        self.wheels.publish(self.command if time.monotonic() - self.seen_at < TIMEOUT else Twist())

    def halt(self) -> None:
        """Many bases keep to their last command."""
        self.wheels.publish(Twist())
        self.wheels.wait_for_all_acked(Duration(seconds=1))


start_ros()
node = FollowMe()
try:
    spin_until_stopped(node)
finally:
    node.halt()
