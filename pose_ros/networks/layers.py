"""Building blocks that several networks share."""

from collections.abc import Callable, Iterable, Mapping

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


def bottleneck(inputs: int, middle: nn.Module, outputs: int) -> nn.Sequential:
    """The body of ResNet's bottleneck, around a `middle` that is a quarter as wide as the output."""
    width = outputs // 4
    return nn.Sequential(conv_bn(inputs, width, 1), middle, conv_bn(width, outputs, 1, activation=nn.Identity))


def channel_mlp(channels: int, narrow: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(channels, narrow, 1), nn.ReLU(), nn.Conv2d(narrow, channels, 1))


def resize_like(features: Tensor, reference: Tensor, mode: str = "nearest") -> Tensor:
    # Plain ints, and better still a factor, keep shape arithmetic out of the exported graph.
    size = [int(side) for side in reference.shape[2:]]
    if size == [2 * int(side) for side in features.shape[2:]]:
        return F.interpolate(features, scale_factor=2, mode=mode)
    return F.interpolate(features, size, mode=mode)


def load_layers(module: nn.Module, weights: Mapping[str, Tensor], names: Iterable[str]) -> None:
    """Fills a backbone's convolutions and norms, in order, from those of `names` that ImageNet weights hold."""
    layers = [layer for layer in module.modules() if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)]
    for name, layer in zip([name for name in names if f"{name}.weight" in weights], layers, strict=True):
        layer.load_state_dict({key: weights[f"{name}.{key}"] for key in layer.state_dict()})
    with torch.no_grad():
        layers[0].weight.copy_(layers[0].weight.flip(1))  # ImageNet is RGB, and our input BGR


class Residual(nn.Module):
    """ResNet's sum around `body`, with a projection where the shape changes."""

    def __init__(self, body: nn.Module, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.body = body
        same = (inputs, stride) == (outputs, 1)
        self.shortcut = nn.Identity() if same else conv_bn(inputs, outputs, 1, stride, activation=nn.Identity)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.shortcut(x) + self.body(x))


class ResidualBlock(Residual):
    def __init__(self, channels: int) -> None:
        body = nn.Sequential(conv_bn(channels, channels), conv_bn(channels, channels, activation=nn.Identity))
        super().__init__(body, channels, channels)


class SqueezeExcite(nn.Module):
    def __init__(self, channels: int, squeezed: int, gate: Callable[[], nn.Module] = nn.Hardsigmoid) -> None:
        super().__init__()
        self.gate = channel_mlp(channels, squeezed).append(gate())

    def forward(self, x: Tensor) -> Tensor:
        return x * self.gate(x.mean((2, 3), keepdim=True))


class TransformerLayer(nn.Module):
    """Pre-norm self-attention and feed-forward over (batch, tokens, width)."""

    def __init__(
        self, width: int, heads: int = 4, expansion: int = 2, activation: Callable[[], nn.Module] = nn.SiLU
    ) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, expansion * width), activation(), nn.Linear(expansion * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        tokens, width = int(x.shape[1]), int(x.shape[2])
        head_width = width // self.heads
        x = x.reshape(-1, width)  # so that each linear layer and its bias export as one step
        packed = self.query_key_value(self.norm(x)).reshape(-1, tokens, 3 * self.heads, head_width)
        query, key, value = packed.transpose(1, 2).split(self.heads, dim=1)
        attention = torch.softmax(query @ key.transpose(2, 3) * head_width**-0.5, dim=-1)
        x = x + self.project((attention @ value).transpose(1, 2).reshape(-1, width))
        return (x + self.feed_forward(x)).reshape(-1, tokens, width)


class GlobalContext(nn.Module):
    """Attention between all cells of a map."""

    def __init__(self, width: int, layers: int, heads: int = 4, expansion: int = 2) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(TransformerLayer(width, heads, expansion, nn.ReLU) for _ in range(layers)), nn.LayerNorm(width)
        )

    def forward(self, x: Tensor) -> Tensor:
        channels, height, width = (int(side) for side in x.shape[1:])
        tokens = self.layers(x.permute(0, 2, 3, 1).reshape(-1, height * width, channels))
        return tokens.reshape(-1, height, width, channels).permute(0, 3, 1, 2)
