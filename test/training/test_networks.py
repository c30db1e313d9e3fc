import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from pose_ros.networks import POSE_NETWORKS, build_network
from pose_ros.networks.decoding import BoxDecoder, KeypointDecoder
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.skeleton import COCO
from pose_ros.training.checkpoint import Checkpoint, shipped_checkpoint
from pose_ros.training.detector_samples import cell_targets
from pose_ros.training.export import deployed, export
from pose_ros.training.losses import detection_loss, heatmap_loss


@pytest.mark.parametrize(
    ("name", "millions", "gigamacs"), [("uvit-t", 1.52, 1.03), ("uvit-s", 2.27, 1.20), ("uvit-b", 4.31, 1.58)]
)
def test_sizes_are_the_papers(name, millions, gigamacs):
    network = build_network(name, 17).eval()
    with FlopCounterMode(display=False) as counter:
        heatmaps = network(torch.zeros(1, 3, 256, 192))
    heatmaps.sum().backward()
    assert heatmaps.shape == (1, 17, 64, 48)
    assert all(parameter.grad is not None for parameter in network.parameters())
    assert sum(parameter.numel() for parameter in network.parameters()) / 1e6 == pytest.approx(millions, rel=0.05)
    assert counter.get_total_flops() / 2e9 == pytest.approx(gigamacs, rel=0.15)


@pytest.mark.parametrize("name", ["uvit-n", "uvit-t", "detector"])
def test_the_shipped_checkpoint_exports_and_agrees_with_pytorch(name, photo, tmp_path):
    checkpoint = Checkpoint.load(shipped_checkpoint(name))
    export(checkpoint, tmp_path / "model.onnx")
    height, width = checkpoint.input_size
    crop = photo[np.arange(height) * 512 // height][:, np.arange(width) * 512 // width]
    images = np.stack([crop, crop[:, ::-1]])
    with torch.no_grad():
        expected = deployed(checkpoint)(torch.from_numpy(images)).numpy()
    sure = expected[..., -1] > 0.5
    assert sure.any(1).all()
    for path in (tmp_path / "model.onnx", shipped_checkpoint(name).with_suffix(".onnx")):
        np.testing.assert_allclose(OnnxRuntimeBackend(path, 1).run(images)[sure], expected[sure], atol=0.3)


@pytest.mark.parametrize("name", POSE_NETWORKS)
def test_a_size_that_does_not_halve_evenly(name):
    assert build_network(name, 16).eval()(torch.zeros(1, 3, 72, 40)).shape == (1, 16, 18, 10)


def minimised(loss, shape):
    maps = torch.zeros(shape, requires_grad=True)
    optimiser = torch.optim.Adam([maps], 0.3)
    for step in range(300):
        optimiser.param_groups[0]["lr"] = 0.3 * (1 - step / 300)
        optimiser.zero_grad()
        loss(maps).backward()
        optimiser.step()
    return maps.detach()


def test_what_the_heatmap_loss_teaches_decodes_to_the_joints_and_their_presence():
    random = torch.Generator().manual_seed(0)
    targets = torch.ones(1, 17, 4)
    targets[..., :2] = 10 + 70 * torch.rand(1, 17, 2, generator=random)
    targets[0, 15, 2], targets[0, 16, 2] = 0.4, 0
    logits = minimised(lambda maps: heatmap_loss(maps, targets, 128), (1, 17, 32, 24))
    decoded = KeypointDecoder((128, 96), COCO)(logits)
    torch.testing.assert_close(decoded[0, :16, :2], targets[0, :16, :2], atol=0.25, rtol=0)
    torch.testing.assert_close(decoded[..., 2], targets[..., 2], atol=0.12, rtol=0)


def test_what_the_detection_loss_teaches_decodes_to_the_boxes():
    boxes = np.array([[10.0, 20, 60, 120], [100, 30, 112, 58]])
    targets = torch.from_numpy(cell_targets(boxes, np.zeros(2, bool), (128, 128)))[None]
    found = BoxDecoder()(minimised(lambda maps: detection_loss(maps, targets), (1, 5, 16, 16)))[0].numpy()
    errors = np.abs(found[found[:, 4] > 0.5, None, :4] - boxes).max(-1)
    assert (errors.min(0) < 1).all()
    assert (errors.min(1) < 1).all()
