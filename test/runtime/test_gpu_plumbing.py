"""The buffer, stream and graph code, against mocks of CUDA and TensorRT that work in ordinary memory.

This checks our order of calls and our bookkeeping. It says nothing of how a real GPU behaves.
"""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from threading import get_ident
from types import SimpleNamespace

import numpy as np
import pytest

driver = pytest.importorskip("cuda.bindings.driver")

from pose_ros.runtime.model_file import INPUT, OUTPUT  # noqa: E402
from pose_ros.runtime.tensorrt import cuda  # noqa: E402
from pose_ros.runtime.tensorrt.engine import TensorRTBackend  # noqa: E402

SIZE = (4, 4)


class MockCuda:
    def __init__(self, can_capture):
        self.can_capture, self.live, self.calls = can_capture, {}, []
        self.pending, self.capturing, self.threads = [], None, set()

    def enqueue(self, work):
        assert get_ident() in self.threads
        (self.pending if self.capturing is None else self.capturing).append(work)

    def own(self, resource):
        handle = ctypes.addressof(resource) if isinstance(resource, ctypes.Array) else id(resource)
        self.live[handle] = resource
        return handle

    def call(self, name, *arguments):
        self.calls.append(name)
        value = b"Mock\0" if name == "cuDeviceGetName" else 0
        if name == "cuCtxSetCurrent":
            self.threads.add(get_ident())
        elif name.startswith("cuMemAlloc"):
            value = self.own(ctypes.create_string_buffer(arguments[0]))
        elif name.startswith("cuMemcpy"):
            self.enqueue(lambda: ctypes.memmove(*arguments[:3]))
        elif name == "cuStreamCreate":
            value = self.own(object())
        elif name == "cuStreamSynchronize":
            while self.pending:
                self.pending.pop(0)()
        elif name == "cuStreamBeginCapture":
            self.capturing = []
        elif name == "cuStreamEndCapture":
            graph, self.capturing = self.capturing, None
            if not self.can_capture:
                return (driver.CUresult.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, None)
            value = self.own(graph)
        elif name == "cuGraphInstantiate":
            value = self.own(list(self.live[arguments[0]]))
        elif name == "cuGraphLaunch":
            for work in self.live[arguments[0]]:
                self.enqueue(work)
        elif "Free" in name or "Destroy" in name:
            del self.live[arguments[0]]
        return (driver.CUresult.CUDA_SUCCESS, value)

    def __getattr__(self, name):
        return getattr(driver, name) if name.startswith("CU") else lambda *arguments: self.call(name, *arguments)


class MockContext:
    """Its network gives each image's first pixel."""

    def __init__(self, gpu):
        self.gpu, self.addresses = gpu, {}

    def set_input_shape(self, name, shape):
        self.shape = shape
        return True

    def set_tensor_address(self, name, address):
        self.addresses[name] = address
        return True

    def execute_async_v3(self, stream):
        def work():
            images = np.frombuffer(self.gpu.live[self.addresses[INPUT]], np.uint8).reshape(-1, *SIZE, 3)
            results = np.frombuffer(self.gpu.live[self.addresses[OUTPUT]], np.float32).reshape(-1, 3)
            results[: self.shape[0]] = images[: self.shape[0], 0, 0]

        self.gpu.enqueue(work)
        return True


class MockTensorRT:
    ILogger = type("ILogger", (), {})

    def __init__(self, gpu):
        engine = SimpleNamespace(
            get_tensor_shape=lambda _: (-1, 1, 3), create_execution_context=lambda: MockContext(gpu)
        )
        self.Runtime = lambda _: SimpleNamespace(deserialize_cuda_engine=lambda _: engine)


@pytest.mark.parametrize("can_capture", [True, False])
def test_every_batch_size_from_another_thread_and_nothing_leaks(monkeypatch, can_capture):
    gpu = MockCuda(can_capture)
    monkeypatch.setattr(cuda, "driver", gpu)
    backend = TensorRTBackend(MockTensorRT(gpu), cuda.Gpu(), SIZE, 8, b"plan")
    gpu.calls.clear()
    batches = [np.random.default_rng(count).integers(0, 256, (count, *SIZE, 3), np.uint8) for count in range(8, 0, -1)]
    with ThreadPoolExecutor(1) as other_thread:
        results = list(other_thread.map(backend.run, batches))
    work = {"cuGraphLaunch"} if can_capture else {"cuMemcpyHtoDAsync", "cuMemcpyDtoHAsync"}
    assert set(gpu.calls) == {"cuCtxSetCurrent", "cuStreamSynchronize", *work}
    backend.close()
    assert not gpu.live
    for images, result in zip(batches, results, strict=True):
        np.testing.assert_array_equal(result, images[:, 0, :1])
