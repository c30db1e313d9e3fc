"""Tuning of glibc's allocator, for programs that we own; importing pose_ros changes nothing."""

import ctypes

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def keep_freed_memory(size: int) -> None:
    """Reuses freed blocks of up to `size` bytes. By default each image or tensor faults in fresh pages."""
    libc = ctypes.CDLL(None)
    libc.mallopt(_MMAP_THRESHOLD, size)
    libc.mallopt(_TRIM_THRESHOLD, size)
