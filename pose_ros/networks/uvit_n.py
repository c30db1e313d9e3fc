"""uvit-n: UViT's U-shaped hybrid, rebuilt for speed.

It is thin at stride 4, does most of its work at strides 8 and 16, and keeps half of its weights at stride 32, where
they cost little time. Outside its transformer it uses only dense convolutions, ReLU and sums, which fuse well in
TensorRT and ONNX Runtime.
"""

from torch import Tensor, nn

from pose_ros.networks.layers import GlobalContext, ResidualBlock, conv_bn, resize_like


class UViTNano(nn.Module):
    def __init__(self, joints: int) -> None:
        super().__init__()
        self.down4 = nn.Sequential(conv_bn(3, 16, stride=2), conv_bn(16, 32, stride=2), ResidualBlock(32))
        self.down8 = nn.Sequential(conv_bn(32, 64, stride=2), ResidualBlock(64), ResidualBlock(64))
        self.down16 = nn.Sequential(conv_bn(64, 128, stride=2), ResidualBlock(128), ResidualBlock(128))
        self.down32 = nn.Sequential(conv_bn(128, 256, stride=2), ResidualBlock(256), conv_bn(256, 128, 1))
        self.context = nn.Sequential(GlobalContext(128, layers=2, expansion=4), conv_bn(128, 64, 1))
        self.up8 = nn.Sequential(ResidualBlock(64), conv_bn(64, 32, 1))
        self.up4 = conv_bn(32, 32)
        self.heatmaps = nn.Conv2d(32, joints, 1)

    def forward(self, images: Tensor) -> Tensor:
        stride4 = self.down4(images)
        stride8 = self.down8(stride4)
        stride16 = self.down16(stride8)
        x = self.context(stride16 + resize_like(self.down32(stride16), stride16))
        x = self.up8(stride8 + resize_like(x, stride8))
        return self.heatmaps(self.up4(stride4 + resize_like(x, stride4, "bilinear")))
