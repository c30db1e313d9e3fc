"""Recognises a hand that swings from side to side."""

from collections import deque

_SWING = 0.09  # metres
_SWINGS = 3
_QUICKEST_SWING = 0.11  # seconds
_WITHIN_SECONDS = 1.6


class WaveDetector:
    def __init__(self) -> None:
        self._swings: deque[float] = deque(maxlen=_SWINGS)
        self._extreme: float | None = None
        self._direction = 0

    def update(self, offset: float | None, stamp: float) -> None:
        """`offset` is the wrist's sideways distance from the elbow, or None while the forearm is not up."""
        if offset is None or self._extreme is None:
            self._extreme, self._direction = offset, 0
            return
        travel = offset - self._extreme
        if travel * self._direction > 0:
            self._extreme = offset
        elif abs(travel) > _SWING:
            self._extreme, self._direction = offset, 1 if travel > 0 else -1
            if self._swings and stamp - self._swings[-1] < _QUICKEST_SWING:  # a keypoint that flickers
                self._swings.clear()
            self._swings.append(stamp)

    def swinging(self, stamp: float) -> bool:
        """May be about to count as waving."""
        return len(self._swings) >= 2 and stamp - self._swings[-2] < 1.0

    def waving(self, stamp: float) -> bool:
        return len(self._swings) == _SWINGS and stamp - self._swings[0] < _WITHIN_SECONDS
