"""SEPAM-HRNet: HRNet-W32 with channel and pixel attention. docs/networks.md lists what the paper leaves open."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pose_ros.networks.hrnet import HRNet
from pose_ros.networks.layers import Residual, bottleneck, channel_mlp, conv_bn

_WIDTH = 32
_REDUCTION = 16


class SEPAM(nn.Module):
    """One branch per kernel size, each weighted by squeeze-and-excitation and by a pixel attention mask."""

    def __init__(self, channels: int, kernels: Sequence[int]) -> None:
        super().__init__()
        self.part = channels // len(kernels)
        narrow = max(self.part // _REDUCTION, 4)
        self.scales = nn.ModuleList(
            conv_bn(self.part, self.part, kernel, groups=2 ** (kernel // 2) if len(kernels) > 1 else 1)
            for kernel in kernels
        )
        self.excitations = nn.ModuleList(channel_mlp(self.part, narrow) for _ in kernels)
        self.masks = nn.ModuleList(
            nn.Sequential(conv_bn(self.part, narrow, 1), conv_bn(narrow, narrow), nn.Conv2d(narrow, 1, 1))
            for _ in kernels
        )

    def forward(self, x: Tensor) -> Tensor:
        inputs = x.split(self.part, 1) if len(self.scales) > 1 else [x]
        parts = [scale(part) for scale, part in zip(self.scales, inputs, strict=True)]
        means = [part.mean((2, 3), keepdim=True) for part in parts]
        channels = [excite(mean).sigmoid() for excite, mean in zip(self.excitations, means, strict=True)]
        pixels = [mask(part).sigmoid() for mask, part in zip(self.masks, parts, strict=True)]
        if len(parts) == 1:  # a softmax over one branch would erase its weights
            return parts[0] * (channels[0] + pixels[0])
        by_channel, by_pixel = (torch.cat(each, axis).softmax(axis) for each, axis in ((channels, 2), (pixels, 1)))
        weights = zip(parts, by_channel.split(1, 2), by_pixel.split(1, 1), strict=True)
        return torch.cat([part * (channel + pixel) for part, channel, pixel in weights], 1)


def sepam_neck(inputs: int, outputs: int) -> nn.Module:
    body = bottleneck(inputs, SEPAM(outputs // 4, (3, 5, 7, 9)), outputs)
    return Residual(body, inputs, outputs) if inputs == outputs else body.append(nn.ReLU())


def sepam_block(channels: int) -> nn.Module:
    body = nn.Sequential(SEPAM(channels, (3,)), conv_bn(channels, channels, activation=nn.Identity))
    return Residual(body, channels, channels)


class SEPAMHRNet(nn.Sequential):
    def __init__(self, joints: int) -> None:
        super().__init__(HRNet(_WIDTH, (1, 4, 3), sepam_neck, sepam_block), nn.Conv2d(_WIDTH, joints, 1))
