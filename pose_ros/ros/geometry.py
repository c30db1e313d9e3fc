"""Small geometry messages from sequences of floats."""

from collections.abc import Sequence

from geometry_msgs.msg import Point, Vector3


def point(xyz: Sequence[float]) -> Point:
    return Point(x=xyz[0], y=xyz[1], z=xyz[2])


def vector(xyz: Sequence[float]) -> Vector3:
    return Vector3(x=xyz[0], y=xyz[1], z=xyz[2])
