"""Our pipeline beside MMPose's real-time one and MediaPipe: AP on photos, then speed on the same frames.

Install requirements/benchmarks.txt first. docs/performance.md has the command.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import contenders
import cv2
import matplotlib.pyplot as plt
import numpy as np
from crowds import crowd

from pose_ros.media import Frame, read_frames, read_image
from pose_ros.perception.estimator import person_scores
from pose_ros.training.evaluation import score
from pose_ros.training.formats import read_annotations
from pose_ros.training.labels import Annotations

FRAMES, ROUNDS = 60, 3
PLOTTED = "1 in 640x480"


def average_precision(run: contenders.Contender, data: Annotations) -> float:
    results = []
    for photo in data.photos:
        people = run(Frame(read_image(photo.path)))
        for joints, sureness in zip(people, person_scores(people).tolist(), strict=True):
            results.append(
                {"image_id": photo.id, "category_id": 1, "keypoints": joints.ravel().tolist(), "score": sureness}
            )
    return score(results, data)["AP"]


def clips(data: Annotations, videos: list[str]) -> Iterator[tuple[str, list[Frame]]]:
    for height, width in ((480, 640), (1080, 1920)):
        for people in (1, 4, 10):
            yield f"{people} in {width}x{height}", crowd(data, people, (height, width), FRAMES)
    for video in videos:
        frames = enumerate(islice(read_frames(video), 2 * FRAMES))
        yield Path(video).stem, [Frame(frame.image, index / 30) for index, frame in frames]


def race(entrants: dict[str, contenders.Contender], frames: list[Frame]) -> dict[str, tuple[float, float]]:
    """Each one's median milliseconds a frame and skeletons a frame, over rounds in which they take turns."""
    rounds = {name: [] for name in entrants}
    for _ in range(ROUNDS):
        for name, run in entrants.items():
            start = time.perf_counter()
            skeletons = sum(len(run(frame)) for frame in frames)
            rounds[name].append((1000 * (time.perf_counter() - start), skeletons))
    return {name: tuple(np.median(figures, 0) / len(frames)) for name, figures in rounds.items()}


def report(clip: str, results: dict[str, tuple[float, float]]) -> None:
    for name, (milliseconds, people) in results.items():
        rate = 1000 * people / milliseconds
        print(f"{clip:<32}{name:<28}{people:5.1f} people {milliseconds:6.2f} ms {rate:5.0f} skeletons/s", flush=True)


def plot(accuracy: dict[str, float], results: dict[str, tuple[float, float]], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(6, 3.2), layout="constrained")
    for name, (milliseconds, _) in results.items():
        axes.scatter(milliseconds, accuracy[name], label=name)
    axes.set(xlabel=f"ms a frame ({PLOTTED})", ylabel="AP, whole pipeline", xlim=0, ylim=(0, 70))
    axes.legend(loc="lower left")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds val.json and val")
    parser.add_argument("--peer", nargs=2, required=True, metavar=("RTMDET_NANO", "RTMPOSE_S"))
    parser.add_argument("--wrapped", nargs=2, required=True, metavar=("DETECTOR", "MODEL"), help="the same two")
    parser.add_argument("--videos", nargs="*", default=[], help="played as if at 30 Hz")
    parser.add_argument("--plot", type=Path, default=Path("peers.png"))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    data = read_annotations(arguments.data / "val.json", arguments.data / "val")
    entrants = {
        "pose_ros": contenders.ours(),
        "pose_ros, float": contenders.ours("uvit-n", "detector"),
        "pose_ros, MMPose's networks": contenders.ours(*arguments.wrapped[::-1]),
        "MMPose in rtmlib": contenders.mmpose(*arguments.peer),
        "MediaPipe": contenders.mediapipe_pose(photos=True),
    }
    accuracy = {name: average_precision(run, data) for name, run in entrants.items()}
    print("AP:", accuracy, flush=True)
    for clip, frames in clips(data, arguments.videos):
        report(clip, results := race(entrants | {"MediaPipe": contenders.mediapipe_pose(photos=False)}, frames))
        if clip == PLOTTED:
            plot(accuracy, results, arguments.plot)


if __name__ == "__main__":
    main()
