"""Runs the node as a program."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from pose_ros.allocator import keep_freed_memory
from pose_ros.errors import PoseRosError
from pose_ros.ros.node import PoseNode


class _ToRosLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.target = rclpy.logging.get_logger("pose_node")

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows one severity per line of source.
        if record.levelno >= logging.ERROR:
            self.target.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self.target.warning(self.format(record))
        else:
            self.target.info(self.format(record))


@contextmanager
def ros_context(ros_args: list[str]) -> Iterator[None]:
    if not os.environ.keys() & {"FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"}:
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).with_name("quick_discovery.xml"))
    try:
        # rclpy's own signal handler would shut the context down under the worker's feet.
        rclpy.init(args=["pose-ros", *ros_args], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise PoseRosError(f"ROS refuses the arguments or the parameter file: {error}") from error
    try:
        yield
    finally:
        rclpy.shutdown()


def run_node(ros_args: list[str]) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    keep_freed_memory(32 * 2**20)
    cv2.setNumThreads(1)  # its jobs here are tiny, and its threads would spin against ONNX Runtime's
    with ros_context(ros_args):
        handler, logger = _ToRosLog(), logging.getLogger("pose_ros")
        logger.addHandler(handler)
        logger.propagate = False
        node = PoseNode()
        handler.target = node.get_logger()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not stopping.is_set():
                executor.spin_once(timeout_sec=0.2)
        finally:
            stopped = node.stop()
        if not stopped:
            os._exit(0)  # tearing the interpreter down under a running native call would crash
        node.destroy_node()
    for number in (signal.SIGINT, signal.SIGTERM):  # a terminal and ros2 launch each send their own
        signal.signal(number, signal.SIG_IGN)
