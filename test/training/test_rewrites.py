import numpy as np
import onnx
import pytest
import torch
from torch import nn

from pose_ros.networks.layers import conv_bn
from pose_ros.runtime.onnx_runtime import onnxruntime
from pose_ros.training.export import to_onnx
from pose_ros.training.rewrites import rewrite_for_int8


def deconvolution(*, padding=1, bias=False):
    return nn.Sequential(nn.ConvTranspose2d(3, 5, 4, 2, padding, bias=bias), nn.BatchNorm2d(5))


@pytest.mark.parametrize(
    ("layer", "size", "rewritten"),
    [
        (conv_bn(3, 5, stride=2), (10, 12), True),
        (conv_bn(3, 5, stride=2), (9, 8), True),
        (conv_bn(3, 5, stride=2), (10, 10), False),
        (conv_bn(3, 5, stride=2, dilation=2), (10, 12), False),
        (conv_bn(3, 5), (10, 12), False),
        (deconvolution(), (3, 4), True),
        (deconvolution(padding=0), (3, 4), False),
        (deconvolution(bias=True), (3, 4), False),
    ],
)
def test_a_rewritten_layer_gives_the_same_maps(layer, size, rewritten):
    torch.manual_seed(0)
    for values in (*layer.parameters(), layer[1].running_mean, layer[1].running_var):
        nn.init.uniform_(values, 0.1, 1)
    images = torch.randn(2, 3, *size)
    model = to_onnx(layer.eval(), {"images": images}, "maps")
    rewrite_for_int8(model.graph, size)
    onnx.checker.check_model(model)
    assert (len(model.graph.node) > 2) == rewritten
    (maps,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"images": images.numpy()})
    np.testing.assert_allclose(maps, layer(images).detach(), atol=1e-4)
