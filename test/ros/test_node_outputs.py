import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped
from pose_ros.msg import Gesture, HumanPose, Keypoint, Separation, Status, TargetState
from pose_ros.srv import LockTarget
from robot import raw
from sample import assert_on_sample, joints_of
from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from pose_ros.interaction.gestures import Gesture as CoreGesture
from pose_ros.interaction.posture import Posture
from pose_ros.interaction.separation import SeparationState
from pose_ros.interaction.target import TargetState as CoreTargetState
from pose_ros.media import SAMPLE_PHOTO
from pose_ros.perception.people import Source
from pose_ros.ros.images import decode_image
from pose_ros.runtime.skeleton import COCO

ROOT = Path(__file__).parents[2]
# Replaces what the pose network says with a person who points to the image's right.
POINTING = f"""
import sys; sys.path.insert(0, {str(ROOT / "test")!r})
import numpy, stage
from pose_ros.perception.estimator import PoseEstimator
pose = stage.body(left_elbow=(0.46, -0.5, 0), left_wrist=(0.71, -0.5, 0))
pixels = stage.project(stage.actor(-0.5, pose=pose).joints)
PoseEstimator.estimate = lambda self, image, boxes: numpy.tile(numpy.c_[pixels, [0.9] * 17], (len(boxes), 1, 1))
"""


def test_message_constants_are_the_cores():
    tables = {Source: (Keypoint, "POSITION_"), Posture: (HumanPose, "POSTURE_"), CoreGesture: (Gesture, "")}
    tables |= {SeparationState: (Separation, ""), CoreTargetState: (TargetState, "")}
    for enum, (message, prefix) in tables.items():
        assert [getattr(message, prefix + member.name) for member in enum] == list(enum)
    assert [getattr(HumanPose, name.upper()) for name in COCO.joints] == list(range(17))


