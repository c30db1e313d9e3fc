"""The thread that owns the models, and takes each frame from its message to its results."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from pose_ros.errors import PoseRosError
from pose_ros.perception.pipeline import Pipeline
from pose_ros.ros.config import Config
from pose_ros.ros.frame_clock import FrameClock, Order
from pose_ros.ros.health import Health, Problem, Severity
from pose_ros.ros.images import decode_image
from pose_ros.ros.mailbox import Arrival, Mailbox
from pose_ros.ros.outputs import Outputs
from pose_ros.ros.scene import Scene
from pose_ros.ros.sensors import Sensors

logger = logging.getLogger(__name__)
_LONGEST_RETRY = 60.0
_DARK = 12


class Worker:
    def __init__(self, config: Callable[[], Config], mailbox: Mailbox, outputs: Outputs, health: Health) -> None:
        self.wants_models = False
        self._config, self._mailbox, self._outputs, self._health = config, mailbox, outputs, health
        self._pipeline: Pipeline | None = None
        self._choice: tuple[str, str, str, int] | None = None
        self._last_id = 0
        self._retry_at, self._retry_pause = 0.0, 0.5
        self._sensors: Sensors | None = None
        self._clock = FrameClock(repeatable=False)
        self._finished_at, self._busy_since = -math.inf, math.inf
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="worker", daemon=True)
        self._thread.start()

    def stop(self) -> bool:
        """False if the thread is stuck in a call that cannot be interrupted, such as an engine build."""
        self._stopping.set()
        self._thread.join(3)
        return not self._thread.is_alive()

    def watch(self, timeout: float) -> None:
        """Reports a frame that is taking too long. It must be called from another thread."""
        stuck = time.monotonic() - self._busy_since > timeout
        remedy = "Check the machine's load and the GPU, or raise source_timeout."
        problem = Problem(Severity.BLIND, f"A frame is taking over {timeout} s to process", remedy)
        self._health.report("worker", problem if stuck else None)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._step()
            except Exception as error:  # whatever went wrong, the node must say so and try again
                logger.debug("The pipeline failed", exc_info=True)
                cause = str(error) if isinstance(error, PoseRosError) else repr(error)
                remedy = "The node keeps trying. Check model and backend, and run pose-ros doctor."
                self._health.report("models", Problem(Severity.BLIND, f"The pipeline failed: {cause}", remedy))
                self._unload()
                self._retry_at = time.monotonic() + self._retry_pause
                self._retry_pause = min(2 * self._retry_pause, _LONGEST_RETRY)
            self._busy_since = math.inf
        self._unload()

    def _step(self) -> None:
        config = self._config()
        choice = (config.model, config.detector, config.backend, config.threads) if self.wants_models else None
        if choice != self._choice:
            self._unload()
            self._choice, self._retry_at, self._retry_pause = choice, 0.0, 0.5
            loading = Problem(Severity.STARTING, "Loading the models; a first TensorRT build takes minutes")
            self._health.report("models", loading if choice else None)
        if choice and not self._pipeline and time.monotonic() >= self._retry_at:
            self._load(config)
        if not self._pipeline:
            self._stopping.wait(0.02)
        elif arrival := self._mailbox.take(timeout=0.1):
            self._busy_since = time.monotonic()
            self._process(self._pipeline, arrival, self._config())

    def _load(self, config: Config) -> None:
        self._pipeline = Pipeline(
            config.model, detector=config.detector, backend=config.backend, threads=config.threads
        )
        self._pipeline.tracker.last_id = self._last_id  # or a new person would get an id that was somebody else's
        pose, detector = self._pipeline.estimator.model, self._pipeline.finder.model
        self._health.facts |= {
            "model": pose.info.network,
            "backend": pose.backend.name,
            "backend_reason": pose.reason,
            "detector_backend": detector.backend.name,
        }
        if not self._retry_at:  # after a failure, only a result shows that it is over
            self._health.report("models", None)

    def _unload(self) -> None:
        pipeline, self._pipeline = self._pipeline, None
        if pipeline:
            self._last_id = pipeline.tracker.last_id
            with suppress(PoseRosError):  # a GPU that has failed fails here too
                pipeline.close()

    def _process(self, pipeline: Pipeline, arrival: Arrival, config: Config) -> None:
        message, sensors = arrival.message, arrival.sensors
        try:
            image = decode_image(message)
        except PoseRosError as error:
            self._skip(
                "undecodable", f"A frame cannot be decoded: {error}", "Check the driver's output format.", config
            )
            return
        new_camera = sensors is not self._sensors or arrival.starts_over
        if new_camera:
            self._sensors, self._clock = sensors, FrameClock(repeatable=config.every_frame)
        order = self._clock.place(message, arrival.received)
        if order in (Order.LATE, Order.REPEATED):
            self._skip(
                order.value, f"Frames are {order.value}", "Check the driver, and that only one publishes.", config
            )
            return
        if new_camera or order is Order.REWOUND:
            pipeline.reset(restart_ids=config.every_frame)
            self._outputs.start_over(rewound=order is Order.REWOUND, ids_restart=config.every_frame)

        size = (image.shape[0], image.shape[1])
        depth = sensors.depth(message.header, size, arrival.received, config.depth_tolerance)
        pipeline.settings = config.settings
        people = pipeline(image, self._clock.time, camera=sensors.camera(size), depth=depth)
        self._health.report("models", None)
        if not people and image[::16, ::16].max() < _DARK:  # an empty message would say that nobody is there
            self._skip("black", "The image is black", "Check the lens cap, the light and the exposure.", config)
            return
        scene = Scene(message.header, image, depth, people, self._clock.time, arrival.received)
        self._outputs.publish(scene, config)
        self._finished_at, self._retry_pause = time.monotonic(), 0.5
        self._health.report("frames", None)

    def _skip(self, fate: str, cause: str, remedy: str, config: Config) -> None:
        self._health.count(fate)
        blind = time.monotonic() - self._finished_at > config.source_timeout / 2
        problem = Problem(Severity.BLIND if blind else Severity.WARNING, cause, remedy)
        self._health.report("frames" if blind else "skipped", problem, seconds=config.source_timeout + 0.5)
