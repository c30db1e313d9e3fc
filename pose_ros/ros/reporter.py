"""Publishes the node's health: on human_pose/status, on /diagnostics and in the log."""

import logging
import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header

from pose_ros.msg import Status
from pose_ros.ros.health import Health, Problem, Severity

logger = logging.getLogger(__name__)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_DIAGNOSTICS_PERIOD = 1.0
_LOG_PAUSE = 3.0  # a problem whose figures keep changing must not flood the log
_STATES = {
    None: (Status.SEEING, DiagnosticStatus.OK),
    Severity.WARNING: (Status.SEEING, DiagnosticStatus.WARN),
    Severity.DEGRADED: (Status.DEGRADED, DiagnosticStatus.WARN),
    Severity.STARTING: (Status.STARTING, DiagnosticStatus.WARN),
    Severity.BLIND: (Status.BLIND, DiagnosticStatus.ERROR),
}


class Reporter:
    def __init__(self, node: Node, health: Health) -> None:
        self._node, self._health = node, health
        self._status = node.create_publisher(Status, "human_pose/status", LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._last: tuple[int, str, str] | None = None
        self._diagnosed_at = -math.inf
        self._logged: dict[str, tuple[Problem, float]] = {}

    def publish(self, *, quietly: bool = False) -> bool:
        """Sends what is due, and says whether the node can see."""
        now, problems = time.monotonic(), self._health.problems()
        worst = next(iter(problems.values()), None)
        state, level = _STATES[worst.severity if worst else None]
        header = Header(stamp=self._node.get_clock().now().to_msg())
        cause, remedy = (worst.cause, worst.remedy) if worst else ("", "")
        changed = self._last is None or state != self._last[0]
        if (state, cause, remedy) != self._last:
            self._status.publish(Status(header=header, state=state, cause=cause, remedy=remedy))
            self._last = (state, cause, remedy)
        if changed and state == Status.SEEING:
            logger.info("Seeing")
        if changed or now - self._diagnosed_at >= _DIAGNOSTICS_PERIOD - 0.05:
            self._diagnosed_at = now
            values = {subject: _sentence(problem) for subject, problem in problems.items()} | self._health.figures()
            status = DiagnosticStatus(
                level=level,
                name=f"{self._node.get_fully_qualified_name()}: human pose",
                hardware_id=values.get("image_topic", ""),
                message=_sentence(worst) if worst else "seeing",
                values=[KeyValue(key=key, value=value) for key, value in values.items()],
            )
            self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
        if not quietly:
            self._log(problems, now)
        return state in (Status.SEEING, Status.DEGRADED)

    def _log(self, problems: dict[str, Problem], now: float) -> None:
        recent = {subject for subject, (_, when) in self._logged.items() if now - when < _LOG_PAUSE}
        self._logged = {subject: entry for subject, entry in self._logged.items() if subject in {*problems, *recent}}
        for subject, problem in problems.items():
            told = subject in self._logged and self._logged[subject][0].remedy == problem.remedy
            if problem.severity is not Severity.STARTING and subject not in recent and not told:
                logger.log(logging.ERROR if problem.severity is Severity.BLIND else logging.WARNING, _sentence(problem))
                self._logged[subject] = (problem, now)


def _sentence(problem: Problem) -> str:
    return f"{problem.cause}. {problem.remedy}".strip()
