"""The person detector: MobileNetV3-Small under a top-down neck, with one anchor-free head at stride 8."""

from collections.abc import Callable, Mapping

from torch import Tensor, nn

from pose_ros.networks.layers import ResidualBlock, SqueezeExcite, conv_bn, load_layers, resize_like

STRIDE = 8

# kernel, expanded channels, output channels, squeezed channels, stride; grouped by the stride that they end at
_STAGES = (
    ((3, 16, 16, 8, 2), (3, 72, 24, 0, 2), (3, 88, 24, 0, 1)),
    ((5, 96, 40, 24, 2), (5, 240, 40, 64, 1), (5, 240, 40, 64, 1), (5, 120, 48, 32, 1), (5, 144, 48, 40, 1)),
    ((5, 288, 96, 72, 2), (5, 576, 96, 144, 1), (5, 576, 96, 144, 1)),
)


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, shape: tuple[int, int, int, int, int], activation: Callable[[], nn.Module]) -> None:
        super().__init__()
        kernel, expanded, outputs, squeezed, stride = shape
        self.keeps_shape = stride == 1 and inputs == outputs
        self.body = nn.Sequential(
            conv_bn(inputs, expanded, 1, activation=activation) if expanded != inputs else nn.Identity(),
            conv_bn(expanded, expanded, kernel, stride, groups=expanded, activation=activation),
            SqueezeExcite(expanded, squeezed) if squeezed else nn.Identity(),
            conv_bn(expanded, outputs, 1, activation=nn.Identity),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.body(x) if self.keeps_shape else self.body(x)


class PersonDetector(nn.Module):
    """Gives five maps: a score logit, then the log distances to a box's left, top, right and bottom."""

    imagenet = "timm/mobilenetv3_small_100.lamb_in1k"

    def __init__(self) -> None:
        super().__init__()
        self.backbone = nn.ModuleList()
        channels = 16
        for index, shapes in enumerate(_STAGES):
            stage = nn.Sequential() if index else nn.Sequential(conv_bn(3, 16, stride=2, activation=nn.Hardswish))
            for shape in shapes:
                stage.append(InvertedResidual(channels, shape, nn.Hardswish if index else nn.ReLU))
                channels = shape[2]
            self.backbone.append(stage)
        self.up32 = nn.Sequential(conv_bn(96, 128, 1), ResidualBlock(128), conv_bn(128, 80, 1))
        self.side16 = conv_bn(48, 80, 1)
        self.up16 = nn.Sequential(ResidualBlock(80), conv_bn(80, 48, 1))
        self.side8 = conv_bn(24, 48, 1)
        self.up8 = ResidualBlock(48)
        self.head = nn.Conv2d(48, 5, 1)

    def forward(self, images: Tensor) -> Tensor:
        stride8 = self.backbone[0](images)
        stride16 = self.backbone[1](stride8)
        x = self.up32(self.backbone[2](stride16))
        x = self.up16(self.side16(stride16) + resize_like(x, stride16))
        return self.head(self.up8(self.side8(stride8) + resize_like(x, stride8)))

    def load_imagenet(self, weights: Mapping[str, Tensor]) -> None:
        """Fills the backbone from timm's MobileNetV3-Small, whose layers come in our order under other names."""
        order = ["conv_pw", "bn1", "conv_dw", "bn2", "se.conv_reduce", "se.conv_expand", "conv_pwl", "bn3"]
        first_block = ["conv_dw", "bn1", "se.conv_reduce", "se.conv_expand", "conv_pw", "bn2"]
        blocks = sorted({name[:10] for name in weights if name.startswith("blocks.")})[:-1]
        names = [f"{block}.{layer}" for block in blocks for layer in (first_block if block == blocks[0] else order)]
        load_layers(self.backbone, weights, ["conv_stem", "bn1", *names])
