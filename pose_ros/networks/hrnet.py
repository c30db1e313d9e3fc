"""HRNet's parallel branches, on which CaFTNet-H and SEPAM-HRNet put their own blocks."""

from collections.abc import Callable, Sequence

from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.networks.layers import conv_bn, resize_like

NECK_WIDTH = 256
_BLOCKS = 4


class Exchange(nn.Module):
    """Four blocks on each branch; then each of the first `outputs` branches gets the sum of them all."""

    def __init__(self, widths: Sequence[int], block: Callable[[int], nn.Module], outputs: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(nn.Sequential(*(block(width) for _ in range(_BLOCKS))) for width in widths)
        self.links = nn.ModuleList(
            nn.ModuleDict({str(source): _link(widths, source, target) for source in range(len(widths))})
            for target in range(outputs)
        )

    def forward(self, inputs: Sequence[Tensor]) -> list[Tensor]:
        maps = [branch(x) for branch, x in zip(self.branches, inputs, strict=True)]
        outputs = []
        for target, links in enumerate(self.links):
            parts = [link(x) for link, x in zip(links.children(), maps, strict=True)]
            parts[target + 1 :] = [resize_like(part, maps[target]) for part in parts[target + 1 :]]
            outputs.append(F.relu(sum(parts[1:], parts[0])))
        return outputs


def _link(widths: Sequence[int], source: int, target: int) -> nn.Module:
    if source == target:
        return nn.Identity()
    if source > target:
        return conv_bn(widths[source], widths[target], 1, activation=nn.Identity)
    return nn.Sequential(
        *(conv_bn(widths[source], widths[source], stride=2) for _ in range(target - source - 1)),
        conv_bn(widths[source], widths[target], stride=2, activation=nn.Identity),
    )


class HRNet(nn.Module):
    """Gives `width` channels at stride 4. Each entry of `exchanges` is a stage that adds a branch."""

    def __init__(
        self,
        width: int,
        exchanges: Sequence[int],
        neck: Callable[[int, int], nn.Module],
        block: Callable[[int], nn.Module],
    ) -> None:
        super().__init__()
        widths = [width * 2**branch for branch in range(len(exchanges) + 1)]
        self.stem = nn.Sequential(
            conv_bn(3, 64, stride=2),
            conv_bn(64, 64, stride=2),
            *(neck(inputs, NECK_WIDTH) for inputs in (64, NECK_WIDTH, NECK_WIDTH, NECK_WIDTH)),
        )
        self.first_branch = conv_bn(NECK_WIDTH, width)
        self.new_branches = nn.ModuleList(
            conv_bn(inputs, outputs, stride=2)
            for inputs, outputs in zip((NECK_WIDTH, *widths[1:]), widths[1:], strict=False)
        )
        self.stages = nn.ModuleList()
        for branches, count in enumerate(exchanges, 2):
            outputs = [branches] * (count - 1) + [1 if branches == len(widths) else branches]
            self.stages.append(nn.Sequential(*(Exchange(widths[:branches], block, kept) for kept in outputs)))

    def forward(self, images: Tensor) -> Tensor:
        coarsest = self.stem(images)
        maps = [self.first_branch(coarsest)]
        for new_branch, stage in zip(self.new_branches, self.stages, strict=True):
            maps = stage([*maps, new_branch(coarsest)])
            coarsest = maps[-1]
        return maps[0]
