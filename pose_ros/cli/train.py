"""Train or fine-tune a network. Run it again with the same --output to resume."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.allocator import keep_freed_memory
from pose_ros.cli.options import add_data_options

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", help="a YAML file, or a shipped recipe: uvit-n, uvit-t, detector or fine-tune")
    add_data_options(parser)
    parser.add_argument("--output", type=Path, required=True, help="the run's folder")
    parser.add_argument("--start", help="a checkpoint to start from, or the name of a shipped one")
    parser.add_argument("--device", help="such as cpu or cuda; by default cuda where there is one")
    parser.add_argument("--workers", type=int, default=0, choices=range(257), metavar="N", help="for augmentation")
    parser.add_argument("--cache", type=float, default=1.0, metavar="GB", help="memory for decoded photos")


def run(arguments: Namespace) -> None:
    from pose_ros.training.annotations import read_annotations
    from pose_ros.training.checkpoint import Checkpoint, shipped_checkpoint
    from pose_ros.training.export import export
    from pose_ros.training.recipe import read_recipe
    from pose_ros.training.trainer import Hardware, train

    keep_freed_memory(2**30)
    recipe = read_recipe(arguments.recipe)
    start = Checkpoint.load(shipped_checkpoint(arguments.start) or Path(arguments.start)) if arguments.start else None
    data = read_annotations(arguments.annotations, arguments.images)
    hardware = Hardware(arguments.device or Hardware.device, arguments.workers, arguments.cache)
    trained = train(recipe, data, arguments.output, hardware, start)
    trained.compact().save(arguments.output / "weights.pt")
    export(trained, arguments.output / "model.onnx")
    logger.info("Wrote %s. For curves: tensorboard --logdir %s", arguments.output / "model.onnx", arguments.output)
