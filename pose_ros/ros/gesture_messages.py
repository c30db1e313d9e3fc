"""Builds Gesture messages."""

import numpy as np
from std_msgs.msg import Header

from pose_ros.interaction.gestures import GestureEvent
from pose_ros.interaction.placement import Placement
from pose_ros.msg import Gesture
from pose_ros.perception.people import People
from pose_ros.ros.geometry import point, vector


def gesture_message(event: GestureEvent, people: People, placement: Placement | None, header: Header) -> Gesture:
    message = Gesture(header=header, id=event.person_id, gesture=int(event.gesture), name=event.gesture.name.lower())
    if event.side is not None and placement:
        row = people.ids.tolist().index(event.person_id)
        arm = [people.skeleton.pair(part)[event.side] for part in ("shoulder", "wrist")]
        shoulder, wrist = placement.joints[row, arm]
        message.origin = point(wrist.tolist())
        message.direction = vector(((wrist - shoulder) / np.linalg.norm(wrist - shoulder)).tolist())
        message.position_source = int(people.sources[row, arm].max())
    return message
