"""What is wrong just now, and how frames are flowing. Any thread may write to it."""

import math
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

_WINDOW_SECONDS = 2.0


class Severity(IntEnum):
    WARNING = 0
    DEGRADED = 1
    STARTING = 2
    BLIND = 3


@dataclass(frozen=True)
class Problem:
    severity: Severity
    cause: str
    remedy: str = ""


class Rate:
    """Events a second, over the last few seconds."""

    def __init__(self) -> None:
        self._events: deque[tuple[float, float]] = deque(maxlen=1000)

    def tick(self, value: float = 0.0) -> None:
        self._events.append((time.monotonic(), value))

    def values(self) -> list[float]:
        since = time.monotonic() - _WINDOW_SECONDS
        return [value for when, value in self._events.copy() if when > since]

    @property
    def hertz(self) -> float:
        return len(self.values()) / _WINDOW_SECONDS


class Health:
    def __init__(self) -> None:
        self.received, self.published = Rate(), Rate()  # the latter holds each result's latency
        self.processed = Rate()  # holds the time from each image's arrival to its result
        self.facts: dict[str, str] = {}
        self._counts = Counter(
            dict.fromkeys(("received", "published", "dropped", "undecodable", "black", "late", "repeated"), 0)
        )
        self._problems: dict[str, tuple[Problem, float]] = {}
        self._lock = threading.Lock()

    def report(self, subject: str, problem: Problem | None, seconds: float = math.inf) -> None:
        """Sets, or with None clears, the one problem that a subject has."""
        with self._lock:
            if problem:
                self._problems[subject] = (problem, time.monotonic() + seconds)
            else:
                self._problems.pop(subject, None)

    def count(self, fate: str) -> None:
        with self._lock:
            self._counts[fate] += 1

    def problems(self) -> dict[str, Problem]:
        """By subject, worst first."""
        now = time.monotonic()
        with self._lock:
            current = [(subject, problem) for subject, (problem, until) in self._problems.items() if until > now]
        return dict(sorted(current, key=lambda entry: -entry[1].severity))

    def figures(self) -> dict[str, str]:
        figures = {**self.facts, "input_hz": f"{self.received.hertz:.1f}", "output_hz": f"{self.published.hertz:.1f}"}
        with self._lock:
            figures |= {f"frames_{fate}": str(count) for fate, count in self._counts.items()}
        if latencies := self.published.values():
            median, high = np.percentile(latencies, [50, 95]) * 1000
            figures |= {"latency_median_ms": f"{median:.1f}", "latency_p95_ms": f"{high:.1f}"}
        if durations := self.processed.values():
            figures["processing_median_ms"] = f"{1000 * np.median(durations):.1f}"
        return figures
