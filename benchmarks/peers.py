"""Our pipeline beside MMPose's real-time one (RTMDet-nano on every fifth frame, then RTMPose-s), on the same frames.

Usage: peers.py RTMDET_NANO.onnx RTMPOSE_S.onnx VIDEO...
Both run on ONNX Runtime with two threads. The peer's crops and decoding are rtmlib's: `pip install --no-deps rtmlib`.
"""

import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from rtmlib import RTMPose

from pose_ros import Pipeline
from pose_ros.arrays import Array
from pose_ros.media import Frame, read_frames
from pose_ros.runtime.onnx_runtime import onnxruntime

THREADS = 2
FRAMES = 300


def session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options)


class Peer:
    def __init__(self, detector: str, pose: str) -> None:
        self.detector, self.pose = session(detector), RTMPose(pose, model_input_size=(192, 256))
        self.pose.session = session(pose)
        self.boxes, self.frames = [], 0

    def __call__(self, frame: Frame) -> int:
        if self.frames % 5 == 0:
            self.boxes = self.detect(frame.image)
        self.frames += 1
        if not len(self.boxes):
            return 0
        points = self.pose(frame.image, self.boxes)[0]
        low, high = points.min(1), points.max(1)
        self.boxes = np.hstack([low - (high - low) / 8, high + (high - low) / 8])
        return len(points)

    def detect(self, image: Array) -> Array:
        scale = 320 / max(image.shape)
        small = cv2.resize(image, None, fx=scale, fy=scale)
        padded = cv2.copyMakeBorder(small, 0, -len(small) % 32, 0, -small.shape[1] % 32, 0, value=(114,) * 3)
        blob = cv2.dnn.blobFromImage(padded, 1 / 57.6, mean=(103.5, 116.3, 123.7))
        found = []
        for maps in self.detector.run(None, {"images": blob}):
            stride = len(padded) // maps.shape[1]
            rows, columns = np.nonzero(maps[0, ..., 0] > -0.4)  # a score of 0.4
            logit, left, top, right, bottom = maps[0, rows, columns].T
            found.append(np.c_[columns * stride - left, rows * stride - top, left + right, top + bottom, logit + 1])
        found = np.vstack(found)
        kept = found[np.array(cv2.dnn.NMSBoxes(found[:, :4].tolist(), found[:, 4].tolist(), 0, 0.5), int)]
        return np.hstack([kept[:, :2], kept[:, :2] + kept[:, 2:4]]) / scale


def measure(run: Callable[[Frame], int], frames: list[Frame]) -> str:
    start = time.perf_counter()
    skeletons = sum(map(run, frames))
    seconds = time.perf_counter() - start
    people, rate = skeletons / len(frames), len(frames) / seconds
    return f"{people:4.1f} people, {rate:5.0f} frames/s, {skeletons / seconds:4.0f} skeletons/s"


def main(detector: str, pose: str, *videos: str) -> None:
    cv2.setNumThreads(1)
    for video in videos:
        frames = list(islice(read_frames(video), FRAMES))
        ours = Pipeline(backend="onnxruntime", threads=THREADS)
        print(f"{Path(video).name}: pose_ros {measure(lambda f, ours=ours: len(ours(f.image, f.stamp)), frames)}")
        print(f"{Path(video).name}: peer     {measure(Peer(detector, pose), frames)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
