"""Where the sample photo's joints are: model-labelled, by RTMPose-s rather than by the networks under test."""

import numpy as np

# Index in COCO's order: x, y and a tolerance, in pixels. The eyes are 82 pixels apart.
JOINTS = {0: (266, 230, 15), 1: (305, 188, 15), 2: (223, 192, 15), 5: (463, 428, 45), 6: (80, 421, 45)}


def assert_on_sample(keypoints, offset=(0, 0), scale=1.0):
    keypoints = np.asarray(keypoints)
    for joint, (x, y, tolerance) in JOINTS.items():
        assert np.linalg.norm((keypoints[joint, :2] - offset) / scale - (x, y)) < tolerance, (joint, keypoints[joint])
        assert keypoints[joint, 2] > 0.3, joint
    assert (keypoints[11:, 2] < 0.3).all(), "her hips and legs are out of the picture"


def joints_of(pose):
    return np.array([(joint.x, joint.y, joint.score) for joint in pose.keypoints])
