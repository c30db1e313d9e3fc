"""The node with a 30 Hz 720p camera that shows four people: rate, latency, what ROS adds, start-up and memory.

Usage: node_cost.py DATA [--no-profile], where DATA holds val.json and val. The camera has the shipped DDS profile.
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
from crowds import crowd
from diagnostic_msgs.msg import DiagnosticArray
from loopback import private_domain
from pose_ros.msg import HumanPoseArray
from rclpy.node import Node
from sensor_msgs.msg import Image

from pose_ros import Pipeline
from pose_ros.ros.image_messages import image_message
from pose_ros.training.formats import read_annotations

SECONDS = 15


def main(folder: Path, profile: dict[str, str]) -> None:
    defaults = dict(os.environ)
    os.environ.update(profile)
    cv2.setNumThreads(1)
    frames = crowd(read_annotations(folder / "val.json", folder / "val"), 4, (720, 1280), 50)
    pipeline, alone = Pipeline(), []
    for index, frame in zip(range(150), itertools.cycle(frames)):
        time.sleep(0.025)  # caches cool between a camera's frames
        start = time.perf_counter()
        pipeline(frame.image, index / 30)
        alone.append(1000 * (time.perf_counter() - start))

    rclpy.init()
    robot, results, reports = Node("robot"), [], []
    publisher = robot.create_publisher(Image, "camera/image_raw", 5)
    messages = itertools.cycle([image_message(frame.image, Image().header) for frame in frames])

    def publish() -> None:
        message = next(messages)
        message.header.stamp = robot.get_clock().now().to_msg()
        publisher.publish(message)

    robot.create_timer(1 / 30, publish)
    robot.create_subscription(HumanPoseArray, "human_pose", lambda m: results.append((time.time(), len(m.poses))), 9)
    robot.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 9)
    started, node = time.time(), subprocess.Popen([sys.executable, "-m", "pose_ros", "node"], env=defaults)
    try:
        while time.time() < started + SECONDS:
            rclpy.spin_once(robot, timeout_sec=0.1)
        megabytes = int(Path(f"/proc/{node.pid}/statm").read_text().split()[1]) / 256
    finally:
        node.send_signal(signal.SIGINT)
        node.wait()

    figures = [{entry.key: entry.value for entry in report.status[0].values} for report in reports[-8:]]
    print(f"first message after {results[0][0] - started:.2f} s, {results[-1][1]} people, {megabytes:.0f} MB")
    print(f"the pipeline alone: median {np.median(alone):.1f} ms")
    for key in ("output_hz", "frames_dropped", "processing_median_ms", "latency_median_ms", "latency_p95_ms"):
        print(f"{key}: {np.median([float(each[key]) for each in figures]):.1f}")


if __name__ == "__main__":
    with private_domain(100) as variables:
        main(Path(sys.argv[1]), {} if "--no-profile" in sys.argv else variables)
