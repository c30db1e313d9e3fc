"""Time per frame against the number of people, at 1920x1080.

Usage: scaling.py DATA DETECTOR, where DATA holds val.json and val. Fifty people are too small for the default detector.
"""

import sys
import time
from pathlib import Path

import cv2
from crowds import crowd

from pose_ros import Pipeline
from pose_ros.perception.pipeline import Settings
from pose_ros.training.formats import read_annotations

cv2.setNumThreads(1)
data = read_annotations(Path(sys.argv[1], "val.json"), Path(sys.argv[1], "val"))
for people in (10, 20, 30, 50):
    pipeline = Pipeline(detector=sys.argv[2], threads=2, settings=Settings(max_people=100))
    frames = crowd(data, people, (1080, 1920), 60)
    start = time.perf_counter()
    found = sum(len(pipeline(frame.image, frame.stamp)) for frame in frames) / len(frames)
    print(f"{people} people: {found:.1f} found, {1000 * (time.perf_counter() - start) / len(frames):.1f} ms a frame")
