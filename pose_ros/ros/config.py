"""The node's parameters. Each definition yields the ROS declaration, the checks and the reference page."""

import difflib
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from pose_ros.errors import PoseRosError
from pose_ros.interaction.target import LOCK_MODES
from pose_ros.perception.pipeline import MOST_PEOPLE, Settings
from pose_ros.perception.rotation import ROTATIONS
from pose_ros.runtime.model import BACKENDS

AUTO, NONE = "auto", "none"
_TOPIC = re.compile(r"(~/|/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Definition:
    default: Any
    description: str
    limits: tuple[float, float] | None = None
    choices: tuple[Any, ...] = ()
    live: bool = True  # can change while the node runs

    @property
    def allowed(self) -> str:
        if self.limits:
            return "from {} to {}".format(*self.limits)
        return f"one of {', '.join(map(str, self.choices))}" if self.choices else _KINDS[type(self.default)]


def _parameter(default: Any, description: str, **rules: Any) -> Any:
    return field(default=default, metadata={"definition": Definition(default, description, **rules)})


@dataclass(frozen=True)
class Config:
    image_topic: str = _parameter(AUTO, "An Image or CompressedImage topic. auto takes the only colour camera.")
    depth_topic: str = _parameter(AUTO, "Depth that is aligned to the image; auto, or none.")
    camera_info_topic: str = _parameter(AUTO, "The image's calibration; auto, or none.")
    source: str = _parameter("", "A webcam's index or device, a video, a photo or a folder, in place of image_topic.")
    rotation: int = _parameter(0, "Degrees clockwise that make the image upright.", choices=ROTATIONS)
    source_timeout: float = _parameter(0.7, "Seconds without a frame before the node is blind.", limits=(0.1, 60.0))
    depth_tolerance: float = _parameter(0.02, "Seconds between stamps of an image and its depth.", limits=(0.0, 0.5))
    every_frame: bool = _parameter(False, "Queue frames and skip none, for repeatable replay.", live=False)

    model: str = _parameter(AUTO, "auto, the name of a shipped model, or the path of an ONNX file.")
    detector: str = _parameter(AUTO, "The person detector, chosen in the same way as the model.")
    backend: str = _parameter(AUTO, "Only auto falls back from TensorRT to ONNX Runtime.", choices=BACKENDS)
    threads: int = _parameter(0, "For ONNX Runtime. 0 takes one per core, up to four.", limits=(0, 64))

    min_score: float = _parameter(
        Settings.min_score, "The least score of a person. Raise it for fewer false ones.", limits=(0.0, 1.0)
    )
    max_people: int = _parameter(Settings.max_people, "Of more, the nearest are kept.", limits=(1, MOST_PEOPLE))
    detect_period: float = _parameter(
        Settings.detect_period, "Most seconds between looks for newcomers.", limits=(0.0, 5.0)
    )
    smoothing: bool = _parameter(Settings.smoothing, "Steady the joints over time.")

    target_frame: str = _parameter("", "The tf frame of positions and velocities. Empty is the image's frame.")
    separation_frame: str = _parameter("", "The tf frame to measure separation from. Empty is the image's frame.")
    publish_tf: bool = _parameter(False, "Broadcast a tf frame per person.")
    gesture_hold: float = _parameter(0.4, "Seconds for which a gesture must be held.", limits=(0.0, 10.0))
    target_lock: str = _parameter("service", "How a person becomes the target.", choices=LOCK_MODES)
    ros4hri: bool = _parameter(False, "Also publish REP-155 topics under /humans/bodies. Needs hri_msgs.")
    autostart: bool = _parameter(True, "Configure and activate without a lifecycle manager.", live=False)

    @property
    def settings(self) -> Settings:
        return Settings(**{entry.name: getattr(self, entry.name) for entry in fields(Settings)})


DEFINITIONS: dict[str, Definition] = {entry.name: entry.metadata["definition"] for entry in fields(Config)}


def checked(name: str, value: Any) -> Any:
    """The value in the parameter's own type: 5 for a float is 5.0, and 0 for a webcam is "0"."""
    definition = DEFINITIONS[name]
    converted = _convert(value, type(definition.default))
    if isinstance(converted, str) and converted.lower() in (AUTO, NONE, *definition.choices):
        converted = converted.lower()
    low, high = definition.limits or (converted, converted)
    if converted is None or not low <= converted <= high or converted not in (definition.choices or (converted,)):
        raise PoseRosError(f"{name} must be {definition.allowed}, not {value!r}")
    if name.endswith("_topic") and not _TOPIC.fullmatch(converted):
        raise PoseRosError(f"{name} must be {AUTO} or a valid topic name, not {value!r}")
    return converted.removeprefix("/") if name.endswith("_frame") and isinstance(converted, str) else converted


def unknown_names(names: Iterable[str]) -> list[str]:
    """A remark on each name that is no parameter."""
    return [
        f"there is no parameter '{name}' (the nearest is '{difflib.get_close_matches(name, DEFINITIONS, 1, 0)[0]}')"
        for name in names
        if name not in DEFINITIONS and not name.startswith("qos_overrides.")
    ]


def _convert(value: Any, kind: type) -> Any:
    if kind is bool or isinstance(value, bool):
        return value if type(value) is kind else None
    if kind is str:
        return str(value).strip() if isinstance(value, str | int) else None
    try:
        number = float(value)
    except (TypeError, ValueError):
        return None
    return kind(number) if math.isfinite(number) and kind(number) == number else None
