import math

import numpy as np
import pytest
from stage import Stage, actor, body

from pose_ros.interaction.placement import Locator
from pose_ros.interaction.separation import SeparationMeter, SeparationState
from pose_ros.perception.depth import DepthImage


def measure(meter, stage, stamp, depth=True):
    people = stage.run(stamp, depth)
    return meter.update(people, people.positions, DepthImage(stage.depth) if depth else None, stamp)


def test_the_nearest_limb_and_its_closing_speed():
    stage, meter = Stage(noise=1), SeparationMeter()
    reaching = body(left_elbow=(0.25, -0.4, -0.25), left_wrist=(0.33, -0.33, -0.47))
    for frame in range(15):
        near = actor(-0.3, 3 - 0.8 * frame / 15, pose=reaching)
        stage.set([near, actor(2, 4)])
        result = measure(meter, stage, frame / 15)
    assert (result.state, result.joint) == (SeparationState.MEASURED, 9)
    assert result.distance == pytest.approx(np.linalg.norm(near.joints[9]), abs=0.05)
    assert result.closing_speed == pytest.approx(0.8, abs=0.15)
    assert measure(meter, stage, 1.0, depth=False).state is SeparationState.ESTIMATED


@pytest.mark.parametrize(
    ("reading", "state", "distance"),
    [(5, SeparationState.NOBODY, math.inf), (-np.inf, SeparationState.TOO_CLOSE, 0), (0, SeparationState.BLIND, 0)],
)
def test_with_no_skeleton_only_readable_depth_means_far_away(reading, state, distance):
    stage = Stage()
    stage.set([], wall=reading)
    result = measure(SeparationMeter(), stage, 0.0)
    assert (result.state, result.distance) == (state, distance)


def test_somebody_too_near_to_measure_and_then_to_see_is_too_close():
    stage, meter = Stage(), SeparationMeter()
    stage.set([actor(z=0.45, pose=body() + np.array([0, 0.6, 0]))])
    stage.depth[stage.depth < 0.6] = 0
    assert measure(meter, stage, 0.0).state is SeparationState.TOO_CLOSE
    stage.set([])
    assert measure(meter, stage, 0.5).state is SeparationState.TOO_CLOSE
    assert measure(meter, stage, 2.0).state is SeparationState.NOBODY


@pytest.mark.parametrize("walking", [0.0, 0.5])
def test_a_moving_robot_does_not_make_people_move(walking):
    stage, locator, camera_in_world = Stage(noise=1), Locator(), np.eye(4)
    for frame in range(20):
        seconds = camera_in_world[2, 3] = frame / 15
        people = stage.show([actor(walking * seconds, 4 - seconds)], seconds, depth=True)
        placement = locator.update(people, seconds, camera_in_world)
    np.testing.assert_allclose(placement.hips[0], (walking * seconds, 0, 4), atol=0.05)
    np.testing.assert_allclose(placement.velocities[0], (walking, 0, 0), atol=0.08)


def test_hips_out_of_view_are_put_below_the_shoulders():
    people = Stage().show([actor(z=0.8, pose=body() + np.array([0, 0.6, 0]))], depth=True)
    assert not people.seen[0, 11:13].any()
    np.testing.assert_allclose(Locator().update(people, 0, np.eye(4)).hips[0], (0, 0.6, 0.8), atol=0.05)
