import sys
import time

import cv2
import numpy as np
from encodings_of import colour_messages, compressed, grey_messages, padded
from pose_ros.msg import HumanPoseArray, Status
from rclpy.serialization import serialize_message
from robot import camera_info, raw
from sample import assert_on_sample, joints_of

TOPIC = "camera/image_raw"


def small(photo):
    """Small enough to survive best effort under DDS's defaults."""
    return raw(cv2.resize(photo, (128, 128), interpolation=cv2.INTER_AREA), "bgr8")


def result_of(robot, camera, message):
    """Sends one frame, stamped before all earlier ones so that nothing is carried over."""
    camera.messages = {next(iter(camera.messages)): message}
    seconds = 10**6 - 2 * camera.sent
    camera.publish(seconds)
    return robot.next(robot.poses, lambda result: result.header.stamp.sec == seconds)


def test_a_late_camera_that_restarts_with_the_other_reliability(robot, photo):
    robot.start()
    robot.status(Status.BLIND, "No colour camera")
    for reliable in (True, False, True):
        camera = robot.camera(small(photo), reliable)
        assert robot.person().score > 0.5
        robot.status(Status.SEEING)
        (ours,) = robot.node.get_subscriptions_info_by_topic(f"/{TOPIC}")
        assert ours.qos_profile.reliability == camera.publishers[TOPIC].qos_profile.reliability
        camera.close()
        robot.status(Status.BLIND, TOPIC)
    assert all(message.poses for message in robot.poses)


def test_a_dead_best_effort_driver_does_not_set_the_terms_for_its_successor(robot, photo):
    ghost = robot.camera(small(photo), reliable=False)
    robot.start()
    robot.person()
    ghost.running = False
    robot.camera(small(photo), reliable=True)

    def reliabilities():
        return [end.qos_profile.reliability.name for end in robot.node.get_subscriptions_info_by_topic(f"/{TOPIC}")]

    robot.until(lambda: reliabilities() == ["RELIABLE"])
    assert robot.person().score > 0.5


def test_a_best_effort_camera_that_was_there_first(robot, photo):
    camera = robot.camera(small(photo), reliable=False)
    robot.start()
    assert robot.person().id == 1
    camera.running = False
    assert "fastdds_large_images.xml" in robot.status(Status.BLIND, "No frames").remedy


def test_a_reliable_720p_camera_loses_no_frames(robot, photo):
    camera = robot.camera(raw(cv2.resize(photo, (1280, 720)), "bgr8"), rate=30)
    camera.running = False
    robot.start()
    robot.until(camera.publishers[TOPIC].get_subscription_count)
    robot.spin(0.3)
    for _ in range(30):  # in bursts as long as the node's queue, so that a slow machine loses none either
        for _ in range(3):
            camera.publish(time.time())
        robot.next(robot.poses, lambda message: message.header == camera.messages[TOPIC].header)
    robot.status(Status.BLIND, "No frames")
    assert int(robot.figures()["frames_received"]) == camera.sent


def test_a_wrong_topic_is_named_beside_the_right_ones(robot, frame):
    robot.camera(frame)
    robot.start("-r", "__ns:=/arm", image_topic="cam/image")
    robot.until(lambda: "Nothing publishes images on /arm/cam/image" in robot.log)
    robot.until(lambda: "Image topics: /camera/image_raw" in robot.log)


def test_two_cameras_are_listed_and_one_never_stands_in_for_the_other(robot, photo):
    front = robot.camera({"front/image_raw": small(photo)})
    rear = robot.camera({"rear/image_raw": small(photo)})
    robot.start()
    robot.status(Status.BLIND, "several cameras: /front/image_raw, /rear/image_raw")
    assert not robot.poses
    rear.close()
    robot.person()
    robot.camera({"rear/image_raw": small(photo)})
    robot.spin(1.5)
    front.close()
    robot.status(Status.BLIND, "/front/image_raw")
    robot.spin(1)
    assert robot.statuses[-1].state == Status.BLIND
    assert robot.set("image_topic", "/rear/image_raw").successful
    robot.person()


def test_two_cameras_under_two_namespaces(robot, photo):
    results = {name: robot.listen(HumanPoseArray, f"{name}/human_pose") for name in ("front", "rear")}
    for name in results:
        robot.camera({f"{name}/camera/image_raw": raw(photo, "bgr8", frame=name)})
        robot.start("-r", f"__ns:=/{name}")
    assert [robot.next(received).header.frame_id for received in results.values()] == ["front", "rear"]


