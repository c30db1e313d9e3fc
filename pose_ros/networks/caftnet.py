"""CaFTNet: Transformernecks, the attention feature aggregation module, and a transformer encoder.

docs/networks.md lists what the paper leaves open.
"""

from functools import partial
from itertools import product
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.networks.hrnet import HRNet
from pose_ros.networks.layers import (
    GlobalContext,
    Residual,
    ResidualBlock,
    SqueezeExcite,
    bottleneck,
    channel_mlp,
    conv_bn,
)

Neck = Literal["transformerneck", "bottleneck"]
Attention = Literal["afam", "cbam", "se", "eca", "none"]
_SHARING = 8  # channels that use the same attention weights


class CoT(nn.Module):
    """The contextual transformer: 3x3 keys, and attention over each cell's 3x3 values that those keys steer."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.keys = conv_bn(channels, channels, groups=4)
        self.values = conv_bn(channels, channels, 1, activation=nn.Identity)
        self.attention = nn.Sequential(
            conv_bn(2 * channels, channels // 2, 1), nn.Conv2d(channels // 2, 9 * channels // _SHARING, 1)
        )
        self.finish = nn.Sequential(nn.BatchNorm2d(channels), nn.ReLU())

    def forward(self, x: Tensor) -> Tensor:
        channels, height, width = (int(side) for side in x.shape[1:])
        keys, values = self.keys(x), F.pad(self.values(x), (1, 1, 1, 1))
        values = values.reshape(-1, _SHARING, channels // _SHARING, height + 2, width + 2)
        weights = self.attention(torch.cat([keys, x], 1)).reshape(-1, 9, channels // _SHARING, height, width)
        terms = [
            weight * values[..., row : row + height, column : column + width]
            for weight, (row, column) in zip(weights.softmax(1).split(1, 1), product(range(3), repeat=2), strict=True)
        ]
        return self.finish(keys + sum(terms[1:], terms[0]).reshape(-1, channels, height, width))


class CBAM(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = channel_mlp(channels, channels // 16)
        self.cells = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: Tensor) -> Tensor:
        x = x * (self.channels(x.mean((2, 3), keepdim=True)) + self.channels(x.amax((2, 3), keepdim=True))).sigmoid()
        return x * self.cells(torch.cat([x.mean(1, keepdim=True), x.amax(1, keepdim=True)], 1)).sigmoid()


class AFAM(nn.Module):
    """CBAM, then the adaptive refinement module, which decides on each pixel alone."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.cbam = CBAM(channels)
        self.query, self.key = channel_mlp(channels, channels // 4), channel_mlp(channels, channels // 4)
        self.value = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        attended = self.cbam(x)
        return x + self.value(attended).sigmoid() * (self.query(attended) * self.key(attended)).sigmoid()


class ECA(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = channels
        self.neighbours = nn.Conv2d(1, 1, (5, 1), padding=(2, 0), bias=False)

    def forward(self, x: Tensor) -> Tensor:
        means = x.mean((2, 3)).reshape(-1, 1, self.channels, 1)
        return x * self.neighbours(means).reshape(-1, self.channels, 1, 1).sigmoid()


class SinePositions(nn.Module):
    """Adds sines and cosines of each cell's row and column."""

    def forward(self, x: Tensor) -> Tensor:
        channels, height, width = (int(side) for side in x.shape[1:])
        rates = 2 * np.pi / 10000 ** np.linspace(0, 1, channels // 4, endpoint=False)
        places = (np.indices((height, width)) + 1) / np.reshape((height, width), (2, 1, 1))
        angles = places[:, None] * rates[:, None, None]
        waves = np.stack([np.sin(angles), np.cos(angles)]).reshape(1, channels, height, width)
        return x + torch.from_numpy(waves.astype(np.float32)).to(x.device)


def _neck(kind: Neck, inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    width = outputs // 4
    middle = conv_bn(width, width, stride=stride)
    if kind == "transformerneck":
        middle = nn.Sequential(nn.AvgPool2d(3, 2, 1) if stride > 1 else nn.Identity(), CoT(width))
    return Residual(bottleneck(inputs, middle, outputs), inputs, outputs, stride)


def _encoder(inputs: int, width: int, attention: Attention, transformer: GlobalContext) -> nn.Module:
    kinds = {
        "afam": AFAM, "cbam": CBAM, "eca": ECA, "none": nn.Identity,
        "se": partial(SqueezeExcite, squeezed=width // 16, gate=nn.Sigmoid),
    }  # fmt: skip
    return nn.Sequential(nn.Conv2d(inputs, width, 1, bias=False), kinds[attention](width), SinePositions(), transformer)  # type: ignore[operator]


class CaFTNetR(nn.Sequential):
    """On the first two stages of ResNet-50, with the encoder at stride 8."""

    def __init__(self, joints: int, *, neck: Neck = "transformerneck", attention: Attention = "afam") -> None:
        super().__init__(
            conv_bn(3, 64, 7, stride=2),
            nn.MaxPool2d(3, 2, 1),
            *(_neck(neck, inputs, 256) for inputs in (64, 256, 256)),
            *(_neck(neck, inputs, 512, 512 // inputs) for inputs in (256, 512, 512, 512)),
            _encoder(512, 256, attention, GlobalContext(256, layers=3, heads=8, expansion=4)),
            nn.ConvTranspose2d(256, 256, 4, 2, 1, bias=False),
            nn.BatchNorm2d(256),
            nn.ReLU(),
            nn.Conv2d(256, joints, 1),
        )


class CaFTNetH4(nn.Sequential):
    """On the first three stages of HRNet-W48, with four encoder layers at stride 4."""

    def __init__(self, joints: int, *, neck: Neck = "transformerneck", attention: Attention = "afam") -> None:
        super().__init__(
            HRNet(48, (1, 4), partial(_neck, neck), ResidualBlock),
            _encoder(48, 96, attention, GlobalContext(96, layers=4, heads=1)),
            nn.Conv2d(96, joints, 1),
        )
