"""The little of CUDA's driver API that inference needs."""

import ctypes
import logging
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np
from cuda.bindings import driver

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError

logger = logging.getLogger(__name__)


def _call(name: str, *arguments: Any) -> Any:
    try:
        status, *values = getattr(driver, name)(*arguments)
    except RuntimeError as error:  # no driver library
        raise PoseRosError(f"CUDA is not usable: {error}") from error
    if status != driver.CUresult.CUDA_SUCCESS:
        raise PoseRosError(f"CUDA's {name} failed with {status.name}")
    return values[0] if values else None


class Gpu:
    """The first GPU's primary context, which TensorRT uses too."""

    def __init__(self) -> None:
        _call("cuInit", 0)
        device = _call("cuDeviceGet", 0)
        self._context = _call("cuDevicePrimaryCtxRetain", device)
        name = _call("cuDeviceGetName", 128, device).split(b"\0")[0].decode()
        self.description = f"{name}, CUDA {_call('cuDriverGetVersion')}"
        self.make_current()

    def make_current(self) -> None:
        """A context is current per thread, and the thread that runs a model need not be the one that loaded it."""
        _call("cuCtxSetCurrent", self._context)


class Stream:
    """A stream of its own. What it allocates is freed when `resources` closes."""

    def __init__(self, resources: ExitStack) -> None:
        self._resources = resources
        self._stream = self._own(
            "cuStreamDestroy", "cuStreamCreate", driver.CUstream_flags.CU_STREAM_NON_BLOCKING.value
        )
        self.handle = int(self._stream)

    def buffers(self, shape: tuple[int, ...], dtype: type) -> tuple[Array, int]:
        """A pinned array, and the address of as much device memory."""
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        pinned = (ctypes.c_byte * size).from_address(int(self._own("cuMemFreeHost", "cuMemAllocHost", size)))
        return np.ctypeslib.as_array(pinned).view(dtype).reshape(shape), int(self._own("cuMemFree", "cuMemAlloc", size))

    def upload(self, host: Array, address: int) -> None:
        _call("cuMemcpyHtoDAsync", address, host.ctypes.data, host.nbytes, self._stream)

    def download(self, host: Array, address: int) -> None:
        _call("cuMemcpyDtoHAsync", host.ctypes.data, address, host.nbytes, self._stream)

    def wait(self) -> None:
        _call("cuStreamSynchronize", self._stream)

    def as_graph(self, enqueue: Callable[[], None]) -> Callable[[], None]:
        """A single launch that does all that `enqueue` does; or `enqueue` itself, if it cannot be captured."""
        enqueue()  # TensorRT sets itself up on the first run, which must not be captured
        self.wait()
        try:
            _call("cuStreamBeginCapture", self._stream, driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)
            try:
                enqueue()
            finally:
                graph = self._own("cuGraphDestroy", "cuStreamEndCapture", self._stream)
            launchable = self._own("cuGraphExecDestroy", "cuGraphInstantiate", graph, 0)
        except PoseRosError as error:
            logger.warning("Running without a CUDA graph, which is slower: %s", error)
            return enqueue
        return lambda: _call("cuGraphLaunch", launchable, self._stream)

    def _own(self, release: str, acquire: str, *arguments: Any) -> Any:
        resource = _call(acquire, *arguments)
        self._resources.callback(getattr(driver, release), resource)
        return resource
