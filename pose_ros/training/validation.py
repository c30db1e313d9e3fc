"""Checks the content of a user's file, with errors that name the file and the entry."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from pose_ros.errors import PoseRosError

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def validated(schema: type[T], content: Any, where: Path | str) -> T:
    try:
        return _adapter(schema).validate_python(content)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {fault['msg']}" for fault in error.errors()[:3]]
        raise PoseRosError(f"{where}: {'; '.join(faults)}") from error


def read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise PoseRosError(f"{path} is not valid YAML: {error}") from error


def existing_photo(folder: Path, name: str, where: str) -> Path:
    path = folder / name.replace("\\", "/")
    if not path.is_file():
        raise PoseRosError(f"{where}: {path} does not exist")
    return path
