"""The training loop."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from pose_ros.errors import PoseRosError
from pose_ros.networks import DETECTOR, build_network
from pose_ros.networks.detector import PersonDetector
from pose_ros.networks.soca_prnet import SOCAPRNet
from pose_ros.runtime.skeleton import Skeleton
from pose_ros.training.batches import Batches
from pose_ros.training.checkpoint import Checkpoint
from pose_ros.training.detector_samples import DetectorSamples
from pose_ros.training.hardware import Hardware
from pose_ros.training.labels import Annotations
from pose_ros.training.learner import Learner
from pose_ros.training.pose_samples import PoseSamples
from pose_ros.training.recipe import Recipe
from pose_ros.training.teacher import Teacher

logger = logging.getLogger(__name__)
_SAVE_EVERY = 200


def train(
    recipe: Recipe,
    data: Annotations,
    folder: Path,
    hardware: Hardware,
    start: Checkpoint | None = None,
    teacher: Teacher | None = None,
) -> Checkpoint:
    """Trains into `folder`, from the run that is there if any, else from `start` or from scratch."""
    torch.set_flush_denormal(True)  # softmax tails would otherwise slow a CPU down
    if teacher:
        teacher.check(recipe, data.skeleton)
    path, writes = folder / "last.pt", hardware.rank == 0
    resumed = hardware.from_first_process(Checkpoint.load(path) if writes and path.exists() else None)
    network = _network(recipe, data.skeleton, resumed or start)
    network.to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    photos = [p for p in data.photos if p.people or not recipe.hold_out_empty or p.id % recipe.hold_out_empty]
    samples = (
        DetectorSamples(photos, recipe) if recipe.network == DETECTOR else PoseSamples(photos, data.skeleton, recipe)
    )
    recipe = recipe.in_steps(len(samples))
    learner = Learner(network, recipe, hardware, teacher)
    size = recipe.model_size or recipe.stages[-1].size
    saved = Checkpoint(recipe.network, data.skeleton, size, network.state_dict())
    saved = replace(saved, options=recipe.options, loss=recipe.loss, flip_test=recipe.flip_test)
    if resumed:
        logger.info("Resuming %s at step %d of %d", path, resumed.step, recipe.steps)
        learner.optimisers.restore(resumed.optimisers)
        saved = replace(saved, step=resumed.step)

    batches = Batches(samples, photos, recipe, hardware).starting_at(saved.step)
    progress = tqdm(
        batches, recipe.network, recipe.steps, initial=saved.step, unit="step", mininterval=1, disable=not writes
    )
    recent: list[Tensor] = []
    with ExitStack() as files:
        curves = files.enter_context(SummaryWriter(str(folder), purge_step=saved.step + 1)) if writes else None
        for step, batch in enumerate(progress, saved.step):
            recent.append(learner.step(step, batch))
            done = step + 1
            if done % _SAVE_EVERY and done < recipe.steps:
                continue
            mean_loss = torch.stack(recent).mean()
            recent.clear()
            if not mean_loss.isfinite():
                raise PoseRosError(f"the loss is no longer finite at step {done}: lower the rates and resume")
            saved = replace(saved, weights=network.state_dict(), step=done, optimisers=learner.optimisers.states())
            if curves:
                progress.set_postfix(loss=f"{mean_loss:.4g}")
                curves.add_scalar("loss", mean_loss, done)
                curves.add_scalar("rate_factor", recipe.rate_factor(step), done)
                saved.save(path)
    return saved


def _network(recipe: Recipe, skeleton: Skeleton, start: Checkpoint | None) -> nn.Module:
    if start:
        theirs, ours = (f"{each.network} {each.options or ''}".strip() for each in (start, recipe))
        if (start.network, start.options) != (recipe.network, recipe.options):
            raise PoseRosError(f"the checkpoint holds {theirs}, but the recipe trains {ours}")
        if start.skeleton.joints != skeleton.joints:
            raise PoseRosError("the checkpoint and the annotations name different joints")
        return start.build()
    torch.manual_seed(recipe.seed)
    network = build_network(recipe.network, len(skeleton), recipe.options)
    if recipe.imagenet and isinstance(network, PersonDetector | SOCAPRNet):
        network.load_imagenet(load_file(hf_hub_download(network.imagenet, "model.safetensors")))
    return network
