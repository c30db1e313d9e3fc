import numpy as np
import pytest
from robot import camera_info
from sensor_msgs.msg import RegionOfInterest

from pose_ros import PoseRosError
from pose_ros.ros.calibration import camera_from

REGION = RegionOfInterest(x_offset=100, y_offset=40, width=400, height=300)


def info(**fields):
    message = camera_info(640, 480, 500.0)
    for name, value in fields.items():
        setattr(message, name, value)
    return message


@pytest.mark.parametrize(
    ("fields", "size", "pixel"),
    [
        ({}, (480, 640), (419.5, 289.5)),
        ({"distortion_model": "plumb_bob", "d": []}, (480, 640), (419.5, 289.5)),
        ({"binning_x": 2, "binning_y": 2}, (240, 320), (209.5, 144.5)),
        ({"binning_x": 2}, (480, 320), (209.5, 289.5)),
        ({}, (960, 1280), (839.5, 579.5)),
        ({"roi": REGION}, (300, 400), (319.5, 249.5)),
        ({"roi": REGION, "binning_x": 2, "binning_y": 2}, (150, 200), (159.5, 124.5)),
    ],
)
def test_every_form_gives_the_same_ray(fields, size, pixel):
    np.testing.assert_allclose(camera_from(info(**fields), size, False).rays(np.array([pixel])), [[0.2, 0.1]])


def test_a_rectified_image_uses_p_and_no_distortion():
    message = info(
        d=[-0.3, 0.1], distortion_model="plumb_bob", p=np.array([400.0, 0, 300, 0, 0, 400, 200, 0, 0, 0, 1, 0])
    )
    np.testing.assert_allclose(camera_from(message, (480, 640), True).rays(np.array([[380.0, 240]])), [[0.2, 0.1]])
    assert camera_from(message, (480, 640), False).distortion == (-0.3, 0.1, 0, 0, 0)


def test_an_uncalibrated_camera_has_no_intrinsics():
    assert camera_from(info(k=[0.0] * 9), (480, 640), False) is None


@pytest.mark.parametrize(
    ("fields", "size", "cause"),
    [
        ({}, (720, 1280), "describes 640x480"),
        ({"d": [np.nan]}, (480, 640), "impossible"),
        ({"d": [0.1], "distortion_model": "mystery"}, (480, 640), "mystery"),
    ],
)
def test_unusable_info_is_explained(fields, size, cause):
    with pytest.raises(PoseRosError, match=cause):
        camera_from(info(**fields), size, False)
