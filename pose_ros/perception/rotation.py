"""For a camera that is mounted sideways or upside down."""

import cv2
import numpy as np

from pose_ros.arrays import Array, Image

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
ROTATIONS = (0, *_TURNS)


def turn_upright(image: Image, degrees: int) -> tuple[Image, Array]:
    """The image turned clockwise, and the 2x3 matrix from its pixels back to the source's."""
    right, bottom = image.shape[1] - 1, image.shape[0] - 1
    back = {
        0: [[1, 0, 0], [0, 1, 0]],
        90: [[0, 1, 0], [-1, 0, bottom]],
        180: [[-1, 0, right], [0, -1, bottom]],
        270: [[0, -1, right], [1, 0, 0]],
    }
    return cv2.rotate(image, _TURNS[degrees]) if degrees else image, np.array(back[degrees], float)
