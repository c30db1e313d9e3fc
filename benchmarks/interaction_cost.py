"""Milliseconds a frame for all that is not a network: identities, 3D, gestures, posture, target and separation.

Usage: interaction_cost.py COLOUR DEPTH, an aligned pair that shows one person, with 5000 depth units to the metre.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from pose_ros import Pipeline
from pose_ros.interaction.gestures import GestureRecogniser
from pose_ros.interaction.placement import Locator
from pose_ros.interaction.posture import postures
from pose_ros.interaction.separation import SeparationMeter
from pose_ros.interaction.target import Target
from pose_ros.media import read_image
from pose_ros.perception.camera import Camera
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.pipeline import Settings
from pose_ros.perception.search import Found


def milliseconds(colour: Path, depth_path: Path, count: int) -> float:
    image, pipeline = read_image(colour), Pipeline(settings=Settings(max_people=count))
    one, offsets = pipeline(image), np.arange(count)[:, None] * image.shape[1]
    keypoints, boxes = one.keypoints[:1] + offsets[..., None] * (1, 0, 0), one.boxes[:1] + offsets * (1, 0, 1, 0)
    # Copies of the person side by side, without running the networks again.
    pipeline._search.run = lambda *_, **__: Found(keypoints, boxes, boxes.copy(), np.ones(count), np.ones(count), 0)
    depth = DepthImage(np.tile(cv2.imread(str(depth_path), cv2.IMREAD_UNCHANGED) // 5, count))
    camera, image = Camera(527, 533, 319.5, 239.5), np.tile(image, (1, count, 1))
    locator, recogniser, target, meter = Locator(), GestureRecogniser(), Target(), SeparationMeter()
    times = []
    for stamp in np.arange(0, 10, 1 / 30).tolist():
        start = time.perf_counter()
        people = pipeline(image, stamp, camera=camera, depth=depth)
        placement = locator.update(people, stamp, np.eye(4))
        postures(people)
        target.update(people, recogniser.update(people, stamp, 0.4), stamp, "nearest")
        meter.update(people, placement.joints, depth, stamp)
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


if __name__ == "__main__":
    for people in (1, 2, 4, 10, 20):
        cost = milliseconds(Path(sys.argv[1]), Path(sys.argv[2]), people)
        print(f"{people:2} people: {cost:.2f} ms, {cost / people:.2f} ms each")
