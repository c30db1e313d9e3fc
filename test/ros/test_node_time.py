import time

import numpy as np
from pose_ros.msg import Status
from robot import raw
from sample import joints_of

from pose_ros.ros.frame_clock import seconds

TOPIC = "camera/image_raw"


def model_that(statement):
    return f"""
import os, time
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend as Backend
run = Backend.run
def changed(self, images):
    {statement}
    return run(self, images)
Backend.run = changed
"""


def test_a_slow_model_drops_frames_and_builds_no_lag(robot, frame):
    camera = robot.camera(frame, rate=30)
    robot.start(patch=model_that("self.info.skeleton and time.sleep(0.1)"))
    robot.person()
    behind = []
    for _ in range(20):
        message = robot.next(robot.poses)
        behind.append(seconds(frame.header.stamp) - seconds(message.header.stamp))
    # Measured on the camera's own stamps. A queue would be seconds behind by now.
    assert np.median(behind[10:]) < 0.25
    assert robot.set("min_score", 0.4).successful
    figures = robot.figures()
    assert camera.sent > int(figures["frames_dropped"]) > int(figures["frames_published"])


def test_a_looping_bag_in_every_frame_mode_gives_the_same_output_each_time(robot, photo):
    frames = [raw(np.roll(photo, 6 * index, axis=1), "bgr8") for index in range(12)]
    camera = robot.camera(frames[0])
    camera.running = False
    robot.start(every_frame=True, use_sim_time=True)
    robot.until(lambda: camera.publishers[TOPIC].get_subscription_count() and robot.node.count_publishers("human_pose"))
    robot.spin(0.3)
    for _ in range(3):
        for index, message in enumerate(frames):
            camera.messages = {TOPIC: message}
            camera.publish(50 + index / 30)
    robot.until(lambda: len(robot.poses) == 36)
    assert robot.poses[:12] == robot.poses[12:24] == robot.poses[24:]
    assert all(len(message.poses) == 1 for message in robot.poses)
    # Simulated time never moved, as in a paused bag, and the node still notices.
    assert "paused" in robot.status(Status.BLIND, "No frames").remedy


def test_loops_zero_stamps_and_late_or_repeated_frames(robot, frame):
    camera = robot.camera(frame)
    robot.start()
    first = robot.person()
    camera.running = False
    robot.spin(0.3)

    def send(stamp):
        camera.publish(stamp)
        return robot.next(robot.poses, lambda message: abs(seconds(message.header.stamp) - stamp) < 1e-6).poses[0]

    passes = [[send(stamp) for stamp in (50, 50.1, 50.2)] for _ in range(3)]
    assert [[pose.id - first.id for pose in poses] for poses in passes] == [[1] * 3, [2] * 3, [3] * 3]
    np.testing.assert_array_equal(joints_of(passes[0][2]), joints_of(passes[2][2]))

    count = len(robot.poses)
    for stamp, fate in ((50.2, "repeated"), (50.15, "late")):
        camera.publish(stamp)
        robot.until(lambda fate=fate: robot.figures()[f"frames_{fate}"] == "1")
    assert len(robot.poses) == count
    assert len({send(0).id for _ in range(4)}) == 1


def test_a_failing_back_end_is_reported_and_outlived(robot, frame, tmp_path):
    broken, stuck = tmp_path / "broken", tmp_path / "stuck"
    robot.camera(frame)
    fault = (
        f"assert not os.path.exists('{broken}'), 'device lost'\n    while os.path.exists('{stuck}'): time.sleep(0.05)"
    )
    robot.start(patch=model_that(fault))
    before = robot.person()
    for flag, cause in ((broken, "device lost"), (stuck, "to process")):
        flag.touch()
        robot.status(Status.BLIND, cause)
        flag.unlink()
        robot.status(Status.SEEING)
    assert robot.person().id > before.id
    assert all(message.poses for message in robot.poses)


def test_ctrl_c_during_a_call_that_cannot_be_interrupted(robot, frame):
    robot.camera(frame)
    robot.start(patch=model_that("time.sleep(1000)"))
    robot.status(Status.BLIND, "to process")
    assert robot.stop() == [0]


def test_diagnostics_go_on_under_a_flood(robot, frame):
    robot.camera(frame, rate=300)
    robot.start()
    robot.person()
    robot.next(robot.diagnostics)
    count, start = len(robot.diagnostics), time.monotonic()
    assert robot.get("max_people").integer_value == 20
    robot.spin(3)
    assert len(robot.diagnostics) - count >= (time.monotonic() - start) // 2
