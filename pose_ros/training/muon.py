"""The Muon optimiser, for convolutions too: PyTorch's own takes only matrices and always works in bfloat16."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], rate: float, weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(weights, {"lr": rate, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> Any:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                by_shape[weight.shape].append(weight)
                if not self.state[weight]:
                    self.state[weight]["momentum"] = torch.zeros_like(weight)
            torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])
            for weights in by_shape.values():
                self._descend(weights, group["lr"])

    def _descend(self, weights: list[Tensor], rate: Tensor) -> None:
        """Weights of one shape go together, as each alone is too small to occupy a GPU."""
        gradients: list[Any] = [weight.grad for weight in weights]
        momenta = [self.state[weight]["momentum"] for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        directions = torch.stack(torch._foreach_lerp(gradients, momenta, _MOMENTUM))
        matrices = directions.to(self._dtype).flatten(2)
        gain = max(1.0, matrices.shape[1] / matrices.shape[2]) ** 0.5
        changes = _orthogonalise(matrices).float().reshape(directions.shape) * (rate * gain)
        torch._foreach_sub_(weights, changes.unbind())


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Brings all singular values near 1 by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        grams = matrices @ matrices.mT
        matrices = matrices.baddbmm(grams.baddbmm(grams, grams, beta=-4.775, alpha=2.0315), matrices, beta=3.4445)
    return matrices
