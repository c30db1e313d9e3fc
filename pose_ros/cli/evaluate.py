"""Score a model on labelled photos, through the code that the node runs."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.cli.options import add_data_options, add_model_options, open_pipeline
from pose_ros.errors import PoseRosError
from pose_ros.files import replacing
from pose_ros.perception.pipeline import Settings


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    add_model_options(parser)
    parser.add_argument("--boxes", default="truth", choices=("truth", "detector"))
    parser.add_argument("--min-score", type=float, default=Settings.min_score, help="with the detector's boxes")
    parser.add_argument("--results", type=Path, help="also write the skeletons, in COCO's result format")


def run(arguments: Namespace) -> None:
    from pose_ros.training.evaluation import pckh, predict, score
    from pose_ros.training.formats import read_annotations

    if arguments.results and arguments.results.resolve() == arguments.annotations.resolve():
        raise PoseRosError("--results would overwrite the annotations")
    data = read_annotations(arguments.annotations, arguments.images)
    pipeline = open_pipeline(arguments, Settings(min_score=arguments.min_score))
    results = predict(pipeline, data, true_boxes=arguments.boxes == "truth")
    if arguments.results:
        with replacing(arguments.results) as scratch:
            scratch.write_text(json.dumps(results))
    print(json.dumps(score(results, data) | (pckh(results, data) if arguments.boxes == "truth" else {})))
