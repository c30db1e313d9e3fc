import numpy as np
import pytest
from robot import raw

from pose_ros.ros.frame_clock import FrameClock


def place(clock, stamps, same_pixels=False):
    outcomes = []
    for index, stamp in enumerate(stamps):
        message = raw(np.full((1, 1), 0 if same_pixels else index, np.uint8), "mono8")
        message.header.stamp.sec, message.header.stamp.nanosec = divmod(round(stamp * 1e9), 10**9)
        order = clock.place(message, received=100 + index / 2)
        outcomes.append(round(clock.time, 3) if order.value == "next" else order.value)
    return outcomes


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        pytest.param([5, 5.1, 5.3, 5.2, 5.4], [0, 0.1, 0.3, "late", 0.4], id="late"),
        pytest.param([5, 5.1, 5.2, 5, 5.1], [0, 0.1, 0.2, "rewound", 0.1], id="a short loop"),
        pytest.param([5, 9, 6, 6.1], [0, 4, "rewound", 0.1], id="a seek"),
        pytest.param([5, 6, 5.3, 5.4, 5.5, 5.6], [0, 1, "late", "late", "rewound", 0.1], id="the clock steps back"),
        pytest.param([0, 0, 0], [0, 0.5, 1], id="zero stamps"),
        pytest.param([5, 5, 5], [0, 0.5, 1], id="a stuck stamp"),
    ],
)
def test_time(stamps, expected):
    assert place(FrameClock(repeatable=False), stamps) == expected


def test_the_same_frame_twice_is_skipped_unless_it_has_no_stamp():
    assert place(FrameClock(repeatable=False), [5, 5, 6], same_pixels=True) == [0, "repeated", 1]
    assert place(FrameClock(repeatable=True), [0, 0, 0], same_pixels=True) == [0, 0.033, 0.067]
