import os
import subprocess
import sys
from pathlib import Path

import pytest
from sample import assert_on_sample, joints_of

NUMPY_1 = Path(sys.prefix, "numpy1")
TESTS = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(not (NUMPY_1 / "numpy").exists(), reason="`make test` installs NumPy 1 for this")


@pytest.fixture(autouse=True)
def old_libraries(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(NUMPY_1), prepend=os.pathsep)


def test_the_node(robot, frame):
    robot.camera(frame)
    robot.start(patch="import numpy, cv2; assert (numpy.__version__[0], cv2.__version__[0]) == ('1', '4')")
    assert_on_sample(joints_of(robot.person()))


def test_the_code_that_runs_on_a_robot():
    tests = [
        TESTS / name
        for name in ("ros/test_decoding.py", "ros/test_calibration.py", "perception/test_ranging.py", "interaction")
    ]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-qx", *tests], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout
