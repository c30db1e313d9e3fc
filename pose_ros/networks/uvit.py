"""UViT, the U-shaped hybrid vision transformer. docs/networks.md lists what the paper leaves open."""

from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.networks.layers import TransformerLayer, conv_bn, resize_like

Attention = Literal["mixed", "coordinate", "none"]
Fusion = Literal["in+out", "out", "local+global"]
CHANNELS = 64
MID_CHANNELS = 16
PATCH = 2


class CoordinateAttention(nn.Module):
    """Weights each row and column from its mean and, with mixed pooling, its maximum."""

    def __init__(self, channels: int, mixed_pooling: bool) -> None:
        super().__init__()
        self.mixed_pooling = mixed_pooling
        self.shared = conv_bn((1 + mixed_pooling) * channels, MID_CHANNELS, 1, activation=nn.Hardswish)
        self.rows = nn.Conv2d(MID_CHANNELS, channels, 1)
        self.columns = nn.Conv2d(MID_CHANNELS, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        height, width = int(x.shape[2]), int(x.shape[3])
        rows, columns = x.mean(3, keepdim=True), x.mean(2, keepdim=True)
        if self.mixed_pooling:
            rows = torch.cat([rows, F.max_pool2d(x, (1, width))], 1)
            columns = torch.cat([columns, F.max_pool2d(x, (height, 1))], 1)
        rows, columns = self.shared(torch.cat([rows, columns.transpose(2, 3)], 2)).split([height, width], 2)
        return x * self.rows(rows).sigmoid() * self.columns(columns.transpose(2, 3)).sigmoid()


class UContextBlock(nn.Module):
    """A small residual U-Net: `poolings` halvings, then hybrid dilated convolutions at the bottom."""

    def __init__(self, inputs: int, outputs: int, poolings: int, attention: Attention) -> None:
        super().__init__()
        self.poolings = poolings
        self.entry = conv_bn(inputs, outputs)
        dilations = [1] * (poolings + 1) + [2]
        self.down = nn.ModuleList(
            conv_bn(MID_CHANNELS if level else outputs, MID_CHANNELS, dilation=dilation)
            for level, dilation in enumerate(dilations)
        )
        self.bottom = conv_bn(MID_CHANNELS, MID_CHANNELS, dilation=5)
        self.up = nn.ModuleList(
            conv_bn(2 * MID_CHANNELS, MID_CHANNELS if level else outputs, dilation=dilation)
            for level, dilation in reversed(list(enumerate(dilations)))
        )
        self.attention = nn.Identity() if attention == "none" else CoordinateAttention(outputs, attention == "mixed")

    def forward(self, x: Tensor) -> Tensor:
        shortcut = x = self.entry(x)
        skips = []
        for level, layer in enumerate(self.down):
            x = layer(_halve(x) if 0 < level <= self.poolings else x)
            skips.append(x)
        x = self.bottom(x)
        for layer in self.up:
            x = layer(_join(x, skips.pop()))
        return shortcut + self.attention(x)


class UViTResidualBlock(nn.Module):
    """Local context, attention between the same pixels of all 2x2 patches, then fusion with the input."""

    def __init__(self, width: int, layers: int, poolings: int, attention: Attention, fusion: Fusion) -> None:
        super().__init__()
        self.fusion = fusion
        self.local = UContextBlock(CHANNELS, width, poolings, attention)
        self.transformer = nn.Sequential(*(TransformerLayer(width) for _ in range(layers)), nn.LayerNorm(width))
        if fusion != "local+global":
            self.project = conv_bn(width, CHANNELS, 1)
        if fusion != "out":
            self.fuse = conv_bn(2 * (CHANNELS if fusion == "in+out" else width), CHANNELS)

    def forward(self, x: Tensor) -> Tensor:
        local = self.local(x)
        attended = self._attend(local)
        if self.fusion == "local+global":
            return x + self.fuse(torch.cat([local, attended], 1))
        out = self.project(attended)
        return out if self.fusion == "out" else self.fuse(torch.cat([x, out], 1))

    def _attend(self, local: Tensor) -> Tensor:
        channels, height, width = (int(side) for side in local.shape[1:])
        rows, columns = -(-height // PATCH), -(-width // PATCH)
        padded = (rows * PATCH, columns * PATCH) != (height, width)
        if padded:
            local = F.pad(local, (0, columns * PATCH - width, 0, rows * PATCH - height))
        patches = local.reshape(-1, channels, rows, PATCH, columns, PATCH).permute(0, 3, 5, 2, 4, 1)
        tokens = self.transformer(patches.reshape(-1, rows * columns, channels))
        folded = tokens.reshape(-1, PATCH, PATCH, rows, columns, channels).permute(0, 5, 3, 1, 4, 2)
        folded = folded.reshape(-1, channels, rows * PATCH, columns * PATCH)
        return folded[:, :, :height, :width] if padded else folded


class UViT(nn.Module):
    def __init__(
        self, joints: int, widths: Sequence[int], *, attention: Attention = "mixed", fusion: Fusion = "in+out"
    ) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            conv_bn(3, 32, stride=2),
            conv_bn(32, 64, 1),
            conv_bn(64, 64, stride=2, groups=64),
            conv_bn(64, CHANNELS, 1, activation=nn.Identity),
        )
        self.first = UContextBlock(CHANNELS, CHANNELS, 3, attention)
        self.encoder = nn.ModuleList(
            UViTResidualBlock(*shape, attention, fusion) for shape in zip(widths, (2, 4, 3), (2, 1, 0), strict=True)
        )
        self.decoder = nn.ModuleList(
            UContextBlock(2 * CHANNELS, CHANNELS, poolings, attention) for poolings in (1, 2, 3)
        )
        self.heatmaps = nn.Conv2d(CHANNELS, joints, 1)

    def forward(self, images: Tensor) -> Tensor:
        x = self.first(self.stem(images))
        skips = []
        for stage in self.encoder:
            skips.append(x)
            x = stage(_halve(x))
        for stage in self.decoder:
            x = stage(_join(x, skips.pop()))
        return self.heatmaps(x)


def _halve(x: Tensor) -> Tensor:
    return F.max_pool2d(x, 2, ceil_mode=True)


def _join(x: Tensor, skip: Tensor) -> Tensor:
    return torch.cat([x if x.shape[2:] == skip.shape[2:] else resize_like(x, skip), skip], 1)
