"""A run's optimisers, stepped together under the recipe's schedule."""

from typing import Any

import torch
from torch import nn

from pose_ros.training.muon import Muon
from pose_ros.training.recipe import Recipe


class Optimisers:
    def __init__(self, network: nn.Module, recipe: Recipe, dtype: torch.dtype) -> None:
        self._recipe = recipe
        parameters = list(network.parameters())
        self._rates: dict[torch.optim.Optimizer, float] = {}
        weight_decay = recipe.weight_decay
        if recipe.optimiser == "muon":
            # Muon takes the hidden layers that mix channels; AdamW the first and last layers, biases and the like.
            last_layer = [parameter for parameter in parameters if parameter.ndim > 1][-1]
            hidden = {p: None for p in parameters if p.ndim > 1 and p.shape[1] > 3 and p is not last_layer}
            self._rates[Muon(hidden.keys(), recipe.muon_rate, weight_decay, dtype)] = recipe.muon_rate
            parameters, weight_decay = [parameter for parameter in parameters if parameter not in hidden], 0
        self._rates[torch.optim.AdamW(parameters, weight_decay=weight_decay, fused=True)] = recipe.adam_rate

    def step(self, number: int) -> None:
        for optimiser, rate in self._rates.items():
            optimiser.param_groups[0]["lr"] = rate * self._recipe.rate_factor(number)
            optimiser.step()
            optimiser.zero_grad()

    def states(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._rates]

    def restore(self, states: list[dict[str, Any]]) -> None:
        for optimiser, state in zip(self._rates, states, strict=False):
            optimiser.load_state_dict(state)
