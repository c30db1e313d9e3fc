"""Runs the node at 30 Hz with 1% bad frames, while the camera is killed and restarted, with each reliability in turn.

The camera has the shipped DDS profile, held to loopback; the node has its defaults.
Usage: soak.py [MINUTES [RESTARTS]]
"""

import itertools
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import rclpy
from loopback import private_domain
from pose_ros.msg import HumanPoseArray
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image

from pose_ros.media import SAMPLE_PHOTO, read_image
from pose_ros.ros.image_messages import image_message


def be_the_camera(number: int) -> None:
    rclpy.init()
    node, photo = Node("camera"), cv2.resize(read_image(SAMPLE_PHOTO), (480, 480))
    reliability = (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT)[number % 2]
    publisher = node.create_publisher(Image, "camera/image_raw", QoSProfile(depth=5, reliability=reliability))
    frames, name = itertools.count(1), f"{number}@{time.monotonic()}"  # tells the listener when this camera came up

    def publish() -> None:
        index = next(frames)
        shift = round(80 + 80 * np.sin(index / 30))
        message = image_message(np.pad(photo, ((0, 0), (shift, 160 - shift), (0, 0))), Image().header)
        message.header.stamp, message.header.frame_id = node.get_clock().now().to_msg(), name
        if index % 100 == 0:
            message.data = message.data[:1000]
        publisher.publish(message)

    node.create_timer(1 / 30, publish)
    rclpy.spin(node)


def soak(profile: dict[str, str], minutes: float = 30, restarts: float = 50) -> None:
    driver = os.environ | profile
    rclpy.init()
    listener, arrivals = Node("soak"), []

    def on_poses(message: HumanPoseArray) -> None:
        if message.poses:
            arrivals.append((message.header.frame_id, time.monotonic()))

    listener.create_subscription(HumanPoseArray, "human_pose", on_poses, 100)
    node = subprocess.Popen([sys.executable, "-m", "pose_ros", "node", "--ros-args", "-p", "threads:=1"])
    start, delays, memory = time.monotonic(), [], []
    try:
        for number in range(int(restarts) + 1):
            started, camera = (
                time.monotonic(),
                subprocess.Popen([sys.executable, __file__, "--camera", str(number)], env=driver),
            )
            try:
                while time.monotonic() < start + 60 * minutes * (number + 1) / (restarts + 1):
                    rclpy.spin_once(listener, timeout_sec=0.1)
            finally:
                camera.kill()
                camera.wait()
            own = [(when, float(frame.split("@")[1])) for frame, when in arrivals if frame.startswith(f"{number}@")]
            first, came_up = min(own, default=(np.inf, 0))
            delays.append((first - came_up, first - started))
            megabytes = int(Path(f"/proc/{node.pid}/statm").read_text().split()[1]) / 256
            memory.append((time.monotonic() - start, megabytes))
            print(f"run {number}: poses after {delays[-1][0]:.2f} s, {len(own)} in all, {megabytes:.0f} MB", flush=True)
    finally:
        survived = node.poll() is None
        node.send_signal(signal.SIGINT)
    later = [megabytes for seconds, megabytes in memory if seconds >= min(120, memory[-1][0])]
    print(f"survived: {survived}; exit code: {node.wait()}")
    print(f"memory: {later[0]:.0f} MB after minute 2, then at most {max(later):.0f} MB")
    for since, seconds in zip(("publisher appears", "process starts"), np.transpose(delays[1:]), strict=True):
        print(f"poses after the camera's {since}: median {np.median(seconds):.2f} s, at most {seconds.max():.2f} s")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--camera"]:
        be_the_camera(int(sys.argv[2]))
    else:
        with private_domain(101) as variables:
            soak(variables, *map(float, sys.argv[1:]))
