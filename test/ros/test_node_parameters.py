import shutil
from pathlib import Path

import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from pose_ros.msg import HumanPoseArray, Status
from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import DescribeParameters

from pose_ros.ros.config import DEFINITIONS

SHIPPED = Path(__file__).parents[2] / "config/pose.yaml"


def edited(tmp_path, old, new, **saving):
    path = tmp_path / "my pose.yaml"
    path.write_text(SHIPPED.read_text().replace(old, new), **saving)
    return str(path)


def test_parameters_change_while_running(robot, frame):
    robot.camera(frame)
    robot.start()
    first = robot.person()
    descriptors = robot.call(DescribeParameters, "pose_node/describe_parameters", names=list(DEFINITIONS)).descriptors
    assert all(descriptor.description for descriptor in descriptors)

    assert robot.set("gesture_hold", 5).successful
    value = robot.get("gesture_hold")
    assert (value.type, value.double_value) == (ParameterType.PARAMETER_DOUBLE, 5.0)
    for name, refused in (("min_score", 1.5), ("max_people", 0), ("rotation", 45), ("every_frame", True)):
        assert name in robot.set(name, refused).reason
    assert "shipped model" in robot.set("model", "uvit-x").reason

    assert robot.set("model", "uvit-t").successful
    robot.until(lambda: robot.figures()["model"] == "uvit-t")
    assert robot.person().id > first.id
    assert robot.set("min_score", 1).successful
    robot.next(robot.poses, lambda message: not message.poses)


def test_a_back_end_asked_for_by_name_never_falls_back(robot, frame):
    robot.camera(frame)
    robot.start(backend="tensorrt", patch="import sys; sys.modules['tensorrt'] = None")
    robot.status(Status.BLIND, "TensorRT is not usable")
    robot.spin(1)
    assert not robot.poses
    assert robot.set("backend", "auto").successful
    robot.person()


def test_a_windows_copy_of_the_yaml_applies_to_a_renamed_node_and_its_typo_is_reported(robot, frame, tmp_path):
    path = edited(tmp_path, "max_people: 20", "max_people: 3\n    min_scroe: 0.9", encoding="utf-8-sig", newline="\r\n")
    poses = robot.listen(HumanPoseArray, "head/human_pose")
    robot.camera(frame)
    robot.start("--params-file", path, "-r", "__node:=eyes", "-r", "__ns:=/head")
    robot.next(poses)
    assert robot.get("max_people", "head/eyes").integer_value == 3
    assert "no parameter 'min_scroe' (the nearest is 'min_score')" in robot.log


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("min_score: 0.4", "min_score: 50", "min_score"),
        ('detector: "auto"', "detector: gone.onnx", "gone.onnx"),
        ("    rotation", "\trotation", "my pose.yaml"),
    ],
)
def test_a_bad_file_stops_the_start_with_its_cause(robot, tmp_path, old, new, cause):
    assert robot.start("--params-file", edited(tmp_path, old, new)).wait(30) == 1
    assert cause in robot.log


def test_a_hundred_lifecycle_cycles_leak_nothing(robot, frame):
    robot.camera(frame)
    process = robot.start(autostart=False)
    robot.status(Status.BLIND, "not active")
    client = robot.node.create_client(ChangeState, "pose_node/change_state")
    robot.until(client.service_is_ready)

    def change(*names):
        for name in names:
            future = client.call_async(ChangeState.Request(transition=Transition(label=name)))
            robot.until(future.done)
            assert future.result().success

    def usage_after(cycles):
        for cycle in range(cycles):
            change("configure", "activate")
            if cycle % 10 == 0:
                robot.person()
            change("deactivate", "cleanup")
        robot.spin(0.5)
        folder = Path(f"/proc/{process.pid}")
        megabytes = int((folder / "statm").read_text().split()[1]) / 256
        return megabytes, [len(list((folder / kind).iterdir())) for kind in ("fd", "task")]

    assert robot.set("image_topic", "camera/image_raw").successful
    (memory, handles), (later_memory, later_handles) = usage_after(30), usage_after(70)
    assert later_handles == handles
    assert later_memory < 1.15 * memory
    count = len(robot.poses)
    robot.spin(0.5)
    assert len(robot.poses) == count
    assert robot.node.count_subscribers("camera/image_raw") == 0


@pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2cli and launch_ros")
def test_a_launch_argument_wins_and_an_omitted_one_leaves_the_yaml(robot, frame, tmp_path):
    path = Path(edited(tmp_path, 'model: "auto"', "model: uvit-t"))
    path.write_text(path.read_text().replace('image_topic: "auto"', "image_topic: /elsewhere"))
    robot.camera(frame)
    # With no terminal to signal its children, launch must pass Ctrl-C on.
    arguments = [
        "--noninteractive",
        "pose_ros",
        "pose.launch.py",
        f"params_file:={path}",
        "image_topic:=/camera/image_raw",
    ]
    robot.launch("ros2", "launch", *arguments)
    robot.person()
    assert robot.get("model").string_value == "uvit-t"
