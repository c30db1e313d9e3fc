"""A training run's settings, read from YAML. docs/training.md explains each."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    model_validator,
)

from pose_ros.errors import PoseRosError
from pose_ros.networks import DETECTOR
from pose_ros.networks.decoding import Loss
from pose_ros.training.validation import read_yaml, validated

RECIPES = Path(__file__).with_name("recipes")
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=32, le=1024, multiple_of=8)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Stage(_Strict):
    size: tuple[Side, Side]  # height, width
    steps: NonNegativeInt = 0
    epochs: NonNegativeFloat = 0

    @model_validator(mode="after")
    def _one_length(self) -> "Stage":
        if bool(self.steps) == bool(self.epochs):
            raise ValueError("give either steps or epochs")
        return self


class ClassicAugmentation(_Strict):
    """What the papers use, in place of a robot's view."""

    rotation: Annotated[float, Field(ge=0, le=180)]  # degrees either way
    scale: tuple[PositiveFloat, PositiveFloat]
    half_body: Share = 0


class Recipe(_Strict):
    network: str
    options: dict[str, bool | int | str] = {}
    imagenet: bool = True
    stages: list[Stage] = Field(min_length=1)
    model_size: tuple[Side, Side] | None = None
    batch_size: Annotated[int, Field(ge=2)] = 64
    seed: NonNegativeInt = 0

    optimiser: Literal["muon", "adamw"] = "muon"
    muon_rate: PositiveFloat = 0.01
    adam_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.02
    warmup_steps: NonNegativeInt = 100
    decay_share: Share = 0.6
    rate_drops: dict[Share, Share] = {}

    loss: Loss = "softmax"
    mse_sigma: PositiveFloat = 8
    flip_test: bool = False

    augmentation: ClassicAugmentation | None = None
    empty_share: Share = 0.05
    decoy_share: Share = 0.0
    mosaic_share: Share = 0.0
    source_weights: dict[str, NonNegativeFloat] = {}
    hold_out_empty: NonNegativeInt = 0

    @model_validator(mode="after")
    def _mosaics_fit(self) -> "Recipe":
        odd = any(side % 16 for stage in self.stages for side in stage.size)
        if self.mosaic_share and (self.network != DETECTOR or odd):
            raise ValueError("mosaic_share needs the detector, and sizes that are multiples of 16")
        return self

    def in_steps(self, epoch: int) -> "Recipe":
        """With every stage's length in steps, for a data set of `epoch` samples."""
        stages = [
            Stage(size=stage.size, steps=stage.steps or math.ceil(stage.epochs * epoch / self.batch_size))
            for stage in self.stages
        ]
        return self.model_copy(update={"stages": stages})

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
        drops = [factor for share, factor in self.rate_drops.items() if step >= share * self.steps]
        return min(1.0, (step + 1) / (self.warmup_steps + 1), remaining, *drops)


def shipped_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}


def read_recipe(name_or_path: str, default_network: str | None = None) -> Recipe:
    path = shipped_recipes().get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise PoseRosError(f"'{name_or_path}' is neither a file nor one of the recipes {', '.join(shipped_recipes())}")
    content = read_yaml(path)
    if default_network and isinstance(content, dict):
        content.setdefault("network", default_network)
    return validated(Recipe, content, path)
