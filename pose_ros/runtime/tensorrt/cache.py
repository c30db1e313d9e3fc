"""Keeps engines on disk, and trusts none until it has agreed with ONNX Runtime."""

import hashlib
import logging
import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from pose_ros.arrays import Array
from pose_ros.errors import PoseRosError
from pose_ros.files import replacing
from pose_ros.media import SAMPLE_PHOTO, read_image
from pose_ros.runtime.backend import Backend
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend

logger = logging.getLogger(__name__)
PRECISIONS = ("fp16", "fp32")
_SCORE_TOLERANCE = 0.05
_PLACE_TOLERANCE = 0.02  # of the input's height


def cache_key(model: Path, *conditions: object) -> str:
    digest = hashlib.sha256(model.read_bytes() + repr(conditions).encode()).hexdigest()
    return f"{model.stem}-{digest[:20]}"


def trusted_engine(
    key: str, build: Callable[[str], bytes], load: Callable[[bytes], Backend], reference: OnnxRuntimeBackend
) -> Backend:
    """The cached engine if it is sound, else a new one in the lowest precision that is."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pose_ros", f"{key}.engine")
    if path.exists():
        try:
            return _verified(load(path.read_bytes()), reference)
        except (PoseRosError, OSError, RuntimeError, TypeError) as error:
            logger.warning("Rebuilding the cached engine %s: %s", path, error)
    faults = []
    for precision in PRECISIONS:
        logger.info("Building a %s engine for %s; on a Jetson this takes minutes", precision, reference.info.network)
        try:
            plan = build(precision)
            backend = _verified(load(plan), reference)
        except (PoseRosError, RuntimeError, TypeError) as error:  # a failed TensorRT constructor raises TypeError
            logger.warning("The %s engine is unusable: %s", precision, error)
            faults.append(f"{precision}: {error}")
            continue
        try:
            with replacing(path) as scratch:
                scratch.write_bytes(plan)
        except OSError as error:
            logger.warning("The engine will be built again at the next start, as it cannot be cached: %s", error)
        return backend
    raise PoseRosError(f"TensorRT gave no sound engine ({'; '.join(faults)})")


def _verified(backend: Backend, reference: OnnxRuntimeBackend) -> Backend:
    height, width = reference.info.input_size
    photo = cv2.resize(read_image(SAMPLE_PHOTO), (width, height), interpolation=cv2.INTER_AREA)
    # Every image differs, so that a mix-up within a batch shows.
    images = np.stack([np.roll(photo, index * width // 32, axis=1) for index in range(backend.max_batch)])
    expected = reference.run(images)
    compared = slice(None) if reference.info.skeleton else slice(1)  # a detector's weaker boxes come in any order
    try:
        for count in range(1, backend.max_batch + 1):
            _compare(backend.run(images[:count])[:, compared], expected[:count, compared], height)
    except PoseRosError:
        backend.close()
        raise
    return backend


def _compare(results: Array, expected: Array, height: int) -> None:
    if not np.isfinite(results).all():
        raise PoseRosError("its output holds NaN or infinity")
    errors = np.abs(results - expected)
    misplaced = (errors[..., :-1].max(-1) > _PLACE_TOLERANCE * height) & (expected[..., -1] > 0.5)
    # Rounding can tip a joint that has two likely places, so a stray one is let through.
    if (misplaced | (errors[..., -1] > _SCORE_TOLERANCE)).mean() > 0.06:
        raise PoseRosError("its output differs from ONNX Runtime's")
