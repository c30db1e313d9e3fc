"""Train or fine-tune a network. Run it again with the same --output to resume."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.allocator import keep_freed_memory
from pose_ros.cli.options import add_data_options

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recipe", help="a YAML file, or a shipped recipe such as fine-tune, uvit-n or paper-uvit")
    parser.add_argument("--network", help="in place of the recipe's")
    add_data_options(parser)
    parser.add_argument("--output", type=Path, required=True, help="the run's folder")
    parser.add_argument("--start", help="a checkpoint to start from, or the name of a shipped one")
    parser.add_argument("--teacher", type=Path, help="an ONNX heatmap network to learn from as well")
    parser.add_argument("--device", help="such as cpu or cuda; by default cuda where there is one")
    parser.add_argument("--workers", type=int, choices=range(257), metavar="N", help="that prepare batches")
    parser.add_argument("--cache", type=float, default=1.0, metavar="GB", help="memory for decoded photos")


def run(arguments: Namespace) -> None:
    from pose_ros.training.checkpoint import Checkpoint, shipped_checkpoint
    from pose_ros.training.export import export
    from pose_ros.training.formats import read_annotations
    from pose_ros.training.hardware import open_hardware
    from pose_ros.training.recipe import read_recipe
    from pose_ros.training.teacher import Teacher
    from pose_ros.training.trainer import train

    keep_freed_memory(2**30)
    start = Checkpoint.load(shipped_checkpoint(arguments.start) or Path(arguments.start)) if arguments.start else None
    recipe = read_recipe(arguments.recipe, arguments.network or (start.network if start else None))
    recipe = recipe.model_copy(update={"network": arguments.network or recipe.network})
    data = read_annotations(arguments.annotations, arguments.images)
    with open_hardware(arguments.device, arguments.workers, arguments.cache) as hardware:
        teacher = Teacher(arguments.teacher, hardware.device) if arguments.teacher else None
        trained = train(recipe, data, arguments.output, hardware, start, teacher)
    if hardware.rank == 0:
        model = arguments.output / "model.onnx"
        trained.compact().save(arguments.output / "weights.pt")
        export(trained, model)
        logger.info("Wrote %s. For curves: tensorboard --logdir %s", model, arguments.output)
