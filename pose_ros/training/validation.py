"""Checks the content of a user's file against a schema."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from pose_ros.errors import PoseRosError

T = TypeVar("T")


def validated(schema: type[T], content: Any, path: Path) -> T:
    try:
        return TypeAdapter(schema).validate_python(content)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {fault['msg']}" for fault in error.errors()[:3]]
        raise PoseRosError(f"{path}: {'; '.join(faults)}") from error
