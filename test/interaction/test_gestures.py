import cv2
import numpy as np
import pytest
from stage import Stage, actor, body

from pose_ros.interaction.gestures import Gesture, GestureRecogniser
from pose_ros.interaction.posture import Posture, postures

UP = {"elbow": (0.4, -0.62, 0), "wrist": (0.42, -0.87, 0)}
LEFT_UP = body(left_elbow=UP["elbow"], left_wrist=UP["wrist"])


def perform(poses, depth=False):
    """The events of one pose per frame, at 15 Hz."""
    stage, recogniser, events, previous = Stage(noise=1.5), GestureRecogniser(), [], None
    for frame, pose in enumerate(poses):
        if pose is not previous:
            stage.set([actor(pose=pose)])
        previous = pose
        events += recogniser.update(stage.run(frame / 15, depth), frame / 15, hold_seconds=0.4)
    return [event.gesture for event in events]


@pytest.mark.parametrize(
    ("pose", "expected"),
    [
        (body(), []),
        (LEFT_UP, [Gesture.LEFT_HAND_RAISED]),
        (body(right_elbow=(0.2, -0.79, 0), right_wrist=(0.22, -1.04, 0)), [Gesture.RIGHT_HAND_RAISED]),
        (body(**UP), [Gesture.BOTH_HANDS_RAISED]),
        (body(elbow=(0.18, -0.23, -0.08), wrist=(-0.08, -0.27, -0.12)), [Gesture.ARMS_CROSSED]),
        (body(left_elbow=(0.46, -0.48, 0), left_wrist=(0.71, -0.47, 0)), [Gesture.POINTING]),
        (body(left_elbow=(0.2, -0.3, -0.2), left_wrist=(0.15, -0.28, -0.44)), [Gesture.HANDOVER]),
        pytest.param(body(left_elbow=(0.38, -0.68, 0), left_wrist=(0.16, -0.8, 0)), [], id="scratching the head"),
        pytest.param(body(left_elbow=(0.2, -0.35, -0.2), left_wrist=(0.12, -0.58, -0.1)), [], id="on the phone"),
        pytest.param(body(elbow=(0.36, -0.28, 0), wrist=(0.18, -0.1, 0)), [], id="hands on hips"),
    ],
)
def test_a_held_pose_gives_one_event(pose, expected):
    assert perform([body()] * 3 + [pose] * 40 + [body()] * 10, depth=True) == expected


def test_a_passing_pose_gives_none():
    assert perform([body()] * 5 + [LEFT_UP] * 4 + [body()] * 10) == []


def test_a_dip_is_the_same_gesture_and_a_pause_starts_another():
    poses = [LEFT_UP] * 15 + [body()] * 3 + [LEFT_UP] * 15 + [body()] * 15 + [LEFT_UP] * 15
    assert perform(poses) == [Gesture.LEFT_HAND_RAISED] * 2


def test_lowering_two_hands_in_turn_is_no_new_gesture():
    assert perform([body(**UP)] * 15 + [LEFT_UP] * 12 + [body()] * 10) == [Gesture.BOTH_HANDS_RAISED]


def test_a_flickering_wrist_is_not_waving():
    poses = [body(left_elbow=(0.44, -0.5, 0), left_wrist=(x, -0.73, 0)) for x in (0.32, 0.56)]
    assert Gesture.WAVING not in perform(poses * 20)


def test_waving_is_one_event_and_no_raised_hand():
    swings = [0.44 + 0.12 * np.sin(2 * np.pi * 2 * frame / 15) for frame in range(50)]
    poses = [body(left_elbow=(0.44, -0.5, 0), left_wrist=(x, -0.73, 0)) for x in swings]
    assert perform(poses + [body()] * 15) == [Gesture.WAVING]


@pytest.mark.parametrize(
    ("pose", "distance", "expected"),
    [
        (body(), 2.5, Posture.STANDING),
        (body(knee=(0.14, 0.02, -0.4), ankle=(0.14, 0.43, -0.4)), 2.5, Posture.SITTING),
        (
            body(
                left_knee=(0.5, 0, 0), right_knee=(-0.4, 0, 0), left_ankle=(0.5, 0.41, 0), right_ankle=(-0.4, 0.41, 0)
            ),
            2.5,
            Posture.SITTING,
        ),
        (body(knee=(0.25, -0.12, -0.35), ankle=(0.12, 0.2, -0.1)), 2.5, Posture.CROUCHING),
        (body() @ cv2.Rodrigues(np.array([0, 0, np.pi / 2]))[0], 2.5, Posture.LYING),
        (body() + np.array([0, 0.4, 0]), 1.0, Posture.UNKNOWN),
    ],
)
def test_posture(pose, distance, expected):
    assert postures(Stage(noise=1).show([actor(z=distance, pose=pose)])).tolist() == [expected]
