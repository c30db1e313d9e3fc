"""Plays the sample photo through the real node, prints what /human_pose delivers, and saves the annotated picture."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import rclpy
from pose_ros.msg import HumanPoseArray
from rclpy.node import Node
from sensor_msgs.msg import Image

from pose_ros.media import SAMPLE_PHOTO, read_image
from pose_ros.perception.people import SEEN
from pose_ros.rendering import write_image
from pose_ros.ros.image_messages import image_message
from pose_ros.ros.images import decode_image
from pose_ros.runtime.skeleton import COCO


def play(pose_node: subprocess.Popen) -> tuple[HumanPoseArray, Image]:
    """Acts as a camera until ten results have come back."""
    node, photo = Node("demo_camera"), read_image(SAMPLE_PHOTO)
    camera = node.create_publisher(Image, "camera/image_raw", 1)
    results: list[HumanPoseArray] = []
    pictures: list[Image] = []
    node.create_subscription(HumanPoseArray, "human_pose", results.append, 10)
    node.create_subscription(Image, "human_pose/image", pictures.append, 1)
    message = image_message(photo, Image().header)
    message.header.frame_id = "camera_optical_frame"

    def publish() -> None:
        message.header.stamp = node.get_clock().now().to_msg()
        camera.publish(message)

    node.create_timer(0.1, publish)
    deadline = time.monotonic() + 900  # a first TensorRT build takes minutes
    while len(results) < 10 or not pictures:
        if time.monotonic() > deadline or pose_node.poll() is not None:
            sys.exit("The node gave no results; its log is above.")
        rclpy.spin_once(node, timeout_sec=0.1)
    return results[-1], pictures[-1]


# Keeps the demo on this machine, and away from any robot's topics.
os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(1 + os.getpid() % 100))
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"
pose_node = subprocess.Popen([sys.executable, "-m", "pose_ros", "node"])
try:
    rclpy.init()
    result, picture = play(pose_node)
finally:
    pose_node.send_signal(signal.SIGINT)
    pose_node.wait()

print(f"/human_pose: {len(result.poses)} in a {result.image_width}x{result.image_height} image")
for pose in result.poses:
    print(f"person {pose.id}, score {pose.score:.2f}, about {pose.position.z:.1f} m away")
    for name, joint in zip(COCO.joints, pose.keypoints, strict=True):
        place = f"({joint.x:3.0f}, {joint.y:3.0f})" if joint.score >= SEEN else "not seen"
        print(f"  {name:<15} {place:<11} score {joint.score:.2f}")
output = Path(sys.argv[1] if len(sys.argv) > 1 else "demo.png")
write_image(output, decode_image(picture))
print(f"Saved {output}")
sys.exit(0 if result.poses else "Nobody was found.")
