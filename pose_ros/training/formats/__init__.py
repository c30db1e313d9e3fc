"""Annotation formats, one file each."""

import json
from pathlib import Path

from pose_ros.errors import PoseRosError
from pose_ros.training.formats.coco import read_coco
from pose_ros.training.formats.mpii import read_mpii
from pose_ros.training.formats.ultralytics import read_ultralytics
from pose_ros.training.labels import Annotations


def read_annotations(path: Path, images: Path) -> Annotations:
    """Reads and checks everything, so that a fault shows before any long work starts."""
    if path.is_dir() or path.suffix.lower() in (".yaml", ".yml"):
        return read_ultralytics(path, images)
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise PoseRosError(f"{path} is not JSON: {error}") from error
    return (read_mpii if isinstance(content, list) else read_coco)(content, path, images)
