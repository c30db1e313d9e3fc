"""Skeletons for RViz."""

import numpy as np
from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from pose_ros.arrays import Array
from pose_ros.perception.drawing import colour_of
from pose_ros.perception.people import People
from pose_ros.ros.geometry import point, vector

VIEW_FRAME = "pose_ros_view"
_LIFETIME = Duration(nanosec=800_000_000)


def skeleton_markers(people: People, joints: Array, header: Header) -> MarkerArray:
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for person_id, positions, seen in zip(people.ids.tolist(), joints.tolist(), people.seen.tolist(), strict=True):
        points = {joint: point(position) for joint, position in enumerate(positions) if seen[joint]}
        bones = [points[end] for bone in people.skeleton.bones if seen[bone[0]] and seen[bone[1]] for end in bone]
        blue, green, red = (value / 255 for value in colour_of(person_id))
        colour = ColorRGBA(r=red, g=green, b=blue, a=1.0)
        shared = {"header": header, "id": person_id, "color": colour, "lifetime": _LIFETIME}
        dots = list(points.values())
        markers.append(Marker(ns="joints", type=Marker.SPHERE_LIST, scale=vector([0.05] * 3), points=dots, **shared))
        if bones:
            markers.append(
                Marker(ns="bones", type=Marker.LINE_LIST, scale=vector([0.025, 0.0, 0.0]), points=bones, **shared)
            )
        label = Marker(ns="ids", type=Marker.TEXT_VIEW_FACING, scale=vector([0.0, 0.0, 0.2]), **shared)
        label.text, label.pose.position = str(person_id), point(np.mean([positions[j] for j in points], 0).tolist())
        markers.append(label)
    return MarkerArray(markers=markers)


def view_markers(people: People) -> MarkerArray:
    """In a frame of fixed name, with x forward and z up, so that one RViz config suits any camera without tf."""
    forward, up = np.array([0.0, 0.0, 1.0]), -people.down
    axes = np.stack([forward, np.cross(up, forward), up], 1)
    return skeleton_markers(people, people.positions @ axes, Header(frame_id=VIEW_FRAME))
