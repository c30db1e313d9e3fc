"""CameraInfo to the intrinsics of the image that actually arrived (REP-104)."""

import math

from sensor_msgs.msg import CameraInfo

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.perception.camera import Camera

_COEFFICIENTS = {"": 5, "plumb_bob": 5, "rational_polynomial": 14, "equidistant": 4, "fisheye": 4}


def camera_from(info: CameraInfo, size: Size, rectified: bool) -> Camera | None:
    """None for a camera that says it is uncalibrated."""
    if info.k[0] == 0:
        return None
    fx, fy, cx, cy = (info.p[[0, 5, 2, 6]] if rectified and info.p[0] else info.k[[0, 4, 2, 5]]).tolist()
    coefficients = [] if rectified else list(info.d)
    if not all(map(math.isfinite, (fx, fy, cx, cy, *coefficients))) or min(fx, fy) < 1:
        raise PoseRosError("the camera info holds an impossible focal length, centre or distortion")
    fisheye = not rectified and info.distortion_model in ("equidistant", "fisheye")
    distortion: tuple[float, ...] = ()
    if fisheye or any(coefficients):
        if info.distortion_model not in _COEFFICIENTS:
            raise PoseRosError(f"the distortion model {info.distortion_model[:40]!r} is not supported")
        distortion = tuple((coefficients + [0.0] * 14)[: _COEFFICIENTS[info.distortion_model]])

    # The image shows the region of interest; its own size gives the binning, and any scaling after that.
    width, height = info.roi.width or info.width or size[1], info.roi.height or info.height or size[0]
    across, down = size[1] / width, size[0] / height
    if not same_shape((height / max(info.binning_y, 1), width / max(info.binning_x, 1)), size):
        raise PoseRosError(f"the camera info describes {width}x{height}, but the image is {size[1]}x{size[0]}")
    cx, cy = (cx - info.roi.x_offset + 0.5) * across - 0.5, (cy - info.roi.y_offset + 0.5) * down - 0.5
    return Camera(fx * across, fy * down, cx, cy, distortion, fisheye)


def same_shape(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    """Whether one (height, width) is a scaled copy of the other."""
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=0.02)
