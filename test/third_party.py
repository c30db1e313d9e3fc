"""Small stand-ins for other people's networks, which all look for something red."""

import warnings

import torch
from torch.nn import functional as F


def save(network, path, outputs, size=(256, 192)):
    names = {
        "input_names": ["x"],
        "output_names": outputs,
        "dynamic_axes": {name: {0: "n"} for name in ("x", *outputs)},
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(network, torch.zeros(1, 3, *size), path, opset_version=13, dynamo=False, **names)
    return path


class FindsRed(torch.nn.Module):
    """A third party's network, for which every joint is at the red spot."""

    def __init__(self, kind, joints):
        super().__init__()
        self.kind, self.joints = kind, joints

    def forward(self, crops):
        red = ((crops[:, :1] - crops[:, 1:2]) / 4.3).repeat(1, self.joints, 1, 1)
        if self.kind == "heatmaps":
            return red[:, :, ::4, ::4]
        doubled = F.interpolate(red, scale_factor=2.0, mode="bilinear")
        return doubled.amax(2), doubled.amax(3)


def write_network(path, kind, joints):
    return save(FindsRed(kind, joints), path, ["a"] if kind == "heatmaps" else ["a", "b"])


def write_teacher(path):
    layer = torch.nn.Conv2d(3, 17, 1, stride=4, bias=False).requires_grad_(False)
    layer.weight[:] = torch.tensor([1, -1, 0])[:, None, None] / 4.3
    return save(torch.nn.Sequential(layer, torch.nn.ReLU()), path, ["a"])


class BoxesRed(torch.nn.Module):
    """A detector that puts a box of 32 x 64 pixels around the corner of each red cell at stride 16."""

    def __init__(self, family):
        super().__init__()
        self.family = family

    def forward(self, images):
        maps = []
        for stride in (8, 16, 32):
            cells = images[:, :, ::stride, ::stride].permute(0, 2, 3, 1)
            red, zero = (cells[..., 2:] - cells[..., :1]) * float(stride == 16), cells[..., :1] * 0
            if self.family == "rtmdet":
                maps.append(torch.cat([3 * red - 6, zero + torch.tensor([16, 32, 16, 32])], -1))
            else:
                shape = torch.tensor([0, 0, 32 / 16, 64 / 16]).clamp(min=1).log()
                maps.append(torch.cat([zero + shape, red / 255, zero + 1, zero], -1).flatten(1, 2))
        return tuple(maps) if self.family == "rtmdet" else torch.cat(maps, 1)


def write_detector(path, family):
    return save(BoxesRed(family), path, list("abc") if family == "rtmdet" else ["a"], (128, 192))
