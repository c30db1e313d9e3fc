"""The pipelines that peers.py compares. Each is called with a frame, and gives (people, 17, 3) keypoints."""

from collections.abc import Callable
from types import SimpleNamespace

import cv2
import mediapipe
import numpy as np
from rtmlib import PoseTracker, RTMPose

from pose_ros import Pipeline
from pose_ros.arrays import Array
from pose_ros.media import Frame
from pose_ros.runtime.onnx_runtime import onnxruntime

THREADS = 2
Contender = Callable[[Frame], Array]
_COCO_FROM_MEDIAPIPE = (0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28)


def ours(model: str = "auto", detector: str = "auto") -> Contender:
    pipeline = Pipeline(model, detector=detector, backend="onnxruntime", threads=THREADS)
    return lambda frame: pipeline(frame.image, frame.stamp).keypoints


def mmpose(detector: str, pose: str) -> Contender:
    """RTMDet-nano on every fifth frame, then RTMPose-s, in rtmlib's tracker at its fastest setting."""
    pose_model = RTMPose(pose, model_input_size=(192, 256))
    pose_model.session = _session(pose)
    solution = SimpleNamespace(det_model=_RtmdetNano(detector), pose_model=pose_model)
    tracker = PoseTracker(lambda **_: solution, det_frequency=5, tracking=False)

    def run(frame: Frame) -> Array:
        if not frame.stamp:
            tracker.reset()
        return np.dstack(tracker(frame.image))[:, :17]

    return run


def mediapipe_pose(*, photos: bool) -> Contender:
    """At its defaults. It finds one person."""
    pose = mediapipe.solutions.pose.Pose(static_image_mode=photos)

    def run(frame: Frame) -> Array:
        found = pose.process(cv2.cvtColor(frame.image, cv2.COLOR_BGR2RGB)).pose_landmarks
        marks = [found.landmark[index] for index in _COCO_FROM_MEDIAPIPE] if found else []
        height, width = frame.image.shape[:2]
        return np.reshape([(mark.x * width, mark.y * height, mark.visibility) for mark in marks], (-1, 17, 3))

    return run


def _session(path: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.force_spinning_stop", "1")  # or two sessions fight for the cores
    return onnxruntime.InferenceSession(path, options)


class _RtmdetNano:
    """For the export with a map per stride, which rtmlib does not read."""

    det_mode = "human"

    def __init__(self, path: str) -> None:
        self._session = _session(path)

    def __call__(self, image: Array) -> Array:
        scale = 320 / max(image.shape)
        small = cv2.resize(image, None, fx=scale, fy=scale)
        padded = cv2.copyMakeBorder(small, 0, -len(small) % 32, 0, -small.shape[1] % 32, 0, value=(114,) * 3)
        blob = cv2.dnn.blobFromImage(padded, 1 / 57.6, mean=(103.5, 116.3, 123.7))
        found = []
        for maps in self._session.run(None, {"images": blob}):
            stride = len(padded) // maps.shape[1]
            rows, columns = np.nonzero(maps[0, ..., 0] > -0.4)  # a score of 0.4
            logit, left, top, right, bottom = maps[0, rows, columns].T
            found.append(np.c_[columns * stride - left, rows * stride - top, left + right, top + bottom, logit + 1])
        found = np.vstack(found)
        kept = found[np.array(cv2.dnn.NMSBoxes(found[:, :4].tolist(), found[:, 4].tolist(), 0, 0.5), int)]
        return np.hstack([kept[:, :2], kept[:, :2] + kept[:, 2:4]]) / scale
