"""Make a model file of a third-party ONNX pose network with heatmap or SimCC output."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.errors import PoseRosError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", type=Path, help="takes RGB at ImageNet's mean and deviation; COCO's joints first")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--flip", action="store_true", help="average with the mirror image, at twice the cost")


def run(arguments: Namespace) -> None:
    from pose_ros.training.wrapping import wrap

    if arguments.network.resolve() == arguments.output.resolve():
        raise PoseRosError("--output would overwrite the network")
    wrap(arguments.network, arguments.output, flip=arguments.flip)
