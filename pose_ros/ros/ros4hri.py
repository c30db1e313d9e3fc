"""People as REP-155 (ROS4HRI) bodies."""

from typing import Any

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image

from pose_ros.arrays import Array
from pose_ros.interaction.gestures import GestureRecogniser
from pose_ros.interaction.posture import Posture, postures
from pose_ros.perception.people import People
from pose_ros.ros.image_messages import image_message
from pose_ros.ros.optional import require
from pose_ros.ros.scene import Scene

_ROOT = "/humans/bodies"
_ORDER = (
    "nose", "neck", "right_shoulder", "right_elbow", "right_wrist", "left_shoulder", "left_elbow", "left_wrist",
    "right_hip", "right_knee", "right_ankle", "left_hip", "left_knee", "left_ankle",
    "left_eye", "right_eye", "left_ear", "right_ear",
)  # fmt: skip


def rep155_skeleton(people: People, row: int) -> Array:
    """(18, 3): x and y as shares of the image, and a confidence."""
    joints = dict(zip(people.skeleton.joints, people.keypoints[row], strict=True))
    shoulders = people.keypoints[row, people.skeleton.pair("shoulder")]
    joints["neck"] = np.append(shoulders[:, :2].mean(0), shoulders[:, 2].min())
    height, width = people.image_size
    return (np.array([joints.get(name, np.zeros(3)) for name in _ORDER]) / (width, height, 1)).clip(0, 1)


class Ros4Hri:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._types = require("hri_msgs.msg", "hri-msgs")
        self._tracked = node.create_publisher(self._types.IdsList, f"{_ROOT}/tracked", 1)
        self._prefix = f"{node.get_namespace().replace('/', '')}b".lstrip("_")  # two cameras must not share ids
        self._bodies: dict[str, dict[str, Any]] = {}

    def publish(self, scene: Scene, gestures: GestureRecogniser) -> None:
        people, header, types = scene.people, scene.header, self._types
        names = [f"{self._prefix}{person_id}" for person_id in people.ids.tolist()]
        self._keep_only(names)
        self._tracked.publish(types.IdsList(header=header, ids=names))
        height, width = people.image_size
        for row, (name, posture) in enumerate(zip(names, postures(people), strict=True)):
            topics = self._bodies[name] = self._bodies.get(name) or self._advertise(name)
            left, top, right, bottom = (people.boxes[row] / (width, height, width, height)).clip(0, 1).tolist()
            region = {"xmin": left, "ymin": top, "xmax": right, "ymax": bottom, "c": float(people.scores[row])}
            topics["roi"].publish(types.NormalizedRegionOfInterest2D(header=header, **region))
            points = [
                types.NormalizedPointOfInterest2D(x=x, y=y, c=c) for x, y, c in rep155_skeleton(people, row).tolist()
            ]
            topics["skeleton2d"].publish(types.Skeleton2D(header=header, skeleton=points))
            # The constants differ between releases of hri_msgs, so they are looked up by name.
            posture_name = "LAYING" if posture == Posture.LYING else Posture(posture).name
            stance = getattr(types.BodyPosture, posture_name, types.BodyPosture.OTHER)
            topics["posture"].publish(types.BodyPosture(header=header, posture=stance))
            shown = [getattr(types.Gesture, gesture.name, None) for gesture in gestures.under_way(int(people.ids[row]))]
            sign = max(filter(None, shown), default=getattr(types.Gesture, "NONE", types.Gesture.OTHER))
            topics["gesture"].publish(types.Gesture(header=header, gesture=sign))
            if topics["cropped"].get_subscription_count():
                x1, y1, x2, y2 = people.boxes[row].clip(0).astype(int)
                topics["cropped"].publish(image_message(scene.image[y1 : y2 + 1, x1 : x2 + 1], header))

    def close(self) -> None:
        self._keep_only([])
        self._node.destroy_publisher(self._tracked)

    def _advertise(self, name: str) -> dict[str, Any]:
        types = self._types
        topics = {
            "roi": types.NormalizedRegionOfInterest2D,
            "cropped": Image,
            "skeleton2d": types.Skeleton2D,
            "posture": types.BodyPosture,
            "gesture": types.Gesture,
        }
        return {
            topic: self._node.create_publisher(kind, f"{_ROOT}/{name}/{topic}", 1) for topic, kind in topics.items()
        }

    def _keep_only(self, names: list[str]) -> None:
        for name in self._bodies.keys() - names:
            for publisher in self._bodies.pop(name).values():
                self._node.destroy_publisher(publisher)
