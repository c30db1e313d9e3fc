import pytest
from robot import Robot, raw


@pytest.fixture
def robot(tmp_path):
    robot = Robot(tmp_path)
    yield robot
    try:
        assert set(robot.stop()) <= {0}, robot.log
        assert "Traceback" not in robot.log, robot.log
    finally:
        robot.close()


@pytest.fixture
def frame(photo):
    return raw(photo, "bgr8")
