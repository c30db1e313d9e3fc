"""The training loop."""

import logging
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from pose_ros.errors import PoseRosError
from pose_ros.networks import DETECTOR, build_network
from pose_ros.networks.decoding import normalise
from pose_ros.networks.detector import IMAGENET_WEIGHTS, PersonDetector
from pose_ros.training.annotations import Annotations
from pose_ros.training.checkpoint import Checkpoint
from pose_ros.training.detector_samples import DetectorSamples
from pose_ros.training.losses import detection_loss, heatmap_loss
from pose_ros.training.muon import Muon
from pose_ros.training.photo_cache import PhotoCache
from pose_ros.training.pose_samples import PoseSamples
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import Batches, Samples

logger = logging.getLogger(__name__)
_SAVE_EVERY = 200


@dataclass(frozen=True)
class Hardware:
    device: str = "cuda" if torch.cuda.is_available() else "cpu"
    workers: int = 0
    cache_gigabytes: float = 1.0

    @property
    def dtype(self) -> torch.dtype:
        """bfloat16 only where it is native: emulated, it is far slower than float32."""
        native = torch.cuda.is_bf16_supported() if self.device != "cpu" else torch.cpu._is_avx512_bf16_supported()
        return torch.bfloat16 if native else torch.float32


def train(
    recipe: Recipe, data: Annotations, folder: Path, hardware: Hardware, start: Checkpoint | None = None
) -> Checkpoint:
    """Trains into `folder`, from the run that is there if any, else from `start` or from scratch."""
    torch.set_flush_denormal(True)  # softmax tails would otherwise slow a CPU down
    path = folder / "last.pt"
    resumed = Checkpoint.load(path) if path.exists() else None
    network = _network(recipe, data, resumed or start)
    network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimisers = _optimisers(network, recipe, hardware.dtype)
    rates = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    first = resumed.step if resumed else 0
    if resumed:
        logger.info("Resuming %s at step %d of %d", path, first, recipe.steps)
        for optimiser, state in zip(optimisers, resumed.optimisers, strict=False):
            optimiser.load_state_dict(state)

    def checkpoint(step: int) -> Checkpoint:
        size = recipe.model_size or recipe.size_at(step - 1)
        states = [optimiser.state_dict() for optimiser in optimisers]
        return Checkpoint(recipe.network, data.skeleton, size, network.state_dict(), step, states)

    def batch_loss(images: Tensor, targets: Tensor) -> Tensor:
        with torch.autocast(images.device.type, torch.bfloat16, enabled=mixed):
            outputs = network(normalise(images)).float()
        if recipe.network == DETECTOR:
            return detection_loss(outputs, targets)
        return heatmap_loss(outputs, targets, images.shape[1])

    mixed = hardware.dtype == torch.bfloat16
    steps = range(first, recipe.steps)
    samples = _samples(recipe, data, PhotoCache(hardware.cache_gigabytes / max(hardware.workers, 1)))
    batches = DataLoader(Batches(samples, recipe), None, sampler=steps, num_workers=hardware.workers)
    progress = tqdm(batches, recipe.network, total=recipe.steps, initial=first, unit="step", mininterval=1)
    recent: list[Tensor] = []
    with SummaryWriter(str(folder), purge_step=first + 1) as curves:
        for step, (images, targets) in enumerate(progress, first):
            loss = batch_loss(images.to(hardware.device), targets.to(hardware.device))
            loss.backward()
            for optimiser, base_rates in zip(optimisers, rates, strict=True):
                for group, rate in zip(optimiser.param_groups, base_rates, strict=True):
                    group["lr"] = rate * recipe.rate_factor(step)
                optimiser.step()
                optimiser.zero_grad()
            recent.append(loss.detach())
            done = step + 1
            if done % _SAVE_EVERY == 0 or done == recipe.steps:
                mean_loss = torch.stack(recent).mean()
                if not mean_loss.isfinite():
                    raise PoseRosError(f"the loss is no longer finite at step {done}: lower the rates and resume")
                recent.clear()
                progress.set_postfix(loss=f"{mean_loss:.4f}")
                curves.add_scalar("loss", mean_loss, done)
                curves.add_scalar("rate_factor", recipe.rate_factor(step), done)
                checkpoint(done).save(path)
    return checkpoint(max(first, recipe.steps))


def _network(recipe: Recipe, data: Annotations, start: Checkpoint | None) -> nn.Module:
    if start:
        if start.network != recipe.network:
            raise PoseRosError(f"the checkpoint holds {start.network}, but the recipe trains {recipe.network}")
        if start.skeleton.joints != data.skeleton.joints:
            raise PoseRosError("the checkpoint and the annotations name different joints")
        return start.build()
    torch.manual_seed(recipe.seed)
    network = build_network(recipe.network, len(data.skeleton))
    if isinstance(network, PersonDetector):
        network.load_imagenet(load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors")))
    return network


def _samples(recipe: Recipe, data: Annotations, cache: PhotoCache) -> Samples:
    held_out = recipe.hold_out_empty
    photos = [photo for photo in data.photos if photo.people or not held_out or photo.id % held_out]
    if recipe.network == DETECTOR:
        return DetectorSamples(photos, recipe, cache)
    return PoseSamples(photos, data.skeleton, recipe, cache)


def _optimisers(network: nn.Module, recipe: Recipe, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    """Muon for the hidden layers that mix channels; AdamW for the first and last layers, biases and the like."""
    parameters = list(network.parameters())
    last_layer = [parameter for parameter in parameters if parameter.ndim > 1][-1]
    hidden = {p for p in parameters if p.ndim > 1 and p.shape[1] > 3 and p is not last_layer}
    return [
        Muon([p for p in parameters if p in hidden], recipe.muon_rate, recipe.weight_decay, dtype),
        torch.optim.AdamW([p for p in parameters if p not in hidden], recipe.adam_rate, weight_decay=0, fused=True),
    ]
