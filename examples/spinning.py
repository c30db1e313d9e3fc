"""Starts ROS and spins a node until Ctrl-C, for the other examples.

rclpy's own signal handler shuts ROS down from another thread: `spin` may then crash, and no last message can be sent.
"""

import signal
import threading

import rclpy
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

_stopping = threading.Event()


def start_ros() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: _stopping.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)


def spin_until_stopped(node: Node) -> None:
    while not _stopping.is_set():
        rclpy.spin_once(node, timeout_sec=0.1)
