"""Prints each gesture."""

from pose_ros.msg import Gesture
from rclpy.node import Node
from spinning import spin_until_stopped, start_ros

start_ros()
node = Node("gesture_listener")
node.create_subscription(Gesture, "human_pose/gestures", lambda g: print(f"Person {g.id}: {g.name}", flush=True), 10)
spin_until_stopped(node)
