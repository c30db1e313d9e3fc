"""Frames from a rosbag2 recording. Needs no ROS installation."""

from collections.abc import Iterator
from pathlib import Path

from rosbags.rosbag2 import Reader, ReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from pose_ros.errors import PoseRosError
from pose_ros.media import Frame
from pose_ros.ros import discovery
from pose_ros.ros.images import decode_image

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in (".mcap", ".db3") or (path / "metadata.yaml").is_file()


def read_bag(path: Path, topic: str | None = None) -> Iterator[Frame]:
    """The frames of `topic`, or of the only colour camera, stamped with when they were recorded."""
    types = get_typestore(Stores.LATEST)
    try:
        with Reader(path) as bag:
            images = [each for each in bag.connections if each.msgtype in _IMAGE_TYPES and each.msgcount]
            topic = _choose(sorted({each.topic for each in images}), topic, path)
            for connection, recorded, data in bag.messages([each for each in images if each.topic == topic]):
                stamp = (recorded - bag.start_time) / 1e9
                try:
                    image = decode_image(types.deserialize_cdr(data, connection.msgtype))
                except (PoseRosError, SerdeError) as error:
                    raise PoseRosError(f"{path}: {topic} at {stamp:.2f} s: {error}") from error
                yield Frame(image, stamp)
    except ReaderError as error:
        raise PoseRosError(f"{path} is not a readable recording: {error}") from error


def _choose(topics: list[str], wanted: str | None, path: Path) -> str:
    cameras = discovery.cameras(topics, "/").values()
    matching = {"/" + wanted.lstrip("/")} & set(topics) if wanted else set(cameras)
    if len(matching) != 1:
        raise PoseRosError(f"{path}: choose one of its image topics with --topic: {', '.join(topics) or 'it has none'}")
    return matching.pop()
