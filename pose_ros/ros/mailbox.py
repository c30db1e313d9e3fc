"""Hands frames from whatever receives them to the worker."""

import threading
import time
from collections import deque
from dataclasses import dataclass, field

from pose_ros.ros.health import Health, Problem, Severity
from pose_ros.ros.images import ImageMessage
from pose_ros.ros.sensors import Sensors

_MOST_QUEUED_BYTES = 2**30


@dataclass(frozen=True)
class Arrival:
    message: ImageMessage
    sensors: Sensors  # a new one means a new camera
    received: float = field(default_factory=time.monotonic)
    starts_over: bool = False  # unrelated to the frame before


class Mailbox:
    """The newest frame wins, so lag never builds up; with `every_frame`, frames wait their turn."""

    def __init__(self, health: Health, every_frame: bool) -> None:
        self._health, self._every_frame = health, every_frame
        self._waiting: deque[Arrival] = deque()
        self._changed = threading.Condition()

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, arrival: Arrival) -> None:
        self._health.received.tick()
        self._health.count("received")
        room = max(_MOST_QUEUED_BYTES // (len(arrival.message.data) + 1000), 1) if self._every_frame else 1
        with self._changed:
            while len(self._waiting) >= room:
                self._waiting.popleft()
                self._health.count("dropped")
                if self._every_frame:
                    problem = Problem(Severity.DEGRADED, "The frame queue is full", "Play the bag more slowly.")
                    self._health.report("queue", problem, seconds=1)
            self._waiting.append(arrival)
            self._changed.notify()

    def take(self, timeout: float) -> Arrival | None:
        with self._changed:
            return self._waiting.popleft() if self._changed.wait_for(lambda: self._waiting, timeout) else None

    def clear(self) -> None:
        with self._changed:
            self._waiting.clear()
