import cv2
import numpy as np
import pytest
from stage import CAMERA, Stage, actor, body, project

from pose_ros.perception.camera import Camera
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.people import Source

WRIST = 9
ARM_OUT = body(left_elbow=(0.46, -0.5, 0), left_wrist=(0.71, -0.5, 0))


def random_actor(random):
    """Any size of adult, turned and with limbs in any direction that is not behind the trunk."""
    joints = body()
    for child, parent, length in ((7, 5, 0.29), (8, 6, 0.29), (9, 7, 0.25), (10, 8, 0.25)):
        direction = random.normal(0, 0.6, 3) + np.array([0.6 * np.sign(joints[parent, 0]), 0.3, 0])
        direction[2] = -abs(direction[2])
        joints[child] = joints[parent] + length * direction / np.linalg.norm(direction)
    turn = cv2.Rodrigues(np.array([0, random.uniform(-0.7, 0.7), 0]))[0]
    return actor(random.uniform(-0.3, 0.3), random.uniform(1, 4), pose=joints @ turn.T * random.normal(1, 0.06))


def generated_errors(depth):
    stage, errors, stddevs = Stage(noise=2), [], []
    random = stage.random
    for _ in range(80):
        one = random_actor(random)
        stage.set([one], wall=one.joints[:, 2].max() + random.uniform(0.5, 3))
        for _ in range(12):
            cv2.circle(stage.depth, random.integers(120, 480, 2).tolist(), 10, 0, cv2.FILLED)
        pole = random.integers(200, 440)
        stage.depth[:, pole : pole + 14] = 0.45 * one.joints[0, 2]
        stage.depth += 0.003 * stage.depth**2 * random.standard_normal(stage.depth.shape, np.float32)
        people = stage.run(depth=depth)
        errors += np.linalg.norm(people.positions[0] - one.joints, axis=1)[people.seen[0]].tolist()
        stddevs += people.stddevs[0, people.seen[0]].tolist()
    errors, stddevs = np.array(errors), np.array(stddevs)
    within = [(errors < sigmas * stddevs).mean() for sigmas in (1, 2)]
    print(f"median error {np.median(errors):.3f} m; within 1 and 2 stddev: {within}")
    return errors, within


def test_depth_with_noise_holes_and_an_occluder():
    errors, within = generated_errors(depth=True)
    assert np.median(errors) < 0.05
    assert 0.58 < within[0] < 0.8
    assert within[1] > 0.88


def test_one_camera_is_honest_about_its_error():
    _, within = generated_errors(depth=False)
    assert 0.6 < within[0] < 0.95
    assert within[1] > 0.95


@pytest.mark.parametrize("scale", [0.5, 1, 2])
@pytest.mark.parametrize("millimetres", [True, False])
def test_either_unit_at_any_resolution(millimetres, scale):
    stage, one = Stage(), actor(0.5, 2.0)
    stage.set([one])
    stage.depth = cv2.resize(stage.depth, None, fx=scale, fy=scale, interpolation=cv2.INTER_NEAREST)
    if millimetres:
        stage.depth = (stage.depth * 1000).round().astype(np.uint16)
    people = stage.run(depth=True)
    assert (people.sources == Source.DEPTH).all()
    np.testing.assert_allclose(people.positions[0], one.joints, atol=0.04)


@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -np.inf, 0.8])
def test_a_hole_or_an_object_at_the_wrist_gives_a_flagged_estimate(hole):
    stage, one = Stage(), actor(z=2, pose=ARM_OUT)
    stage.set([one])
    cv2.circle(stage.depth, project(one.joints)[WRIST].astype(int).tolist(), 20, hole, cv2.FILLED)
    people = stage.run(depth=True)
    assert people.sources[0, WRIST] == Source.ESTIMATED
    assert people.stddevs[0, WRIST] > 3 * people.stddevs[0, 5]
    np.testing.assert_allclose(people.positions[0, WRIST], one.joints[WRIST], atol=0.05)


@pytest.mark.parametrize("pixels_off", [3, 15])
def test_a_keypoint_beside_the_arm_is_not_on_the_wall(pixels_off):
    stage = Stage()
    stage.set([actor(z=2, pose=ARM_OUT)])
    stage.truth[0, WRIST, 1] -= 8 + pixels_off
    assert stage.run(depth=True).positions[0, WRIST, 2] == pytest.approx(2, abs=0.05)


def test_a_person_whom_depth_misses_is_not_put_on_the_wall():
    stage = Stage()
    stage.set([actor(z=2)])
    stage.depth[:] = 5
    people = stage.run(depth=True)
    assert (people.sources == Source.ESTIMATED).all()
    assert people.positions[0, :, 2] == pytest.approx(2, rel=0.1)


def test_a_child_is_measured():
    people = Stage().show([actor(z=2, pose=0.6 * body())], depth=True)
    assert (people.sources == Source.DEPTH).all()
    assert people.positions[0, :, 2] == pytest.approx(2, abs=0.05)


def test_an_unseen_joint_has_no_position():
    people = Stage().show([actor(z=1.0)], depth=True)
    assert (people.sources[0, 15:] == Source.NONE).all()
    assert not people.positions[0, 15:].any()


@pytest.mark.parametrize(
    ("distortion", "fisheye"), [((-0.25, 0.08, 0.001, -0.002, 0), False), ((0.05, -0.01, 0, 0), True)]
)
def test_lens_distortion_is_undone(distortion, fisheye):
    joints = actor(1.0, 2.0).joints
    matrix = np.array([[CAMERA.fx, 0, CAMERA.cx], [0, CAMERA.fy, CAMERA.cy], [0, 0, 1]])
    projector = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    pixels = projector(joints[:, None], np.zeros(3), np.zeros(3), matrix, np.array(distortion))[0][:, 0]
    rays = Camera(CAMERA.fx, CAMERA.fy, CAMERA.cx, CAMERA.cy, distortion, fisheye).rays(pixels)
    np.testing.assert_allclose(rays, joints[:, :2] / joints[:, 2:], atol=2e-3)


def test_depth_outside_the_image_is_no_reading():
    depth = DepthImage(np.full((4, 4), 2000, np.uint16))
    assert depth.at(np.array([-1.0, 0, 3, 4]), np.ones(4), (4, 4)).tolist() == [np.inf, 2, 2, np.inf]


def test_a_keypoint_that_would_make_a_bone_too_long_is_dropped():
    stage = Stage()
    stage.set([actor(z=2, pose=ARM_OUT)])
    stage.truth[0, WRIST, 0] += 50
    people = stage.run(depth=True)
    assert np.flatnonzero(~people.seen[0]).tolist() == [WRIST]
    assert people.sources[0, WRIST] == Source.NONE
