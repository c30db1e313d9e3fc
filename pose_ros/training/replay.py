"""Launches a whole training step as one CUDA graph: a light network's kernels end sooner than Python can start them."""

from collections.abc import Callable

import torch
from torch import Tensor

_WARM_UP_CALLS = 3  # compiling, choosing algorithms and making the optimisers' state cannot be captured


class Replayed:
    """`step` must do the same work for all tensors of the same shapes, and never read one on the host."""

    def __init__(self, step: Callable[..., Tensor]) -> None:
        self._step = step
        self._stream = torch.cuda.Stream()
        self._inputs: list[Tensor] = []

    def __call__(self, *tensors: Tensor) -> Tensor:
        if [tensor.shape for tensor in tensors] != [kept.shape for kept in self._inputs]:
            self._inputs, self._calls = [tensor.clone() for tensor in tensors], 0
            self._graph = torch.cuda.CUDAGraph()
        for kept, tensor in zip(self._inputs, tensors, strict=True):
            kept.copy_(tensor)
        self._calls += 1
        if self._calls <= _WARM_UP_CALLS:
            torch.cuda.synchronize()
            with torch.cuda.stream(self._stream):
                self._result = self._step(*self._inputs)
            torch.cuda.synchronize()
            return self._result.clone()
        if self._calls == _WARM_UP_CALLS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream, capture_error_mode="thread_local"):
                self._result = self._step(*self._inputs)
        self._graph.replay()
        return self._result.clone()
