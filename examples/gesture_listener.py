"""Prints each gesture."""

from contextlib import suppress

import rclpy
from pose_ros.msg import Gesture
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

rclpy.init()
node = Node("gesture_listener")
node.create_subscription(Gesture, "human_pose/gestures", lambda g: print(f"Person {g.id}: {g.name}", flush=True), 10)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
