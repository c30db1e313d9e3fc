"""Time the pipeline on this machine, stage by stage."""

import resource
import time
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable
from itertools import islice, repeat
from typing import Any

import numpy as np

from pose_ros.cli.options import add_model_options, open_pipeline
from pose_ros.errors import PoseRosError
from pose_ros.media import SAMPLE_PHOTO, read_frames

_RATE = 30


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", nargs="?", default=str(SAMPLE_PHOTO), help="a video, or a photo to repeat at 30 Hz")
    add_model_options(parser)
    parser.add_argument("--frames", type=int, default=300)


def run(arguments: Namespace) -> None:
    if arguments.frames < 1:
        raise PoseRosError("--frames must be at least 1")
    pipeline = open_pipeline(arguments)
    frames = read_frames(arguments.input)
    first = next(frames)
    pipeline(first.image)  # the first run allocates
    spent: dict[str, float] = defaultdict(float)

    def time_calls(owner: object, method: str, stage: str) -> None:
        call: Callable[..., Any] = getattr(owner, method)

        def timed(*values: Any) -> Any:
            start = time.perf_counter()
            result = call(*values)
            spent[stage] += time.perf_counter() - start
            return result

        setattr(owner, method, timed)

    time_calls(pipeline.finder, "detect", "detector")
    time_calls(pipeline.estimator, "estimate", "crops and pose network")
    times, skeletons = [], 0
    for index, frame in enumerate(islice(repeat(first) if first.stamp is None else frames, arguments.frames)):
        start = time.perf_counter()
        skeletons += len(pipeline(frame.image, frame.stamp or index / _RATE))
        times.append(time.perf_counter() - start)
    if not times:
        raise PoseRosError(f"{arguments.input} has only one frame")

    total, model = sum(times), pipeline.estimator.model
    height, width = first.image.shape[:2]
    print(f"{model.info.network} on {model.backend.name}: {len(times)} frames of {width}x{height}")
    figures = {
        "people per frame": skeletons / len(times),
        **{f"{stage} (ms per frame)": 1000 * seconds / len(times) for stage, seconds in spent.items()},
        "tracking and 3D (ms per frame)": 1000 * (total - sum(spent.values())) / len(times),
        "frames per second": len(times) / total,
        "skeletons per second": skeletons / total,
        "95th percentile latency (ms)": 1000 * np.percentile(times, 95),
        "peak memory (MB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    for name, value in figures.items():
        print(f"{name:<40}{value:8.1f}")
