"""Make a model file of a third-party ONNX network: heatmaps, SimCC, or a YOLOX or RTMDet detector."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.errors import PoseRosError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("network", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument(
        "--size",
        type=int,
        nargs=2,
        default=(320, 320),
        metavar=("HEIGHT", "WIDTH"),
        help="if a detector leaves it open",
    )
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--detector", choices=("yolox", "rtmdet"), help="the network is a person detector of this family")
    kind.add_argument("--flip", action="store_true", help="average with the mirror image, at twice the cost")


def run(arguments: Namespace) -> None:
    from pose_ros.training.wrapping.detectors import wrap_detector
    from pose_ros.training.wrapping.pose import wrap_pose_network

    if arguments.network.resolve() == arguments.output.resolve():
        raise PoseRosError("--output would overwrite the network")
    if not all(32 <= side <= 2048 and side % 32 == 0 for side in arguments.size):
        raise PoseRosError("--size takes multiples of 32, from 32 to 2048")
    if arguments.detector:
        wrap_detector(arguments.network, arguments.output, arguments.detector, tuple(arguments.size))
    else:
        wrap_pose_network(arguments.network, arguments.output, flip=arguments.flip)
