"""Options that several subcommands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.perception.pipeline import Pipeline, Settings
from pose_ros.runtime.model import BACKENDS


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", default="auto", help="auto, the name of a shipped model, or an ONNX file")
    parser.add_argument("--detector", default="auto", help="the person detector, chosen in the same way")
    parser.add_argument("--backend", default="auto", choices=BACKENDS)
    parser.add_argument("--threads", type=int, default=0, choices=range(65), metavar="N", help="for ONNX Runtime")


def open_pipeline(arguments: Namespace, settings: Settings | None = None) -> Pipeline:
    return Pipeline(
        arguments.model,
        detector=arguments.detector,
        backend=arguments.backend,
        threads=arguments.threads,
        settings=settings,
    )


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--annotations", type=Path, required=True, help="COCO or MPII JSON, or Ultralytics YAML or labels"
    )
    parser.add_argument("--images", type=Path, required=True, help="the folder of its photos")
