"""One step of learning: a batch's loss, its gradients, and the change to the weights."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from pose_ros.networks import DETECTOR
from pose_ros.networks.decoding import normalise
from pose_ros.training.batches import Batch
from pose_ros.training.hardware import Hardware, fused, send
from pose_ros.training.losses import detection_loss, mse_loss, softmax_loss
from pose_ros.training.optimisers import Optimisers
from pose_ros.training.recipe import Recipe
from pose_ros.training.replay import Replayed
from pose_ros.training.teacher import Teacher


class Learner:
    def __init__(self, network: nn.Module, recipe: Recipe, hardware: Hardware, teacher: Teacher | None = None) -> None:
        self.optimisers = Optimisers(network, recipe, hardware.dtype)
        self._recipe, self._teacher, self._device = recipe, teacher, hardware.device
        self._bfloat16 = hardware.dtype == torch.bfloat16
        alone = hardware.processes == 1
        self._network = network if alone else DistributedDataParallel(network)
        self._fused_loss = fused(self._loss, hardware.device)
        self._update: Callable[..., Tensor] = self._descend
        if alone and hardware.device.type == "cuda":
            self._update = Replayed(self._descend)

    def step(self, number: int, batch: Batch) -> Tensor:
        """Returns the loss, still on the device."""
        rate_factor = send(np.array(self._recipe.rate_factor(number), np.float32), self._device)
        with self._precision():
            heatmaps = [self._teacher.heatmaps(batch.clean)] if self._teacher else []
        return self._update(rate_factor, batch.images, batch.targets, *heatmaps)

    def _descend(self, rate_factor: Tensor, *batch: Tensor) -> Tensor:
        loss = self._fused_loss(*batch)
        loss.backward()
        self.optimisers.step(rate_factor)
        return loss.detach()

    def _loss(self, images: Tensor, targets: Tensor, heatmaps: Tensor | None = None) -> Tensor:
        with self._precision():
            maps = self._network(normalise(images)).float()
        if self._recipe.network == DETECTOR:
            return detection_loss(maps, targets)
        if self._recipe.loss == "mse":
            return mse_loss(maps, targets, images.shape[1], self._recipe.mse_sigma)
        taught = self._teacher.on_cells(heatmaps, *maps.shape[2:]) if self._teacher and heatmaps is not None else None
        return softmax_loss(maps, targets, images.shape[1], taught)

    def _precision(self) -> torch.autocast:
        return torch.autocast("cuda" if self._device.type == "cuda" else "cpu", torch.bfloat16, enabled=self._bfloat16)
