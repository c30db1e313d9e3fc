"""SOCA-PRNet: a ResNet, five deconvolutions, and attention in place of skip connections.

docs/networks.md lists what the paper leaves open.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal

from torch import Tensor, nn

from pose_ros.networks.layers import Residual, conv_bn, load_layers, resize_like

_STAGE_WIDTHS = (64, 128, 256, 512)
_DECODER_WIDTHS = (512, 512, 256, 128, 64, 32)


class GlobalContextBlock(nn.Module):
    """GCNet's block: one attention-pooled vector, passed through a bottleneck and added to every cell."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(channels // 16, 8)
        self.attention = nn.Conv2d(channels, 1, 1, bias=False)
        self.transform = nn.Sequential(
            nn.Linear(channels, narrow), nn.LayerNorm(narrow), nn.ReLU(), last := nn.Linear(narrow, channels)
        )
        for parameter in last.parameters():  # so that it starts as the identity, and ImageNet's features survive
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        channels, cells = int(x.shape[1]), int(x.shape[2]) * int(x.shape[3])
        weights = self.attention(x).reshape(-1, 1, cells).softmax(-1)
        context = weights @ x.permute(0, 2, 3, 1).reshape(-1, cells, channels)
        return x + self.transform(context).reshape(-1, channels, 1, 1)


class SOCA(nn.Module):
    """Multiplies a stage's features before and after their context with a map drawn from it and all deeper ones."""

    def __init__(self, stages: int) -> None:
        super().__init__()
        widths = _STAGE_WIDTHS[-stages:]
        self.attention = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in widths)
        self.project = nn.ModuleList(
            conv_bn(width, decoder_width, 1 if width < 512 else 3, activation=nn.Hardswish)
            for width, decoder_width in zip(widths, _DECODER_WIDTHS[stages - 1 :: -1], strict=True)
        )

    def forward(self, plain: Sequence[Tensor], in_context: Sequence[Tensor]) -> list[Tensor]:
        """One map per stage, deepest first, for the deconvolution that starts at its size."""
        outputs, logits = [], None
        for stage in range(-1, -len(self.project) - 1, -1):
            own = self.attention[stage](in_context[stage])
            logits = own if logits is None else own + resize_like(logits, own)
            outputs.append(self.project[stage](plain[stage] * logits.sigmoid() * in_context[stage]))
        return outputs


class SOCAPRNet(nn.Module):
    """Without `soca`, the global context blocks go too, as in the paper's ablation."""

    def __init__(
        self,
        joints: int,
        blocks: Sequence[int],
        *,
        deconvolutions: Literal[3, 5] = 5,
        soca: Literal[True, False] = True,
    ) -> None:
        super().__init__()
        self.imagenet = f"timm/resnet{2 + 2 * sum(blocks)}.a1_in1k"
        self.stem = nn.Sequential(conv_bn(3, 64, 7, stride=2), nn.MaxPool2d(3, 2, 1))
        self.stages = nn.ModuleList(map(_resnet_stage, (64, *_STAGE_WIDTHS), _STAGE_WIDTHS, blocks))
        context = GlobalContextBlock if soca else nn.Identity
        self.contexts = nn.ModuleList(map(context, _STAGE_WIDTHS))
        self.soca = SOCA(min(deconvolutions, len(blocks))) if soca else None
        widths = _DECODER_WIDTHS[: deconvolutions + 1]
        self.decoder = nn.ModuleList(
            nn.Sequential(
                nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.Hardswish(),
                context(outputs) if index < 4 else nn.Identity(),
            )
            for index, (inputs, outputs) in enumerate(pairwise(widths))
        )
        self.heatmaps = nn.Conv2d(widths[-1], joints, 1)

    def forward(self, images: Tensor) -> Tensor:
        x, plain, in_context = self.stem(images), [], []
        for stage, context in zip(self.stages, self.contexts, strict=True):
            plain.append(stage(x))
            in_context.append(x := context(plain[-1]))
        skips = self.soca(plain, in_context) if self.soca else []
        for index, layer in enumerate(self.decoder):
            x = layer(x + skips[index] if index < len(skips) else x)
            if index < 3 and x.shape[2:] != (size := plain[2 - index].shape[2:]):  # an odd side was rounded up
                x = x[:, :, : int(size[0]), : int(size[1])]
        return self.heatmaps(x)

    def load_imagenet(self, weights: Mapping[str, Tensor]) -> None:
        layers = ("conv1", "bn1", "conv2", "bn2", "downsample.0", "downsample.1")
        blocks = sorted({name[:8] for name in weights if name.startswith("layer")})
        names = ["conv1", "bn1", *(f"{block}.{layer}" for block in blocks for layer in layers)]
        load_layers(nn.Sequential(self.stem, self.stages), weights, names)


def _resnet_stage(inputs: int, width: int, blocks: int) -> nn.Sequential:
    def block(inputs: int) -> Residual:
        stride = width // inputs
        body = nn.Sequential(conv_bn(inputs, width, stride=stride), conv_bn(width, width, activation=nn.Identity))
        return Residual(body, inputs, width, stride)

    return nn.Sequential(block(inputs), *(block(width) for _ in range(blocks - 1)))
