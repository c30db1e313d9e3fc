"""Pairs each /human_pose message with the image that it came from. Remap `image` to your camera."""

from cv_bridge import CvBridge
from message_filters import Subscriber, TimeSynchronizer
from pose_ros.msg import HumanPoseArray
from rclpy.node import Node
from sensor_msgs.msg import Image
from spinning import spin_until_stopped, start_ros


def on_pair(image: Image, people: HumanPoseArray) -> None:
    pixels = CvBridge().imgmsg_to_cv2(image, "bgr8")
    for pose in people.poses:
        cut_out = pixels[int(pose.box.top) : int(pose.box.bottom), int(pose.box.left) : int(pose.box.right)]
        print(f"Person {pose.id} fills {cut_out.size / pixels.size:.0%} of the image", flush=True)


start_ros()
node = Node("pair_with_images")
# Poses carry their image's header, so the stamps match exactly.
pairs = TimeSynchronizer([Subscriber(node, Image, "image"), Subscriber(node, HumanPoseArray, "human_pose")], 30)
pairs.registerCallback(on_pair)
spin_until_stopped(node)