def test_lost_images_are_put_down_to_the_transport(robot, photo):
    robot.camera(small(photo), rate=4)
    robot.camera({"camera/camera_info": camera_info(128, 128)}, rate=30)
    robot.start()
    assert "fastdds_large_images.xml" in robot.status(Status.SEEING, "Transport loss").remedy


def test_every_encoding_a_new_size_and_a_turned_camera(robot, frame, photo):
    camera = robot.camera(frame)
    robot.start(model="uvit-n", detector="detector")  # INT8's rounding moves joints more than an encoding does
    robot.person()
    camera.running = False
    expected = joints_of(result_of(robot, camera, frame).poses[0])
    sure = expected[:, 2] > 0.7
    for message in [padded(frame), *colour_messages(photo)]:
        joints = joints_of(result_of(robot, camera, message).poses[0])
        assert_on_sample(joints)
        if not message.encoding.startswith("bayer"):  # a mosaic has lost two thirds of the picture
            # Either of a newcomer's two crops may win, and on this photo they differ by 1.7 pixels.
            assert np.median(np.abs(joints - expected)[sure, :2]) < 2.5, message.encoding
    for message in grey_messages(photo):
        assert_on_sample(joints_of(result_of(robot, camera, message).poses[0]))
    larger = raw(cv2.resize(photo, None, fx=2, fy=2), "bgr8")
    assert_on_sample(joints_of(result_of(robot, camera, larger).poses[0]), scale=2)
    assert robot.set("rotation", 180).successful
    upside_down = joints_of(result_of(robot, camera, raw(photo[::-1, ::-1], "bgr8")).poses[0])
    np.testing.assert_allclose(511 - upside_down[:, :2], expected[:, :2], atol=0.01)


def test_only_a_jpeg_topic_with_one_corrupt_frame(robot, photo):
    jpeg, topic = cv2.imencode(".jpg", photo)[1], f"{TOPIC}/compressed"
    camera = robot.camera({topic: compressed(jpeg)})
    robot.start()
    assert_on_sample(joints_of(robot.person()))
    camera.running = False
    result_of(robot, camera, compressed(jpeg))
    camera.messages = {topic: compressed(jpeg[: len(jpeg) // 2])}
    camera.publish(time.time())
    robot.until(lambda: robot.figures()["frames_undecodable"] == "1")
    camera.messages, camera.running = {topic: compressed(jpeg)}, True
    robot.person()
    assert all(message.poses for message in robot.poses)


def test_malformed_frames_blind_the_node_but_never_stop_it(robot, frame):
    camera = robot.camera(frame)
    robot.start()
    robot.person()
    camera.messages = {TOPIC: raw(np.zeros((4, 4), np.uint8), "h264")}
    assert "output format" in robot.status(Status.BLIND, "'h264'").remedy
    camera.running, random = False, np.random.default_rng(0)
    encodings = ["bgr8", "mono16", "nv12", "nv24", "yuyv", "bayer_rggb8", "32FC1", "64FC4", ""]
    for _ in range(150):
        width, height, step = random.choice([0, 1, 2, 3, 8, 64, 2**32 - 1], 3).tolist()
        noise = random.integers(0, 256, (1, random.integers(2000)), np.uint8)
        message = raw(noise, str(random.choice(encodings)), width=width, height=height, step=step)
        message.header.stamp.sec, message.header.stamp.nanosec = random.integers((-(2**31), 0), (2**31, 2**32)).tolist()
        camera.publishers[TOPIC].publish(message)
        robot.spin(0.01)
    camera.publishers[TOPIC].publish(serialize_message(frame).replace(b"bgr8", b"\xff\xfe\xfd\xfc", 1))
    camera.messages, camera.running = {TOPIC: frame}, True
    robot.person()
    robot.status(Status.SEEING)
    assert "pipeline failed" not in robot.log


def test_the_doctor_names_each_problem_with_its_fix(robot, frame, tmp_path, monkeypatch):
    (tmp_path / "nvpmodel").write_text("#!/bin/sh\necho 'NV Power Mode: 15W'\n")
    (tmp_path / "nvpmodel").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    depth = raw(np.full((512, 512), 2000, np.uint16), "16UC1", frame="depth_camera")
    robot.camera({TOPIC: frame, "camera/depth/image_raw": depth})
    doctor = robot.launch(sys.executable, "-m", "pose_ros", "doctor")
    robot.until(lambda: doctor.poll() is not None)
    assert doctor.returncode == 1
    expected = [
        "[ ok] ROS",
        "back end",
        "[FIX] power mode: 15W",
        "nvpmodel -m",
        "512x512",
        "reliable",
        "not calibrated",
    ]
    for text in (*expected, "frame 'depth_camera'", "depth alignment"):
        assert text in robot.log
