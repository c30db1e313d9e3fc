import time

import numpy as np
import pytest
from pose_ros.msg import HumanPose, Keypoint, Status
from robot import camera_info, raw

IMAGE, DEPTH = "camera/color/image_raw", "camera/aligned_depth_to_color/image_raw"
FOCAL = 2200.0  # at which the sample looks about 2 m away


def wall(millimetres, **fields):
    return raw(np.full((128, 128), millimetres, np.uint16), "16UC1", **fields)


def nose(robot, source):
    def matches(message):
        return message.poses and message.poses[0].keypoints[HumanPose.NOSE].position_source == source

    return robot.next(robot.poses, matches).poses[0].keypoints[HumanPose.NOSE]


@pytest.fixture
def camera(robot, frame):
    camera = robot.camera({DEPTH: wall(2000), "camera/color/camera_info": camera_info(focal=FOCAL), IMAGE: frame})
    robot.start()
    nose(robot, Keypoint.POSITION_DEPTH)
    return camera


def test_depth_is_found_and_each_fault_is_explained_while_2d_goes_on(robot, camera):
    def assert_measured():
        robot.status(Status.SEEING)
        joint = nose(robot, Keypoint.POSITION_DEPTH)
        assert (joint.position.x, joint.position.z) == pytest.approx(((joint.x - 255.5) * 2 / FOCAL, 2), abs=1e-3)

    def assert_estimated(cause):
        robot.status(Status.DEGRADED, cause)
        robot.until(lambda: cause in robot.figures().get("depth", ""))
        assert Keypoint.POSITION_DEPTH not in {joint.position_source for joint in robot.person().keypoints}

    assert_measured()
    del camera.messages[DEPTH]
    assert_estimated("is not arriving")
    camera.messages[DEPTH] = raw(np.full((512, 512), 2, np.float32), "32FC1")
    assert_measured()
    for offset in (2, -2):
        camera.offsets[DEPTH] = offset
        assert_estimated(f"stamped {offset:+.1f}")
    camera.offsets[DEPTH] = 0
    assert_measured()
    camera.messages[DEPTH] = wall(2000, frame="depth_optical")
    assert_estimated("in the frame 'depth_optical'")


def test_depth_comes_from_the_images_own_instant(robot, camera, frame):
    camera.running, start = False, int(time.time()) + 1
    for index, millimetres in enumerate((1800, 1900, 2000, 2100)):
        camera.messages = {DEPTH: wall(millimetres)}
        camera.publish(start + index / 30)
    robot.spin(0.1)
    camera.messages = {IMAGE: frame}
    camera.publish(start + 1 / 30)
    message = robot.next(robot.poses, lambda message: message.header.stamp == frame.header.stamp)
    assert message.poses[0].keypoints[HumanPose.NOSE].position.z == pytest.approx(1.9)
