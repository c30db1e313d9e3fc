"""Runs a TensorRT engine: one graph launch per batch, and no GPU allocation after loading."""

from collections.abc import Callable
from contextlib import ExitStack
from types import ModuleType
from typing import Any

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.runtime.model_file import INPUT, OUTPUT
from pose_ros.runtime.tensorrt.cuda import Gpu, Stream
from pose_ros.runtime.tensorrt.messages import tensorrt_log


class TensorRTBackend:
    name = "tensorrt"

    def __init__(self, trt: ModuleType, gpu: Gpu, size: Size, max_batch: int, plan: bytes) -> None:
        self.max_batch = max_batch
        self._gpu = gpu
        self._log = tensorrt_log(trt)
        gpu.make_current()
        runtime = trt.Runtime(self._log)
        engine = self._log.require(runtime.deserialize_cuda_engine(plan), "load the engine")
        self._owners: list[Any] = [runtime, engine]  # each must outlive those after it
        with ExitStack() as resources:
            self._stream = Stream(resources)
            result_shape = tuple(engine.get_tensor_shape(OUTPUT))[1:]
            self._images, self._images_address = self._stream.buffers((max_batch, *size, 3), np.uint8)
            self._results, self._results_address = self._stream.buffers((max_batch, *result_shape), np.float32)
            self._images.fill(0)
            batches = sorted({min(2**power, max_batch) for power in range(max_batch.bit_length() + 1)})
            self._launches = {batch: self._prepare(engine, batch) for batch in batches}
            self._resources = resources.pop_all()

    def run(self, images: Array) -> Array:
        count = len(images)
        self._gpu.make_current()
        self._images[:count] = images
        next(launch for batch, launch in self._launches.items() if batch >= count)()
        self._stream.wait()
        return self._results[:count].copy()

    def close(self) -> None:
        self._gpu.make_current()
        self._launches.clear()
        del self._images, self._results  # their memory is about to go
        self._resources.close()
        while self._owners:
            self._owners.pop()

    def _prepare(self, engine: Any, batch: int) -> Callable[[], None]:
        # A captured graph holds its context's state, so each batch size has a context of its own.
        context = self._log.require(engine.create_execution_context(), "create an execution context")
        self._owners.append(context)
        images, results = self._images[:batch], self._results[:batch]
        self._log.require(context.set_input_shape(INPUT, images.shape), "set the batch size")
        self._log.require(context.set_tensor_address(INPUT, self._images_address), "bind the input")
        self._log.require(context.set_tensor_address(OUTPUT, self._results_address), "bind the output")

        def enqueue() -> None:
            self._stream.upload(images, self._images_address)
            self._log.require(context.execute_async_v3(self._stream.handle), "run the engine")
            self._stream.download(results, self._results_address)

        return self._stream.as_graph(enqueue)
