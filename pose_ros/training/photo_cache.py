"""Keeps decoded photos in memory: decoding is a quarter of a light network's training time on a CPU."""

from pathlib import Path

from pose_ros.arrays import Image
from pose_ros.media import read_image


class PhotoCache:
    def __init__(self, gigabytes: float) -> None:
        self._room = gigabytes * 1e9
        self._images: dict[Path, Image] = {}

    def read(self, path: Path) -> Image:
        """The photo, read-only."""
        image = self._images.get(path)
        if image is None:
            image = read_image(path)
            image.flags.writeable = False
            if image.nbytes <= self._room:
                self._room -= image.nbytes
                self._images[path] = image
        return image
