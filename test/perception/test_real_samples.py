"""On real recordings, which are not ours to ship."""

import cv2
import numpy as np
import pytest

from pose_ros.interaction.gestures import Gesture, GestureRecogniser
from pose_ros.media import read_frames, read_image
from pose_ros.perception.camera import Camera
from pose_ros.perception.depth import DepthImage
from pose_ros.perception.people import Source


def rgbd(shared, pipeline, name, stamp=None):
    folder = shared / "data/samples/rgbd"
    depth = DepthImage(cv2.imread(str(folder / f"{name}_depth.png"), cv2.IMREAD_UNCHANGED) / np.float32(5000))
    return pipeline(read_image(folder / f"{name}_color.png"), stamp, camera=Camera(527, 533, 319.5, 239.5), depth=depth)


@pytest.mark.parametrize(
    ("name", "count"), [("person_standing", 1), ("cleaning_whiteboard", 1), ("two_people_walking", 2)]
)
def test_measured_bodies_are_human(shared, pipeline, name, count):
    people = rgbd(shared, pipeline, name)
    assert len(people) == count
    for joints, seen, sources in zip(people.positions, people.seen, people.sources, strict=True):
        assert (sources[seen] == Source.DEPTH).mean() > 0.6
        assert np.ptp(joints[seen, 2]) < 0.7
        for a, b, longest in (
            (5, 6, 0.5),
            (5, 7, 0.42),
            (6, 8, 0.42),
            (7, 9, 0.38),
            (8, 10, 0.38),
            (5, 11, 0.7),
            (6, 12, 0.7),
        ):
            assert not (seen[a] and seen[b]) or np.linalg.norm(joints[a] - joints[b]) < longest


def test_both_hands_raised(shared, pipeline):
    recogniser = GestureRecogniser()
    stamps = np.arange(0, 1.5, 0.1).tolist()
    events = [e for t in stamps for e in recogniser.update(rgbd(shared, pipeline, "person_standing", t), t, 0.4)]
    assert [event.gesture for event in events] == [Gesture.BOTH_HANDS_RAISED]


def test_a_close_up_has_one_steady_person(shared, pipeline):
    frames = read_frames(str(shared / "data/samples/video/close_up.mkv"))
    ids = [pipeline(frame.image, frame.stamp).ids.tolist() for frame in frames]
    assert ids.count([1]) >= 0.98 * len(ids)
