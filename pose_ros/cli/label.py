"""Turn photos, a video or a rosbag2 recording into a model-labelled COCO data set."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pose_ros.cli.options import add_model_options, open_pipeline
from pose_ros.errors import PoseRosError
from pose_ros.media import is_webcam, read_frames
from pose_ros.perception.pipeline import MOST_PEOPLE, Settings

logger = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", help="a folder of photos, a video, or a recording's folder or file")
    add_model_options(parser)
    parser.add_argument("--output", type=Path, required=True, help="a new folder, for annotations.json and images")
    parser.add_argument("--every", type=float, default=0.5, metavar="SECONDS", help="between the frames that are kept")
    parser.add_argument("--topic", help="of a recording with several cameras")


def run(arguments: Namespace) -> None:
    from pose_ros.ros.bags import is_bag, read_bag
    from pose_ros.training.labelling import label

    if is_webcam(arguments.input):
        raise PoseRosError("a webcam has no end: record it first")
    if not arguments.every >= 0:
        raise PoseRosError("--every must be 0 or more")
    path = Path(arguments.input).expanduser()
    frames = read_bag(path, arguments.topic) if is_bag(path) else read_frames(arguments.input)
    data = label(frames, open_pipeline(arguments, Settings(max_people=MOST_PEOPLE)), arguments.output, arguments.every)
    people = sum(len(photo.posed) for photo in data.photos)
    logger.info("Wrote %d photos with %d model-labelled people to %s", len(data.photos), people, arguments.output)
