"""Checkpoints: a network's weights and, while a run is unfinished, what it needs to resume."""

import pickle
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from torch import nn

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.files import replacing
from pose_ros.networks import Options, build_network
from pose_ros.networks.decoding import Loss
from pose_ros.runtime.model_file import WEIGHTS
from pose_ros.runtime.skeleton import Skeleton

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    network: str
    skeleton: Skeleton
    input_size: Size
    weights: dict[str, torch.Tensor]
    step: int = 0
    optimisers: list[dict[str, Any]] = field(default_factory=list)
    options: Options = field(default_factory=dict)
    loss: Loss = "softmax"
    flip_test: bool = False

    def build(self) -> nn.Module:
        network = build_network(self.network, len(self.skeleton), self.options)
        try:
            network.load_state_dict(self.weights)
        except RuntimeError as error:
            raise PoseRosError(f"the checkpoint's weights do not fit the layers of {self.network}") from error
        return network

    def compact(self) -> "Checkpoint":
        """Only what fine-tuning needs, with the large tensors in fp16."""
        weights = {name: tensor.half() if tensor.ndim > 1 else tensor for name, tensor in self.weights.items()}
        return replace(self, weights=weights, optimisers=[])

    def save(self, path: Path) -> None:
        with replacing(path) as scratch:
            torch.save({**vars(self), "skeleton": asdict(self.skeleton), "format_version": FORMAT_VERSION}, scratch)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        if not path.is_file():
            shipped = ", ".join(sorted(each.stem for each in WEIGHTS.glob("*.pt")))
            raise PoseRosError(f"'{path}' is neither a file nor a shipped checkpoint ({shipped})")
        try:
            # weights_only: a checkpoint from a stranger must not run code.
            fields = dict(torch.load(path, map_location="cpu", weights_only=True))
            version = fields.pop("format_version")
            if version > FORMAT_VERSION:
                raise PoseRosError(f"{path} has format version {version}: upgrade pose_ros to read it")
            return cls(**{**fields, "skeleton": Skeleton.from_dict(fields["skeleton"])})
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError, ValueError) as error:
            raise PoseRosError(f"{path} is damaged, or is not a pose_ros checkpoint") from error


def shipped_checkpoint(network: str) -> Path | None:
    return next((path for path in WEIGHTS.glob("*.pt") if path.stem == network), None)
