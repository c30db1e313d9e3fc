"""What a back end is."""

from typing import Protocol

from pose_ros.arrays import Array


class Backend(Protocol):
    name: str
    max_batch: int

    def run(self, images: Array) -> Array:
        """The model's results for 1 to `max_batch` images, in an array that the caller may keep."""

    def close(self) -> None: ...
