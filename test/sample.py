"""Where the sample photo's joints are. They were read off the picture by a model, not by the networks under test."""

import numpy as np

# Index in COCO's order: x, y and a tolerance, in pixels. The suit makes the shoulders vague.
JOINTS = {0: (224, 124, 10), 1: (247, 103, 10), 2: (204, 101, 10), 5: (310, 255, 50), 6: (110, 245, 50)}


def assert_on_astronaut(keypoints, offset=(0, 0), scale=1.0):
    keypoints = np.asarray(keypoints)
    for joint, (x, y, tolerance) in JOINTS.items():
        assert np.linalg.norm((keypoints[joint, :2] - offset) / scale - (x, y)) < tolerance, (joint, keypoints[joint])
        assert keypoints[joint, 2] > 0.3, joint
    assert (keypoints[15:, 2] < 0.3).all(), "her ankles are out of the picture"


def joints_of(pose):
    return np.array([(joint.x, joint.y, joint.score) for joint in pose.keypoints])
