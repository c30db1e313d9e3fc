"""Starts the pose node. An argument that is given wins over the parameter file."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CONFIG = Path(get_package_share_directory("pose_ros"), "config")
PARAMETERS = {
    "image_topic": "The camera's Image or CompressedImage topic",
    "depth_topic": "Depth that is aligned to it, or 'none'",
    "model": "'auto', the name of a shipped model, or an ONNX file",
    "source": "A webcam's index, a video or a photo, in place of a camera topic",
}


def nodes(context: LaunchContext) -> list[Node]:
    params_file = Path(context.launch_configurations["params_file"]).expanduser()
    if not params_file.is_file():  # launch would only warn, and go on with the defaults
        raise FileNotFoundError(f"params_file {params_file} does not exist")
    given = {
        name: ParameterValue(LaunchConfiguration(name), value_type=str)
        for name in PARAMETERS
        if context.launch_configurations[name]
    }
    namespace = context.launch_configurations["namespace"] or None
    return [
        Node(
            package="pose_ros",
            executable="pose_node",
            namespace=namespace,
            parameters=[str(params_file), *([given] if given else [])],
            output="screen",
        ),
        Node(
            package="rviz2",
            executable="rviz2",
            namespace=namespace,
            arguments=["-d", str(CONFIG / "pose.rviz")],
            condition=IfCondition(LaunchConfiguration("rviz")),
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in PARAMETERS.items()),
            DeclareLaunchArgument("params_file", default_value=str(CONFIG / "pose.yaml"), description="Parameters"),
            DeclareLaunchArgument("namespace", default_value="", description="One per camera"),
            DeclareLaunchArgument("rviz", default_value="false", description="Also start RViz"),
            OpaqueFunction(function=nodes),
        ]
    )
