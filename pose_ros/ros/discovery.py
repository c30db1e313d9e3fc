"""Tells cameras, their depth and their calibration apart by their topics' names."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

_TRANSPORTS = ("/compressed", "/compressedDepth", "/zstd")
_VARIANT = {"image", "raw", "rect", "rectified", "color", "colour", "rgb", "mono", "gray", "grey", "compressed"}
_DEPTH = {"depth", "compresseddepth"}
_ALIGNED = {"aligned", "registered", "to"}
_AUXILIARY = re.compile(r"left|right|stereo|infra\d?|ir|preview")
_NOT_A_PICTURE = {"disparity", "confidence", "zstd"}

Key = tuple[str, ...]


def cameras(topics: Iterable[str], namespace: str) -> dict[Key, str]:
    """The best topic of each colour camera. If some are in `namespace`, only those count."""
    groups = defaultdict(list)
    for topic in topics:
        if not _words(topic) & (_DEPTH | _NOT_A_PICTURE) and "/human_pose/" not in topic:
            groups[_key(topic)].append(topic)
    # A device's infrared and stereo imagers do not compete with its colour one.
    main = {key: min(group, key=_preference) for key, group in groups.items() if _device(key) == key}
    found = main | {key: min(group, key=_preference) for key, group in groups.items() if _device(key) not in main}
    ours = {key: topic for key, topic in found.items() if topic.startswith(namespace.rstrip("/") + "/")}
    return ours or found


def depth_for(image_topic: str, topics: Iterable[str]) -> str | None:
    """The same camera's depth: aligned if there is such, and raw rather than compressed."""
    key = _key(image_topic)
    candidates = [
        topic
        for topic in topics
        if _words(topic) & _DEPTH
        and not topic.endswith(("/compressed", "/zstd"))
        and not _words(topic) & _NOT_A_PICTURE
        and _key(topic) in (key, _device(key))
    ]
    candidates += [topic for topic in topics if _key(topic) == (*key, "stereo") and _is_oak_depth(topic)]
    return min(candidates, key=lambda topic: (not _words(topic) & _ALIGNED, _preference(topic)), default=None)


def camera_info_for(image_topic: str, topics: Collection[str]) -> str | None:
    for transport in _TRANSPORTS:
        image_topic = image_topic.removesuffix(transport)
    candidates = (f"{image_topic}/camera_info", f"{image_topic.rpartition('/')[0]}/camera_info")
    return next((topic for topic in candidates if topic in topics), None)


def is_rectified(topic: str) -> bool:
    return bool(_words(topic) & {"rect", "rectified"})


def _split(topic: str) -> list[str]:
    # A device called depth_camera publishes colour too.
    return re.findall(r"depth_cam[a-z\d]*|[a-z\d]+", topic.lower())


def _words(topic: str) -> set[str]:
    return set(_split(topic))


def _key(topic: str) -> Key:
    return tuple(word for word in _split(topic) if word not in _VARIANT | _DEPTH | _ALIGNED)


def _device(key: Key) -> Key:
    return key[:-1] if len(key) > 1 and _AUXILIARY.fullmatch(key[-1]) else key


def _is_oak_depth(topic: str) -> bool:
    return topic.endswith("/stereo/image_raw")


def _preference(topic: str) -> tuple[bool, bool, bool, str]:
    """Uncompressed, in colour, and rectified, because aligned depth is."""
    words = _words(topic)
    grey = bool(words & {"mono", "gray", "grey"}) or topic.endswith("/image_rect")
    return topic.endswith(_TRANSPORTS), grey, not is_rectified(topic), topic
