"""PyTorch networks, by name. A pose network maps normalised crops to one map of logits per joint."""

from collections.abc import Callable
from functools import partial

from torch import nn

from pose_ros.errors import PoseRosError
from pose_ros.networks.detector import PersonDetector
from pose_ros.networks.uvit import UViT
from pose_ros.networks.uvit_n import UViTNano

DETECTOR = "detector"

POSE_NETWORKS: dict[str, Callable[..., nn.Module]] = {
    "uvit-n": UViTNano,
    "uvit-t": partial(UViT, widths=(64, 80, 96)),
    "uvit-s": partial(UViT, widths=(96, 120, 144)),
    "uvit-b": partial(UViT, widths=(144, 192, 240)),
}


def build_network(name: str, joints: int) -> nn.Module:
    if name == DETECTOR:
        return PersonDetector()
    if name not in POSE_NETWORKS:
        raise PoseRosError(f"there is no network '{name}': choose from {', '.join([*POSE_NETWORKS, DETECTOR])}")
    return POSE_NETWORKS[name](joints)
