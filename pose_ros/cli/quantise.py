"""Make an INT8 copy of a model, which runs faster on a CPU. Score it before relying on it."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.errors import PoseRosError
from pose_ros.media import read_frames
from pose_ros.runtime.model_file import find_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="the name of a shipped model, or a model file")
    parser.add_argument("--footage", required=True, help="a folder of photos or a video that shows people")
    parser.add_argument("--output", type=Path, required=True)


def run(arguments: Namespace) -> None:
    from pose_ros.training.quantisation import quantise

    source = find_model(arguments.model)
    if arguments.output.resolve() in (source.resolve(), Path(arguments.footage).resolve()):
        raise PoseRosError("--output would overwrite the model or the footage")
    quantise(source, read_frames(arguments.footage), arguments.output)
