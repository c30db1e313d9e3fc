"""Run the ROS 2 node. Takes --ros-args."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [--ros-args ...]"


def run(arguments: Namespace) -> None:
    from pose_ros.ros.process import run_node

    run_node(arguments.ros_args)
