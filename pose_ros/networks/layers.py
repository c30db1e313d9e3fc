"""Building blocks that several networks share."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class GroupedConv(nn.Conv2d):
    """Stays in float32 on a CPU, where its bfloat16 backward pass is ten times slower."""

    def forward(self, input: Tensor) -> Tensor:
        if not torch.is_autocast_enabled("cpu"):
            return super().forward(input)
        with torch.autocast("cpu", enabled=False):
            return super().forward(input.float()).to(input.dtype)


def conv_bn(
    inputs: int,
    outputs: int,
    kernel: int = 3,
    stride: int = 1,
    *,
    dilation: int = 1,
    groups: int = 1,
    activation: Callable[[], nn.Module] = nn.ReLU,
) -> nn.Sequential:
    padding = dilation * (kernel // 2)
    convolution = GroupedConv if groups > 1 else nn.Conv2d
    return nn.Sequential(
        convolution(inputs, outputs, kernel, stride, padding, dilation, groups, bias=False),
        nn.BatchNorm2d(outputs),
        activation(),
    )


def resize_like(features: Tensor, reference: Tensor, mode: str = "nearest") -> Tensor:
    # Plain ints keep shape arithmetic out of the exported graph.
    return F.interpolate(features, size=[int(side) for side in reference.shape[2:]], mode=mode)


class ResidualBlock(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(conv_bn(channels, channels), conv_bn(channels, channels, activation=nn.Identity))

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x))


class TransformerLayer(nn.Module):
    """Pre-norm self-attention and feed-forward over (batch, tokens, width)."""

    def __init__(self, width: int, heads: int = 4, activation: Callable[[], nn.Module] = nn.SiLU) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), activation(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        tokens, width = int(x.shape[1]), int(x.shape[2])
        head_width = width // self.heads
        packed = self.query_key_value(self.norm(x)).reshape(-1, tokens, 3 * self.heads, head_width)
        query, key, value = packed.transpose(1, 2).split(self.heads, dim=1)
        attention = torch.softmax(query @ key.transpose(2, 3) * head_width**-0.5, dim=-1)
        x = x + self.project((attention @ value).transpose(1, 2).reshape(-1, tokens, width))
        return x + self.feed_forward(x)
