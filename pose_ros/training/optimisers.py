"""A run's optimisers, stepped together."""

from typing import Any

import torch
from torch import Tensor, nn

from pose_ros.training.muon import Muon
from pose_ros.training.recipe import Recipe


class Optimisers:
    def __init__(self, network: nn.Module, recipe: Recipe, dtype: torch.dtype) -> None:
        parameters = list(network.parameters())
        self._rates: dict[torch.optim.Optimizer, float] = {}
        weight_decay = recipe.weight_decay
        if recipe.optimiser == "muon":
            # Muon takes the hidden layers that mix channels; AdamW the first and last layers, biases and the like.
            last_layer = [parameter for parameter in parameters if parameter.ndim > 1][-1]
            hidden = {p: None for p in parameters if p.ndim > 1 and p.shape[1] > 3 and p is not last_layer}
            self._rates[Muon(hidden.keys(), recipe.muon_rate, weight_decay, dtype)] = recipe.muon_rate
            parameters, weight_decay = [parameter for parameter in parameters if parameter not in hidden], 0
        adam = torch.optim.AdamW(parameters, weight_decay=weight_decay, fused=True, capturable=parameters[0].is_cuda)
        self._rates[adam] = recipe.adam_rate

    def step(self, rate_factor: Tensor) -> None:
        """The factor is a tensor, as a CUDA graph would hold a number fixed."""
        for optimiser, rate in self._rates.items():
            optimiser.param_groups[0]["lr"] = rate * rate_factor
            optimiser.step()
            optimiser.zero_grad()

    def states(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._rates]

    def restore(self, states: list[dict[str, Any]]) -> None:
        for optimiser, state in zip(self._rates, states, strict=False):
            # The settings stay this run's, which may be on another kind of device.
            optimiser.load_state_dict({**optimiser.state_dict(), "state": state["state"]})
