"""Turns a flickering condition into one event."""

import math

RELEASE_SECONDS = 0.4
_FLICKER_SECONDS = 0.12


class Debounce:
    def __init__(self) -> None:
        self.active = False
        self._since = math.inf
        self._last_true = -math.inf

    def update(self, holds: bool, stamp: float, hold_seconds: float) -> bool:
        """True once, when the condition has held for `hold_seconds`; again only after it has clearly ended."""
        if not holds:
            if stamp - self._last_true > (RELEASE_SECONDS if self.active else _FLICKER_SECONDS):
                self.active, self._since = False, math.inf
            return False
        self._since, self._last_true = min(self._since, stamp), stamp
        if self.active or stamp - self._since < hold_seconds:
            return False
        self.active = True
        return True
