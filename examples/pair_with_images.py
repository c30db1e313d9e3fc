"""Pairs each /human_pose message with the image that it came from. Remap `image` to your camera."""

from contextlib import suppress

import rclpy
from cv_bridge import CvBridge
from message_filters import Subscriber, TimeSynchronizer
from pose_ros.msg import HumanPoseArray
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Image


def on_pair(image: Image, people: HumanPoseArray) -> None:
    pixels = CvBridge().imgmsg_to_cv2(image, "bgr8")
    for pose in people.poses:
        cut_out = pixels[int(pose.box.top) : int(pose.box.bottom), int(pose.box.left) : int(pose.box.right)]
        print(f"Person {pose.id} fills {cut_out.size / pixels.size:.0%} of the image", flush=True)


rclpy.init()
node = Node("pair_with_images")
# Poses carry their image's header, so the stamps match exactly.
pairs = TimeSynchronizer([Subscriber(node, Image, "image"), Subscriber(node, HumanPoseArray, "human_pose")], 30)
pairs.registerCallback(on_pair)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
