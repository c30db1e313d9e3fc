"""A training run's settings, read from YAML."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from pose_ros.errors import PoseRosError
from pose_ros.training.validation import validated

RECIPES = Path(__file__).with_name("recipes")
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=32, le=1024, multiple_of=8)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Stage(_Strict):
    size: tuple[Side, Side]  # height, width
    steps: PositiveInt


class Recipe(_Strict):
    network: str
    stages: list[Stage] = Field(min_length=1)
    model_size: tuple[Side, Side] | None = None  # of the exported model; the last stage's by default
    batch_size: Annotated[int, Field(ge=2)] = 64
    muon_rate: PositiveFloat = 0.01
    adam_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.02
    warmup_steps: NonNegativeInt = 100
    decay_share: Share = 0.6  # the rate falls to zero over this last part of the run
    empty_share: Share = 0.05  # of crops that show nobody
    decoy_share: Share = 0.0  # of crops that show what the detector mistakes for people, in photos of nobody
    source_weights: dict[str, NonNegativeFloat] = {}  # by the `source` field of a COCO file's images
    hold_out_empty: NonNegativeInt = 0  # leaves out photos of nobody whose id is a multiple of this
    seed: NonNegativeInt = 0

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def size_at(self, step: int) -> tuple[int, int]:
        for stage in self.stages:
            step -= stage.steps
            if step < 0:
                break
        return stage.size

    def rate_factor(self, step: int) -> float:
        remaining = (self.steps - step) / max(self.decay_share * self.steps, 1)
        return min(1.0, (step + 1) / (self.warmup_steps + 1), remaining)


def read_recipe(name_or_path: str) -> Recipe:
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = shipped.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise PoseRosError(f"'{name_or_path}' is neither a file nor one of the recipes {', '.join(shipped)}")
    try:
        return validated(Recipe, yaml.safe_load(path.read_bytes()), path)
    except yaml.YAMLError as error:
        raise PoseRosError(f"{path} is not valid YAML: {error}") from error
