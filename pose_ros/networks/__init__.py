"""PyTorch networks, by name. A pose network maps normalised crops to one heatmap per joint."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, get_args, get_origin

from torch import nn

from pose_ros.errors import PoseRosError
from pose_ros.networks.caftnet import CaFTNetH4, CaFTNetR
from pose_ros.networks.detector import PersonDetector
from pose_ros.networks.sepam_hrnet import SEPAMHRNet
from pose_ros.networks.soca_prnet import SOCAPRNet
from pose_ros.networks.uvit import UViT
from pose_ros.networks.uvit_n import UViTNano

DETECTOR = "detector"
Options = Mapping[str, bool | int | str]

POSE_NETWORKS: dict[str, Callable[..., nn.Module]] = {
    "uvit-n": UViTNano,
    "uvit-t": partial(UViT, widths=(64, 80, 96)),
    "uvit-s": partial(UViT, widths=(96, 120, 144)),
    "uvit-b": partial(UViT, widths=(144, 192, 240)),
    "soca-prnet18": partial(SOCAPRNet, blocks=(2, 2, 2, 2)),
    "soca-prnet34": partial(SOCAPRNet, blocks=(3, 4, 6, 3)),
    "caftnet-r": CaFTNetR,
    "caftnet-h4": CaFTNetH4,
    "sepam-hrnet": SEPAMHRNet,
}
_NETWORKS: dict[str, Callable[..., nn.Module]] = {**POSE_NETWORKS, DETECTOR: lambda joints: PersonDetector()}


def network_options(name: str) -> dict[str, tuple[object, ...]]:
    """The paper's ablations: each constructor argument that is typed as a Literal, with its choices."""
    if name not in _NETWORKS:
        raise PoseRosError(f"there is no network '{name}': choose from {', '.join(_NETWORKS)}")
    parameters = inspect.signature(_NETWORKS[name]).parameters.values()
    return {p.name: get_args(p.annotation) for p in parameters if get_origin(p.annotation) is Literal}


def build_network(name: str, joints: int, options: Options | None = None) -> nn.Module:
    known = network_options(name)
    for option, value in (options or {}).items():
        if value not in known.get(option, ()):
            raise PoseRosError(f"{name} cannot have {option}: {value}. Its options are {known or 'none'}")
    return _NETWORKS[name](joints, **(options or {}))
