import numpy as np
import pytest
import torch
from onnx import numpy_helper
from torch import nn

from pose_ros.runtime.onnx_runtime import onnxruntime
from pose_ros.training.export import to_onnx
from pose_ros.training.rounding import round_convolutions


def smooth_images():
    return nn.functional.interpolate(torch.randn(8, 4, 4, 4), (20, 24), mode="bilinear")


def rounded(layer, images):
    model = to_onnx(layer, {"images": images}, "maps")
    round_convolutions(model, [node.name for node in model.graph.node], [images.numpy()])
    return model, numpy_helper.to_array(model.graph.initializer[0])


@pytest.mark.parametrize("settings", [{}, {"stride": 2, "padding": (1, 0)}, {"dilation": 2, "padding": 2}])
def test_errors_cancel_on_unseen_images_and_weights_lie_on_the_quantisers_grid(settings):
    torch.manual_seed(0)
    layer = nn.Conv2d(4, 6, 3, bias=False, **settings).requires_grad_(False)
    step = layer.weight.abs().amax((1, 2, 3), keepdim=True) / 64
    model, weights = rounded(layer, smooth_images())
    levels = weights / step.numpy()
    np.testing.assert_allclose(levels, levels.round(), atol=1e-3)
    np.testing.assert_allclose(abs(levels).max((1, 2, 3)), 64, atol=1e-3)

    unseen = smooth_images()
    exact = layer(unseen).numpy()
    (ours,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"images": unseen.numpy()})
    layer.weight.copy_((layer.weight / step).round() * step)
    assert np.std(ours - exact) < 0.7 * np.std(layer(unseen).numpy() - exact)


def test_a_dead_filter_and_blank_footage_give_plain_rounding():
    torch.manual_seed(0)
    layer = nn.Conv2d(4, 6, 3, bias=False).requires_grad_(False)
    layer.weight[0] = 0
    _, weights = rounded(layer, torch.zeros(2, 4, 8, 8))
    assert not weights[0].any()
    np.testing.assert_allclose(weights, layer.weight, atol=layer.weight.abs().max().item() / 127)


def test_a_grouped_convolution_is_left_alone():
    layer = nn.Conv2d(4, 4, 3, groups=4, bias=False).requires_grad_(False)
    np.testing.assert_array_equal(rounded(layer, smooth_images())[1], layer.weight)
