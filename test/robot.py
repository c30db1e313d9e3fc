"""Runs the real node as a process, and plays the rest of a robot around it over DDS."""

import itertools
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from pose_ros.msg import HumanPoseArray, Status
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from pose_ros.ros.reporter import LATCHED

PATIENCE = 30  # seconds; only a failing test waits that long
_domains = itertools.count(os.getpid())
_FIRST_DOMAIN = 1 + 25 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 4)  # parallel tests must not meet


def raw(pixels, encoding, frame="camera", **fields):
    height, width = pixels.shape[:2]
    message = Image(header=Header(frame_id=frame), height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    message.data.frombytes(pixels.tobytes())
    for name, value in fields.items():
        setattr(message, name, value)
    return message


def camera_info(width=512, height=512, focal=800.0):
    k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(width=width, height=height, k=k)


class Camera:
    """Publishes a message per topic with one stamp. Tests change `messages`, `offsets` and `running` as they go."""

    def __init__(self, robot, messages, reliable, rate):
        self.node, self.messages = robot.node, messages
        self.offsets, self.running, self.sent = defaultdict(float), True, 0
        reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=100, reliability=reliability)
        self.publishers = {topic: self.node.create_publisher(type(m), topic, qos) for topic, m in messages.items()}
        self.timer = self.node.create_timer(1 / rate, lambda: self.running and self.publish(time.time()))

    def publish(self, seconds):
        self.sent += 1
        for topic, message in self.messages.items():
            stamp = message.header.stamp
            stamp.sec, stamp.nanosec = divmod(round((seconds + self.offsets[topic]) * 1e9), 10**9)
            self.publishers[topic].publish(message)

    def close(self):
        self.node.destroy_timer(self.timer)
        for publisher in self.publishers.values():
            self.node.destroy_publisher(publisher)


class Robot:
    def __init__(self, folder):
        self.domain, self.folder = _FIRST_DOMAIN + next(_domains) % 25, folder
        self.context = rclpy.Context()
        rclpy.init(context=self.context, domain_id=self.domain, signal_handler_options=SignalHandlerOptions.NO)
        self.node = Node("robot", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.processes = []
        self.poses = self.listen(HumanPoseArray, "human_pose")
        self.statuses = self.listen(Status, "human_pose/status", QoSProfile(depth=100, durability=LATCHED.durability))
        self.diagnostics = self.listen(DiagnosticArray, "/diagnostics")

    def launch(self, *command):
        environment = {**os.environ, "ROS_DOMAIN_ID": str(self.domain), "ROS_LOG_DIR": str(self.folder)}
        with (self.folder / "output.txt").open("a") as log:
            self.processes.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log))
        return self.processes[-1]

    def start(self, *ros_args, patch="", **parameters):
        """`patch` is code that runs in the node's process first, to make a model slow or faulty."""
        settings = {"threads": 1, "backend": "onnxruntime", **parameters}
        options = [word for name, value in settings.items() for word in ("-p", f"{name}:={value}")]
        program = f"{patch}\nfrom pose_ros.cli.main import main\nraise SystemExit(main())"
        return self.launch(sys.executable, "-c", program, "node", "--ros-args", *ros_args, *options)

    def camera(self, messages, reliable=True, rate=10):
        return Camera(self, messages if isinstance(messages, dict) else {"camera/image_raw": messages}, reliable, rate)

    def listen(self, kind, topic, qos=1000):
        received = []
        self.node.create_subscription(kind, topic, received.append, qos)
        return received

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, f"timed out; statuses: {self.statuses[-3:]}; log: {self.log}"
            self.executor.spin_once(timeout_sec=0.02)
        return result

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def next(self, received, condition=lambda _: True):
        """The first message from now on that meets the condition."""
        start = len(received)
        return self.until(lambda: next(filter(condition, received[start:]), None))

    def person(self):
        return self.next(self.poses, lambda message: message.poses).poses[0]

    def status(self, state, cause=""):
        self.until(lambda: self.statuses and self.statuses[-1].state == state and cause in self.statuses[-1].cause)
        return self.statuses[-1]

    def figures(self):
        return {entry.key: entry.value for entry in self.next(self.diagnostics).status[0].values}

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        self.node.destroy_client(client)
        return future.result()

    def set(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "pose_node/set_parameters", parameters=parameters).results[0]

    def get(self, name, node="pose_node"):
        return self.call(GetParameters, f"{node}/get_parameters", names=[name]).values[0]

    @property
    def log(self):
        return (self.folder / "output.txt").read_text() if self.processes else ""

    def stop(self):
        """Ctrl-C for all that still run. Returns their exit codes."""
        running = [process for process in self.processes if process.poll() is None]
        for process in running:
            process.send_signal(signal.SIGINT)
        try:
            return [process.wait(PATIENCE) for process in running]
        finally:
            for process in running:
                process.kill()

    def close(self):
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()
