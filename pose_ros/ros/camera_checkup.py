"""The doctor's look at each camera, with the node's own code."""

import time
from dataclasses import replace

import rclpy
from rclpy.node import Node

from pose_ros.checkup import Finding
from pose_ros.errors import PoseRosError
from pose_ros.ros import discovery
from pose_ros.ros.camera_feed import CameraFeed
from pose_ros.ros.config import Config
from pose_ros.ros.graph import IMAGE_TYPES, published_topics
from pose_ros.ros.health import Health
from pose_ros.ros.images import decode_image
from pose_ros.ros.mailbox import Mailbox
from pose_ros.ros.process import ros_context

_DISCOVERY_SECONDS = 5.0


def check_cameras(seconds: float, ros_args: list[str]) -> list[Finding]:
    with ros_context(ros_args):
        node = Node("pose_ros_doctor")
        deadline = time.monotonic() + _DISCOVERY_SECONDS
        while not published_topics(node, IMAGE_TYPES) and time.monotonic() < deadline:
            time.sleep(0.1)
        time.sleep(1)  # for any others
        topics = sorted(discovery.cameras(published_topics(node, IMAGE_TYPES), node.get_namespace()).values())
        findings = [finding for topic in topics for finding in _check_camera(node, topic, seconds)]
        node.destroy_node()
    if not topics:
        fix = "Start the camera's driver with the same ROS_DOMAIN_ID, or use a webcam directly with source:=0."
        return [Finding("cameras", "none is publishing", fix)]
    fix = "Tell the node which to use, with image_topic:=..." if len(topics) > 1 else ""
    return [Finding("cameras", ", ".join(topics), fix), *findings]


def _check_camera(node: Node, topic: str, seconds: float) -> list[Finding]:
    config, health = replace(Config(), image_topic=topic), Health()
    mailbox = Mailbox(health, every_frame=False)
    feed = CameraFeed(node, config, mailbox, health)
    size, camera, depth, fault, held = None, None, None, "", None
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        feed.poll(config)
        rclpy.spin_once(node, timeout_sec=0.05)
        if not len(mailbox):
            continue
        # One frame behind, so that its depth has had time to arrive.
        arrival, held = held, mailbox.take(0)
        try:
            if arrival:
                size = decode_image(arrival.message).shape[:2]
                camera = feed.sensors.camera(size)
                depth = feed.sensors.depth(arrival.message.header, size, arrival.received, config.depth_tolerance)
        except PoseRosError as error:
            fault = str(error)
    feed.close()

    problems = health.problems()
    findings = [Finding(topic, problem.cause, problem.remedy or "Listen for longer.") for problem in problems.values()]
    if fault:
        findings.append(Finding(topic, fault, "Choose another output format in the driver."))
    if size:
        qos = "reliable" if feed.reliable else "best effort"
        findings.append(Finding(topic, f"{size[1]}x{size[0]} at {health.received.hertz:.0f} Hz, {qos}"))
        if camera:
            findings.append(Finding(topic, f"calibrated, with a focal length of {camera.fx:.0f} pixels"))
        elif "camera_info" not in problems:
            fix = "Calibrate it with the camera_calibration package, and have the driver publish camera_info."
            findings.append(Finding(topic, "not calibrated, so positions rest on a guessed field of view", fix))
        if "depth" not in problems:
            aligned = depth or feed.sensors.depth_topic
            text = f"aligned depth on {feed.sensors.depth_topic}" if aligned else "no depth, so range is estimated"
            findings.append(Finding(topic, text))
    return findings
