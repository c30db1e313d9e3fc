"""Makes steady time out of stamps that are zero, late, repeated or looping."""

import math
from enum import Enum

from builtin_interfaces.msg import Time

from pose_ros.ros.images import ImageMessage

_REWIND_SECONDS = 1.0
_LATE_IN_A_ROW = 3  # then it is the clock that went back
_USUAL_PERIOD = 1 / 30


class Order(Enum):
    NEXT = "next"
    REWOUND = "rewound"
    LATE = "late"
    REPEATED = "repeated"


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


class FrameClock:
    def __init__(self, repeatable: bool) -> None:
        """If `repeatable`, the time of arrival is never used."""
        self.time = 0.0  # seconds since the first frame, or since the last rewind
        self._repeatable = repeatable
        self._previous: ImageMessage | None = None
        self._received = self._first = -math.inf
        self._late = 0

    def place(self, message: ImageMessage, received: float) -> Order:
        """Moves `time` to this frame, unless it is late or repeated and should be skipped."""
        stamp = seconds(message.header.stamp)
        order = Order.NEXT
        if self._previous is None:
            self._first = stamp
        else:
            last = seconds(self._previous.header.stamp)
            if stamp == last and stamp and message.data == self._previous.data:
                return Order.REPEATED
            if stamp == last or not stamp or not last:  # the stamps say nothing
                self.time += _USUAL_PERIOD if self._repeatable else received - self._received
            elif stamp > last:
                self.time += stamp - last
            else:
                self._late += 1
                if stamp > self._first and last - stamp < _REWIND_SECONDS and self._late < _LATE_IN_A_ROW:
                    return Order.LATE
                order, self._first, self.time = Order.REWOUND, stamp, 0.0
        self._previous, self._received, self._late = message, received, 0
        return order
