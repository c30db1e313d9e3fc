"""A depth image that is aligned to the colour image. The only place that knows depth's units."""

from dataclasses import dataclass

import numpy as np

from pose_ros.arrays import Array, Size


@dataclass(frozen=True)
class DepthImage:
    values: Array  # integer millimetres or float metres, at any resolution

    def at(self, x: Array, y: Array, colour_size: Size) -> Array:
        """Metres at pixels of the colour image; infinity where there is no reading."""
        height, width = self.values.shape
        columns = np.floor((x + 0.5) * (width / colour_size[1])).astype(int)
        rows = np.floor((y + 0.5) * (height / colour_size[0])).astype(int)
        metres = self._metres(self.values.take(rows * width + columns, mode="clip"))
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        return np.where(inside & (metres > 0), metres, np.inf)

    def too_close_share(self) -> float:
        """The part of the image that the sensor marks as nearer than it can measure (REP-117)."""
        return float((self.values[::8, ::8] == -np.inf).mean()) if self.values.dtype.kind == "f" else 0.0

    def unreadable_share(self) -> float:
        """The part with no reading. An integer image says no more than this of things that are too close."""
        return 1 - float((self.values[::8, ::8] > 0).mean())

    @staticmethod
    def _metres(values: Array) -> Array:
        return values.astype(float) if values.dtype.kind == "f" else values * 0.001
