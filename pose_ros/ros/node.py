"""The lifecycle node: configuring loads the models, and activating opens the camera."""

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, State, TransitionCallbackReturn

from pose_ros.ros.camera_feed import CameraFeed
from pose_ros.ros.health import Health, Problem, Severity
from pose_ros.ros.mailbox import Mailbox
from pose_ros.ros.outputs import Outputs
from pose_ros.ros.parameters import Parameters
from pose_ros.ros.reporter import Reporter
from pose_ros.ros.source_feed import SourceFeed
from pose_ros.ros.worker import Worker

_TICK_SECONDS = 0.1
_INACTIVE = Problem(Severity.BLIND, "The node is not active", "Configure and activate it: ros2 lifecycle set.")


class PoseNode(LifecycleNode):
    def __init__(self) -> None:
        super().__init__("pose_node")
        self._settings = Parameters(self)
        config = self._settings.config
        self._health = Health()
        self._health.report("input", _INACTIVE)
        if self._settings.mistakes:
            cause = f"Ignored: {'; '.join(self._settings.mistakes)}"
            self._health.report("parameters", Problem(Severity.WARNING, cause, "Correct the parameter file."))
        self._reporter = Reporter(self, self._health)
        self._mailbox = Mailbox(self._health, config.every_frame)
        self._outputs = Outputs(self, self._health, config.every_frame)
        self._worker = Worker(lambda: self._settings.config, self._mailbox, self._outputs, self._health)
        self._feed: CameraFeed | SourceFeed | None = None
        self._inputs: tuple[str, ...] = ()
        self._active = False
        # A steady clock, because a paused simulation is just when the node must say that it is blind.
        self.create_timer(_TICK_SECONDS, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))
        if config.autostart:
            self.trigger_configure()
            self.trigger_activate()

    def on_configure(self, state: State) -> TransitionCallbackReturn:
        return self._become(loaded=True, active=False)

    def on_activate(self, state: State) -> TransitionCallbackReturn:
        return self._become(loaded=True, active=True)

    def on_deactivate(self, state: State) -> TransitionCallbackReturn:
        return self._become(loaded=True, active=False)

    def on_cleanup(self, state: State) -> TransitionCallbackReturn:
        return self._become(loaded=False, active=False)

    def on_shutdown(self, state: State) -> TransitionCallbackReturn:
        return self._become(loaded=False, active=False)

    def stop(self) -> bool:
        """Says goodbye on the status topic. False if the worker thread cannot be stopped."""
        self._become(loaded=False, active=False)
        self._health.report("input", Problem(Severity.BLIND, "The node has stopped"))
        self._reporter.publish(quietly=True)
        self._outputs.publish_blind()
        return self._worker.stop()

    def _become(self, *, loaded: bool, active: bool) -> TransitionCallbackReturn:
        self._worker.wants_models, self._active = loaded, active
        self._outputs.set_open(active)
        self._update_feed()
        return TransitionCallbackReturn.SUCCESS

    def _update_feed(self) -> None:
        config = self._settings.config
        wanted = (
            (config.source, config.image_topic, config.depth_topic, config.camera_info_topic) if self._active else ()
        )
        if wanted != self._inputs:
            if self._feed:
                self._feed.close()
            self._mailbox.clear()
            kind = SourceFeed if config.source else CameraFeed
            self._feed, self._inputs = kind(self, config, self._mailbox, self._health) if wanted else None, wanted
        if self._feed:
            self._feed.poll(config)
        else:
            self._health.report("input", _INACTIVE)

    def _tick(self) -> None:
        self._update_feed()
        self._worker.watch(self._settings.config.source_timeout)
        if not self._reporter.publish():
            self._outputs.publish_blind()
