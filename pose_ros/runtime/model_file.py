"""A model is one ONNX file that describes itself.

Its input is (batch, height, width, 3) uint8 BGR. A pose model gives (batch, joints, 3): x, y and score.
A detector gives (batch, boxes, 5): left, top, right, bottom and score, best first.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.runtime.skeleton import Skeleton

FORMAT_VERSION = 1
INPUT, OUTPUT = "images", "results"
DECODER_NODES = "/decoder/"  # nodes with this prefix turn maps into coordinates, and must stay in float32
WEIGHTS = Path(__file__).parents[1] / "weights"
_METADATA_KEY = "pose_ros"


@dataclass(frozen=True)
class ModelInfo:
    network: str
    input_size: Size
    skeleton: Skeleton | None  # None for a detector
    margin: float  # by which a person's box is grown to make the crop

    def to_metadata(self) -> dict[str, str]:
        return {_METADATA_KEY: json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], path: Path) -> "ModelInfo":
        try:
            fields = json.loads(metadata[_METADATA_KEY])
            if fields["format_version"] > FORMAT_VERSION:
                raise PoseRosError(f"{path} has format version {fields['format_version']}: upgrade pose_ros to read it")
            height, width = fields["input_size"]
            skeleton = Skeleton.from_dict(fields["skeleton"]) if fields["skeleton"] else None
            return cls(fields["network"], (height, width), skeleton, float(fields["margin"]))
        except (LookupError, TypeError, ValueError) as error:
            raise PoseRosError(
                f"{path} is ONNX, but not a model that `pose-ros export` or `pose-ros wrap` wrote"
            ) from error


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(WEIGHTS.glob("*.onnx"))}


def find_model(name: str) -> Path:
    """The file behind the name of a shipped model, or a path."""
    shipped = shipped_models()
    path = shipped.get(name, Path(name).expanduser())
    if not path.is_file():
        raise PoseRosError(f"'{name}' is neither a file nor a shipped model ({', '.join(shipped)})")
    return path
