"""tf, ROS4HRI and the examples that need more than rclpy. Each runs where its package is installed."""

import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped, Twist
from pose_ros.msg import Keypoint, Status
from robot import PATIENCE, raw
from sample import joints_of
from stage import Stage, actor

from pose_ros.ros.ros4hri import rep155_skeleton
from pose_ros.ros.transforms import Slots

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_missing_package_is_named_and_2d_goes_on(robot, frame):
    robot.camera(frame)
    robot.start(target_frame="map", patch="import sys; sys.modules.update(tf2_ros=None, hri_msgs=None)")
    robot.status(Status.DEGRADED, "tf2_ros is not installed")
    pose = robot.person()
    assert {pose.position_source, *(joint.position_source for joint in pose.keypoints)} == {Keypoint.POSITION_NONE}
    assert robot.set("target_frame", "camera").successful
    robot.status(Status.SEEING)
    assert robot.set("ros4hri", True).successful
    robot.status(Status.DEGRADED, "hri_msgs is not installed")
    assert robot.person().position.z > 0


def test_a_thousand_passers_by_share_a_bounded_set_of_frames():
    slots, used = Slots(10), set()
    for passer_by in range(2, 1002):
        resident, visitor = slots.assign([1, passer_by])
        assert resident == 1 != visitor
        used.add(visitor)
    assert used == set(range(2, 11))


def test_rep155s_joint_order():
    people = Stage().show([actor()])
    skeleton, joints = rep155_skeleton(people, 0), people.keypoints[0] / (640, 480, 1)
    np.testing.assert_allclose(
        np.delete(skeleton, 1, 0), joints[[0, 6, 8, 10, 5, 7, 9, 12, 14, 16, 11, 13, 15, 1, 2, 3, 4]]
    )
    np.testing.assert_allclose(skeleton[1], joints[5:7].mean(0))


def test_positions_are_in_the_target_frame_at_the_images_stamp(robot, frame):
    tf2_ros = pytest.importorskip("tf2_ros")
    camera = robot.camera(frame)
    robot.start(target_frame="odom", publish_tf=True)
    robot.status(Status.DEGRADED, "no transform from 'camera' to 'odom'")
    broadcaster, buffer = tf2_ros.TransformBroadcaster(robot.node), tf2_ros.Buffer()
    listener = tf2_ros.TransformListener(buffer, robot.node)
    start = robot.node.get_clock().now().seconds_nanoseconds()[0]

    def drive():
        """Forward at 1 m/s, with the optical axis along x."""
        message = TransformStamped(child_frame_id="camera")
        message.header.frame_id, message.header.stamp = "odom", robot.node.get_clock().now().to_msg()
        message.transform.translation.x = message.header.stamp.sec - start + message.header.stamp.nanosec / 1e9
        turn = message.transform.rotation
        turn.x, turn.y, turn.z, turn.w = -0.5, 0.5, -0.5, 0.5
        broadcaster.sendTransform(message)

    robot.node.create_timer(0.02, drive)
    camera.offsets["camera/image_raw"] = -0.5
    robot.status(Status.SEEING)
    robot.spin(1.5)
    message = robot.next(robot.poses)
    pose, travelled = message.poses[0], message.header.stamp.sec - start + message.header.stamp.nanosec / 1e9
    assert (message.header.frame_id, message.position_frame, pose.tf_frame) == ("camera", "odom", "person_1")
    assert pose.velocity.x == pytest.approx(1, abs=0.1)  # she stays in front of a moving camera
    assert pose.keypoints[0].position.z > pose.position.z
    robot.until(lambda: buffer.can_transform("odom", "person_1", message.header.stamp))
    assert buffer.lookup_transform("odom", "person_1", message.header.stamp).transform.translation.x == pose.position.x
    assert robot.set("target_frame", "").successful
    ahead = robot.next(robot.poses, lambda message: message.position_frame == "camera").poses[0].position.z
    assert pose.position.x - travelled == pytest.approx(ahead, abs=0.1)
    listener.unregister()


def test_ros4hri_bodies_come_and_go(robot, frame):
    hri = pytest.importorskip("hri_msgs.msg")
    tracked = robot.listen(hri.IdsList, "/humans/bodies/tracked")
    camera = robot.camera(frame)
    robot.start(ros4hri=True)
    assert robot.next(tracked).ids == ["b1"]
    topics = {"skeleton2d": hri.Skeleton2D, "roi": hri.NormalizedRegionOfInterest2D, "cropped": type(frame)}
    topics |= {"posture": hri.BodyPosture, "gesture": hri.Gesture}
    body = {topic: robot.next(robot.listen(kind, f"/humans/bodies/b1/{topic}")) for topic, kind in topics.items()}
    eye = body["skeleton2d"].skeleton[hri.Skeleton2D.LEFT_EYE]
    assert (eye.x, eye.y) == pytest.approx(joints_of(robot.person())[1, :2] / 512, abs=0.02)
    assert body["cropped"].width == pytest.approx(512 * (body["roi"].xmax - body["roi"].xmin), abs=30)
    camera.messages["camera/image_raw"].data = bytes([128]) * len(frame.data)
    robot.next(tracked, lambda message: not message.ids)
    robot.until(lambda: not robot.node.count_publishers("/humans/bodies/b1/roi"))


def test_the_follow_me_example_stops_without_a_target_and_when_it_is_ended(robot, photo):
    commands = robot.listen(Twist, "cmd_vel")
    camera = robot.camera(raw(np.pad(photo, ((0, 0), (0, 200), (0, 0))), "bgr8"))
    robot.start(target_lock="nearest")
    example = robot.launch(sys.executable, EXAMPLES / "follow_me.py")
    assert robot.next(commands, lambda command: command != Twist()).angular.z > 0  # she is left of the centre
    camera.running = False
    robot.next(commands, lambda command: command == Twist())
    camera.running = True
    robot.next(commands, lambda command: command != Twist())
    example.send_signal(signal.SIGINT)
    assert example.wait(PATIENCE) == 0
    robot.until(lambda: commands[-1] == Twist())


def test_the_pairing_example(robot, frame):
    pytest.importorskip("message_filters")
    pytest.importorskip("cv_bridge")
    robot.camera(frame)
    robot.start()
    robot.launch(sys.executable, EXAMPLES / "pair_with_images.py", "--ros-args", "-r", "image:=camera/image_raw")
    assert robot.until(lambda: "Person 1 fills" in robot.log)
