"""The device that a run uses, and its place among the processes that torchrun started."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, distributed

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError

T = TypeVar("T")
_PHOTO_SHARE = 0.6  # of a GPU's free memory


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    workers: int = 0
    cache_gigabytes: float = 1.0
    rank: int = 0
    processes: int = 1

    @property
    def dtype(self) -> torch.dtype:
        """bfloat16 only where it is native: emulated, it is far slower than float32."""
        on_gpu = self.device.type == "cuda"
        native = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
        return torch.bfloat16 if native else torch.float32

    def has_room_for(self, photo_bytes: Iterable[int]) -> bool:
        return self.device.type == "cuda" and sum(photo_bytes) < _PHOTO_SHARE * torch.cuda.mem_get_info(self.device)[0]

    def share_of(self, batch_size: int) -> int:
        share, rest = divmod(batch_size, self.processes)
        if rest or share < 2:
            raise PoseRosError(f"a batch_size of {batch_size} does not give {self.processes} processes 2 or more each")
        return share

    def from_first_process(self, value: T) -> T:
        values = [value]
        if self.processes > 1:
            distributed.broadcast_object_list(values)
        return values[0]


def send(values: Array | Tensor, device: torch.device) -> Tensor:
    """Through pinned memory, as any other copy waits for all that the GPU has yet to do."""
    tensor = torch.as_tensor(values)
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def fused(function: Callable[..., Tensor], device: torch.device) -> Callable[..., Tensor]:
    """Compiled for a GPU, where passes over memory take more time than arithmetic does."""
    return torch.compile(function, dynamic=False) if device.type == "cuda" else function


@contextmanager
def open_hardware(device_name: str | None, workers: int | None, cache_gigabytes: float) -> Iterator[Hardware]:
    has_gpu = torch.cuda.is_available()
    try:
        device = torch.device(device_name or ("cuda" if has_gpu else "cpu"))
    except RuntimeError as error:
        raise PoseRosError(f"there is no device '{device_name}': choose cpu or cuda") from error
    if device.type == "cuda":
        if not has_gpu:
            raise PoseRosError("PyTorch finds no CUDA device")
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", device.index or 0)))
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
    if workers is None:  # a GPU needs the cores to plan for it; a CPU needs them for the network
        cores = len(os.sched_getaffinity(0)) // int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        workers = max(cores - 1, 0) if device.type == "cuda" else 0
    if not distributed.is_torchelastic_launched():
        yield Hardware(device, workers, cache_gigabytes)
        return
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Hardware(device, workers, cache_gigabytes, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
