"""Collects what TensorRT logs, because that is where it puts the cause of a failure."""

import logging
from collections import deque
from functools import cache
from types import ModuleType
from typing import Any

from pose_ros.errors import PoseRosError

logger = logging.getLogger(__name__)


@cache  # TensorRT keeps the first logger that it is given for the life of the process
def tensorrt_log(trt: ModuleType) -> Any:
    class Log(trt.ILogger):  # type: ignore[name-defined]
        def __init__(self) -> None:
            trt.ILogger.__init__(self)
            self._errors: deque[str] = deque(maxlen=5)

        def log(self, severity: Any, message: str) -> None:
            logger.debug("%s", message)
            if severity in (trt.ILogger.Severity.INTERNAL_ERROR, trt.ILogger.Severity.ERROR):
                self._errors.append(message)

        def require(self, result: Any, action: str) -> Any:
            """TensorRT reports failure as None or False."""
            causes = " ".join(self._errors) or "it gave no reason"
            self._errors.clear()
            if result is None or result is False:
                raise PoseRosError(f"TensorRT could not {action}: {causes}")
            return result

    return Log()