def test_a_camera_in_and_a_skeleton_out(robot, frame, photo):
    pictures, jpegs = (
        robot.listen(Image, "human_pose/image"),
        robot.listen(CompressedImage, "human_pose/image/compressed"),
    )
    camera = robot.camera(frame)
    robot.start(backend="auto")
    message = robot.next(robot.poses)
    assert (message.header.frame_id, message.position_frame) == ("camera", "camera")
    assert (message.image_width, message.image_height, len(message.poses)) == (512, 512, 1)
    pose = message.poses[0]
    assert_on_sample(joints_of(pose))
    assert pose.box.left < pose.keypoints[HumanPose.NOSE].x < pose.box.right
    assert pose.keypoints[HumanPose.NOSE].position_source == Keypoint.POSITION_ESTIMATED
    assert pose.keypoints[HumanPose.LEFT_ANKLE].position_source == Keypoint.POSITION_NONE
    assert 0.25 < pose.position.z < 0.6
    assert 0 < (decode_image(robot.next(pictures)) != photo).mean() < 0.05
    assert decode_image(robot.next(jpegs)).shape == photo.shape

    robot.status(Status.SEEING)
    figures = robot.figures()
    assert f"runs on {figures['backend']}: {figures['backend_reason']}" in robot.log
    assert float(figures["latency_p95_ms"]) >= float(figures["latency_median_ms"]) > 0
    assert min(float(figures["input_hz"]), float(figures["output_hz"])) > 0

    camera.running = False
    camera.messages["camera/image_raw"] = raw(np.full((100, 200, 3), 128, np.uint8), "bgr8")
    camera.publish(1000.25)
    empty = robot.next(robot.poses, lambda message: message.image_width == 200)
    assert (empty.header.stamp.sec, empty.header.stamp.nanosec // 10**6, list(empty.poses)) == (1000, 250, [])
    assert robot.stop() == [0]
    robot.status(Status.BLIND, "stopped")


def test_markers_follow_the_people_and_suit_the_shipped_view(robot, photo):
    view = yaml.safe_load((ROOT / "config/pose.rviz").read_text())["Visualization Manager"]
    (shown,) = (item for item in view["Displays"] if item["Enabled"] and item["Class"].endswith("MarkerArray"))
    in_view, markers = (
        robot.listen(MarkerArray, shown["Topic"]["Value"]),
        robot.listen(MarkerArray, "human_pose/markers"),
    )
    small = cv2.resize(photo, (256, 256), interpolation=cv2.INTER_AREA)
    camera = robot.camera(raw(np.hstack([small] * 3), "bgr8"))
    robot.start()
    robot.next(markers, lambda array: len({marker.id for marker in array.markers[1:]}) == 3)
    camera.messages["camera/image_raw"] = raw(np.pad(small, ((0, 0), (0, 512), (0, 0))), "bgr8")
    robot.next(robot.poses, lambda message: len(message.poses) == 1)
    array = robot.next(markers, lambda array: len(array.markers) == 4)
    clear, joints, bones, label = array.markers
    pose = robot.until(lambda: [m for m in robot.poses if m.header == joints.header])[0].poses[0]
    seen = joints_of(pose)[:, 2] >= 0.3
    assert clear.action == Marker.DELETEALL
    assert label.text == str(pose.id)
    assert all(marker.lifetime.nanosec for marker in (joints, bones, label))
    assert list(joints.points) == [joint.position for joint in pose.keypoints if joint.position_source]
    assert len(bones.points) == 2 * sum(seen[a] and seen[b] for a, b in COCO.bones) < 2 * len(COCO.bones)

    upright = robot.next(in_view).markers[1]
    assert upright.header.frame_id == view["Global Options"]["Fixed Frame"]
    nose, shoulder = upright.points[0], upright.points[5]
    assert nose.x > 0.25
    assert nose.z > shoulder.z


def test_nothing_is_drawn_without_a_subscriber(robot, frame):
    robot.camera(frame)
    robot.start(patch="import pose_ros.ros.pictures as p; p.draw_people = p.skeleton_markers = p.view_markers = None")
    assert [robot.person().id for _ in range(3)] == [1] * 3
    assert "failed" not in robot.log
    robot.listen(Image, "human_pose/image")
    robot.status(Status.BLIND, "NoneType")


def test_target_and_separation_until_the_camera_stops(robot, frame):
    targets, states = (
        robot.listen(PoseStamped, "human_pose/target"),
        robot.listen(TargetState, "human_pose/target/state"),
    )
    separations, clouds = (
        robot.listen(Separation, "human_pose/separation"),
        robot.listen(PointCloud2, "human_pose/points"),
    )
    camera = robot.camera(frame)
    robot.start()
    pose = robot.person()
    assert robot.next(states).state == TargetState.NONE
    assert "not in view" in robot.call(LockTarget, "human_pose/target/lock", id=9).message
    assert not targets
    assert robot.call(LockTarget, "human_pose/target/lock").id == pose.id
    assert robot.next(targets).pose.position.z == pytest.approx(pose.position.z, rel=0.25)

    nearest = robot.next(separations, lambda message: message.state == Separation.ESTIMATED)
    points = np.frombuffer(robot.next(clouds).data, "<f4").reshape(-1, 3)
    assert nearest.distance == pytest.approx(np.linalg.norm(points, axis=1).min(), rel=0.2)
    assert min(nearest.stddev, nearest.age) > 0

    camera.messages["camera/image_raw"] = raw(np.zeros((64, 64, 3), np.uint8), "bgr8")
    robot.status(Status.BLIND, "black")
    assert all(message.poses for message in robot.poses), "a lens cap must not pass for an empty room"
    blind = robot.next(separations)
    assert (blind.state, blind.distance, robot.next(states).state) == (Separation.BLIND, 0, TargetState.LOST)
    assert robot.call(Trigger, "human_pose/target/release").success
    robot.next(states, lambda message: message.state == TargetState.NONE)


def test_pointing_is_one_event_with_a_ray_and_reaches_the_example(robot, frame):
    gestures = robot.listen(Gesture, "human_pose/gestures")
    robot.launch(sys.executable, ROOT / "examples/gesture_listener.py")
    robot.start(patch=POINTING)
    robot.until(lambda: robot.node.count_subscribers("human_pose/gestures") == 2)
    robot.camera(frame)
    gesture = robot.next(gestures)
    assert (gesture.id, gesture.gesture, gesture.name) == (1, Gesture.POINTING, "pointing")
    assert gesture.direction.x == pytest.approx(1, abs=0.01)
    robot.until(lambda: "Person 1: pointing" in robot.log)
    robot.spin(1)
    assert len(gestures) == 1


def test_a_video_and_a_photo_as_the_source(robot, photo, tmp_path):
    video = tmp_path / "a clip.avi"
    robot.start(source=video)
    robot.status(Status.BLIND, "a clip.avi does not exist")
    writer = cv2.VideoWriter(str(tmp_path / "part.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (512, 512))
    for _ in range(5):
        writer.write(photo)
    writer.release()
    (tmp_path / "part.avi").rename(video)
    assert_on_sample(joints_of(robot.person()))
    robot.until(lambda: len(robot.poses) > 12)
    assert robot.set("source", "99").successful
    robot.status(Status.BLIND, "cannot open webcam 99")
    assert robot.set("source", str(SAMPLE_PHOTO)).successful
    robot.status(Status.SEEING)
    assert robot.person().id == robot.person().id


def test_the_demo(tmp_path):
    output = subprocess.check_output([sys.executable, ROOT / "examples/demo.py", tmp_path / "demo.png"], text=True)
    assert "/human_pose: 1 in a 512x512 image" in output
    assert cv2.imread(str(tmp_path / "demo.png")).shape == (512, 512, 3)
