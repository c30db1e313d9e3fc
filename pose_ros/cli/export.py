"""Write a network as a model file."""

import logging
import shutil
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from pose_ros.errors import PoseRosError
from pose_ros.files import replacing
from pose_ros.runtime.model_file import find_model, shipped_models

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--network", required=True, help="such as uvit-n, uvit-t or detector")
    parser.add_argument("--checkpoint", type=Path, help="by default the shipped one, or else random weights")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--small", action="store_true", help="store the large layers in 8 bits instead of 16")
    parser.add_argument("--size", type=int, nargs=2, metavar=("HEIGHT", "WIDTH"), help="by default the checkpoint's")


def run(arguments: Namespace) -> None:
    from pose_ros.networks import build_network
    from pose_ros.runtime.skeleton import COCO
    from pose_ros.training.checkpoint import Checkpoint, shipped_checkpoint
    from pose_ros.training.export import export

    path = arguments.checkpoint or shipped_checkpoint(arguments.network)
    if path is None and arguments.network in shipped_models():
        if arguments.size:
            raise PoseRosError(f"{arguments.network} ships without a checkpoint, which --size needs")
        with replacing(arguments.output) as scratch:
            shutil.copyfile(find_model(arguments.network), scratch)
        return
    if path is None:
        weights = build_network(arguments.network, len(COCO)).state_dict()
        checkpoint = Checkpoint(arguments.network, COCO, (256, 192), weights)
        logger.warning("%s ships with no weights: this model is untrained, and good only for timing", arguments.network)
    elif path.resolve() == arguments.output.resolve():
        raise PoseRosError("--output would overwrite the checkpoint")
    else:
        checkpoint = Checkpoint.load(path)
    if checkpoint.network != arguments.network:
        raise PoseRosError(f"{path} holds {checkpoint.network}, not {arguments.network}")
    if arguments.size:
        if not all(32 <= side <= 1024 and side % 8 == 0 for side in arguments.size):
            raise PoseRosError("--size takes multiples of 8, from 32 to 1024")
        checkpoint = replace(checkpoint, input_size=tuple(arguments.size))
    export(checkpoint, arguments.output, small=arguments.small)
