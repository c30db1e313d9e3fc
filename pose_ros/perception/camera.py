"""From pixels to rays."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from pose_ros.arrays import Array, Size

_USUAL_FIELD_OF_VIEW = math.radians(65)


@dataclass(frozen=True)
class Camera:
    """Intrinsics, in the pixels of the images that are processed."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # in OpenCV's order
    fisheye: bool = False
    calibrated: bool = True

    @classmethod
    def guess(cls, size: Size) -> "Camera":
        focal = max(size) / 2 / math.tan(_USUAL_FIELD_OF_VIEW / 2)
        return cls(focal, focal, (size[1] - 1) / 2, (size[0] - 1) / 2, calibrated=False)

    def rays(self, pixels: Array) -> Array:
        """For (..., 2) pixels, x and y of the points that lie one metre along the optical axis."""
        rays = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        if not rays.size or not (self.fisheye or any(self.distortion)):
            return rays
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        undistorted = undistort(rays.reshape(-1, 1, 2), np.eye(3), np.array(self.distortion)).reshape(rays.shape)
        # Far outside the calibrated area the lens model has no inverse.
        return np.where(np.abs(undistorted) < 50, undistorted, rays)
