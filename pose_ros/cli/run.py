"""Find people in a photo, folder or video, without ROS. Prints one JSON line per frame."""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from pose_ros.cli.options import add_model_options, open_pipeline
from pose_ros.errors import PoseRosError
from pose_ros.files import replacing
from pose_ros.media import Frame, is_webcam, read_frames
from pose_ros.perception.drawing import draw_people
from pose_ros.perception.people import People
from pose_ros.perception.pipeline import Settings
from pose_ros.perception.rotation import ROTATIONS
from pose_ros.rendering import frame_writer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", help="a photo, a folder of photos, a video or a webcam's index")
    add_model_options(parser)
    parser.add_argument("--json", type=Path, help="write the lines to this file instead")
    parser.add_argument("--render", type=Path, help="save the annotated photo, folder or video")
    parser.add_argument("--min-score", type=float, default=Settings.min_score)
    parser.add_argument("--max-people", type=int, default=Settings.max_people)
    parser.add_argument("--rotation", type=int, default=0, choices=ROTATIONS, help="clockwise, to make it upright")


def run(arguments: Namespace) -> None:
    paths = [path.resolve() for path in (Path(arguments.input).expanduser(), arguments.json, arguments.render) if path]
    if len(set(paths)) < len(paths):
        raise PoseRosError("the input, --json and --render must be different files")
    settings = Settings(arguments.min_score, arguments.max_people, rotation=arguments.rotation)
    pipeline = open_pipeline(arguments, settings)
    with ExitStack() as outputs:
        lines = sys.stdout
        if arguments.json:
            lines = outputs.enter_context(outputs.enter_context(replacing(arguments.json)).open("w"))
        render = arguments.render and outputs.enter_context(frame_writer(arguments.render, arguments.input))
        if is_webcam(arguments.input):  # Ctrl-C is its only end, so what was recorded is kept
            outputs.enter_context(suppress(KeyboardInterrupt))
        for index, frame in enumerate(read_frames(arguments.input)):
            people = pipeline(frame.image, frame.stamp)
            print(json.dumps(_record(index, frame, people)), file=lines, flush=not arguments.json)
            if render:
                draw_people(frame.image, people)
                render(frame)


def _record(index: int, frame: Frame, people: People) -> dict[str, Any]:
    columns = people.ids, people.scores.round(3), people.boxes.round(1), people.keypoints.round(3)
    poses = [
        {"id": person_id, "score": score, "box": box, "keypoints": keypoints}
        for person_id, score, box, keypoints in zip(*(column.tolist() for column in columns), strict=True)
    ]
    record = {"frame": index, "stamp": round(frame.stamp or 0.0, 6), "poses": poses}
    if frame.path:
        record["file"] = frame.path.name
    if people.left_out:
        record["left_out"] = people.left_out
    return record
