from dataclasses import replace

import cv2
import numpy as np
import onnx
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from pose_ros import PoseRosError
from pose_ros.networks import POSE_NETWORKS, build_network, network_options
from pose_ros.networks.decoding import BoxDecoder, KeypointDecoder, QuarterPixelDecoder
from pose_ros.runtime.model_file import find_model
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.skeleton import COCO
from pose_ros.runtime.tensorrt.precision import graph_in_precision
from pose_ros.training.checkpoint import Checkpoint, shipped_checkpoint
from pose_ros.training.detector_samples import cell_targets
from pose_ros.training.export import deployed, export
from pose_ros.training.losses import detection_loss, mse_loss, softmax_loss

# Every size that the papers give: millions of parameters, and GMACs at each of these inputs.
INPUTS = ((256, 192), (384, 288), (256, 256))
PUBLISHED = [
    ("uvit-t", {}, 1.52, (1.03, 2.32, 1.38)),
    ("uvit-s", {}, 2.27, (1.20, 2.70, 1.59)),
    ("uvit-b", {}, 4.31, (1.58, 3.57, 2.10)),
    ("uvit-t", {"attention": "none"}, 1.50, (1.03, None, 1.37)),
    ("uvit-t", {"attention": "coordinate"}, 1.52, (1.03, None, 1.37)),
    ("uvit-t", {"fusion": "local+global"}, 1.53, (1.05, None, 1.39)),
    ("uvit-t", {"fusion": "out"}, 1.52 - 0.22, (0.96, None, 1.28)),  # docs/networks.md explains the 0.22
    ("soca-prnet18", {}, 21.0, ()),
    ("soca-prnet34", {}, 30.0, ()),
    ("caftnet-r", {}, 0.072 * 68.6, ()),
    ("caftnet-h4", {}, 17.3, ()),
    ("sepam-hrnet", {}, 28.8, (7.0, 15.8)),
]


@pytest.mark.parametrize(("name", "options", "millions", "gigamacs"), PUBLISHED)
def test_sizes_are_the_papers(name, options, millions, gigamacs):
    with torch.device("meta"):
        network = build_network(name, 17, options).eval().requires_grad_(False)
    assert sum(parameter.numel() for parameter in network.parameters()) / 1e6 == pytest.approx(millions, rel=0.05)
    for size, published in zip(INPUTS, gigamacs, strict=False):
        if published:
            with FlopCounterMode(display=False) as counter:
                network(torch.zeros(1, 3, *size, device="meta"))
            assert counter.get_total_flops() / 2e9 == pytest.approx(published, rel=0.15)


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, {}) for name in POSE_NETWORKS]
    + [
        (name, {option: choice})
        for name in ("uvit-t", "soca-prnet18", "caftnet-r")
        for option, choices in network_options(name).items()
        for choice in choices
    ],
    ids=str,
)
def test_no_parameter_is_idle_even_at_a_size_that_does_not_halve_evenly(name, options):
    network = build_network(name, 16, options)
    heatmaps = network(torch.rand(2, 3, 72, 40))
    heatmaps.sum().backward()
    full_size = name.startswith("soca") and options.get("deconvolutions") != 3
    assert heatmaps.shape == ((2, 16, 72, 40) if full_size else (2, 16, 18, 10))
    assert all(parameter.grad is not None for parameter in network.parameters())


@pytest.mark.parametrize("options", [{"fusion": "sum"}, {"widths": 3}])
def test_a_wrong_option_is_named_with_the_right_ones(options):
    with pytest.raises(PoseRosError, match=f"cannot have {next(iter(options))}.*local.global"):
        build_network("uvit-t", 17, options)


@pytest.mark.parametrize("name", ["uvit-n", "uvit-t", "detector"])
def test_the_shipped_checkpoint_exports_and_agrees_with_pytorch(name, photo, tmp_path, monkeypatch):
    checkpoint = Checkpoint.load(shipped_checkpoint(name))
    export(checkpoint, tmp_path / "model.onnx")
    monkeypatch.setattr("pose_ros.training.export.pack_weights", lambda graph, small: None)
    export(checkpoint, tmp_path / "unrounded.onnx")
    height, width = checkpoint.input_size
    crop = photo[np.arange(height) * 512 // height][:, np.arange(width) * 512 // width]
    images = np.stack([crop, crop[:, ::-1]])
    with torch.no_grad():
        expected = deployed(checkpoint)(torch.from_numpy(images)).numpy()
    sure = expected[..., -1] > 0.5
    if name == "detector":
        sure[:, 1:] = False  # weaker boxes with equal scores come in any order
    assert sure.any(1).all()
    rounding = 0.6 if name == "detector" else 0.3  # of fp16 weights, which grows with a box's size
    shipped = shipped_checkpoint(name).with_suffix(".onnx")
    for path, pixels in ((tmp_path / "unrounded.onnx", 0.01), (tmp_path / "model.onnx", rounding), (shipped, rounding)):
        np.testing.assert_allclose(OnnxRuntimeBackend(path, 1).run(images)[sure], expected[sure], atol=pixels)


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
    logits = minimised(lambda maps: softmax_loss(maps, targets, 128), (1, 17, 32, 24))
    decoded = KeypointDecoder((128, 96), COCO)(logits)
    torch.testing.assert_close(decoded[0, :16, :2], targets[0, :16, :2], atol=0.25, rtol=0)
    torch.testing.assert_close(decoded[..., 2], targets[..., 2], atol=0.12, rtol=0)


def hills(x, y, spread, height):
    """Logits for a crop of 224 by 160, the same for every joint: a Gaussian at each (x, y)."""
    across, down = (4 * torch.arange(cells) + 1.5 for cells in (40, 56))
    squares = (across - x.reshape(-1, 1, 1, 1)) ** 2 + (down[:, None] - y.reshape(-1, 1, 1, 1)) ** 2
    return (height - squares / (2 * spread**2)).expand(-1, 17, -1, -1)


def test_a_joint_is_decoded_wherever_it_lies_between_the_cells():
    x, y = 8 + torch.tensor([[143], [207]]) * torch.rand(2, 200, generator=torch.Generator().manual_seed(0))
    decoded = KeypointDecoder((224, 160), COCO)(hills(x, y, 3, 12))
    torch.testing.assert_close(decoded[..., :2], torch.stack([x, y], -1)[:, None].expand(-1, 17, -1), atol=0.2, rtol=0)
    assert decoded[..., 2].min() > 0.85


def test_a_broad_hill_wins_over_a_higher_but_less_likely_spike():
    hill, spike = hills(*torch.tensor([50.0, 150]), 7, 10), hills(*torch.tensor([109.5, 41.5]), 2, 11)
    knee = KeypointDecoder((224, 160), COCO)(torch.logaddexp(hill, spike))[0, COCO.joints.index("left_knee")]
    torch.testing.assert_close(knee[:2], torch.tensor([50.0, 150]), atol=0.2, rtol=0)
    assert 0.7 < knee[2] < 0.81  # the hill holds 81% of the probability


def test_what_the_detection_loss_teaches_decodes_to_the_boxes():
    boxes = np.array([[10.0, 20, 60, 120], [100, 30, 112, 58]])
    targets = torch.from_numpy(cell_targets(boxes, np.zeros(2, bool), (128, 128)))[None]
    found = BoxDecoder()(minimised(lambda maps: detection_loss(maps, targets), (1, 5, 16, 16)))[0].numpy()
    errors = np.abs(found[found[:, 4] > 0.5, None, :4] - boxes).max(-1)
    assert (errors.min(0) < 1).all()
    assert (errors.min(1) < 1).all()


def test_what_the_papers_loss_teaches_decodes_to_the_nearest_quarter_cell():
    targets = torch.ones(1, 17, 4)
    targets[..., :2] = 10 + 70 * torch.rand(1, 17, 2, generator=torch.Generator().manual_seed(0))
    targets[0, 16, 2] = 0
    decoded = QuarterPixelDecoder((128, 96))(minimised(lambda maps: mse_loss(maps, targets, 128, 8), (1, 17, 32, 24)))
    torch.testing.assert_close(decoded[0, :16, :2], targets[0, :16, :2], atol=1.01, rtol=0)
    torch.testing.assert_close(decoded[..., 2], targets[..., 2], atol=0.07, rtol=0)


def test_the_flip_test_gives_a_mirror_image_the_mirrored_skeleton(photo):
    checkpoint = replace(Checkpoint.load(shipped_checkpoint("uvit-n")), flip_test=True)
    crop = cv2.resize(photo, (160, 224))
    with torch.no_grad():
        plain, mirrored = deployed(checkpoint)(torch.from_numpy(np.stack([crop, crop[:, ::-1]]))).numpy()
    np.testing.assert_allclose((mirrored[COCO.mirrored] * (-1, 1, 1) + (159, 0, 0))[:7], plain[:7], atol=0.01)
    assert plain[1, 0] > plain[2, 0]  # she faces the camera


def test_8_bit_weights_halve_the_file_and_unpack_to_the_same_network(photo, tmp_path):
    checkpoint, crop = Checkpoint.load(shipped_checkpoint("uvit-n")), cv2.resize(photo, (160, 224))[None]
    export(checkpoint, tmp_path / "small.onnx", small=True)
    assert (tmp_path / "small.onnx").stat().st_size < 0.65 * find_model("uvit-n").stat().st_size
    small = OnnxRuntimeBackend(tmp_path / "small.onnx", 1).run(crop)
    np.testing.assert_allclose(small[0, :5], OnnxRuntimeBackend(find_model("uvit-n"), 1).run(crop)[0, :5], atol=0.3)
    onnx.save(graph_in_precision(tmp_path / "small.onnx", "fp32"), tmp_path / "plain.onnx")
    np.testing.assert_allclose(OnnxRuntimeBackend(tmp_path / "plain.onnx", 1).run(crop), small, atol=1e-3)


def test_weights_of_other_layers_are_refused_by_name():
    with pytest.raises(PoseRosError, match="do not fit the layers of uvit-t"):
        replace(Checkpoint.load(shipped_checkpoint("uvit-n")), network="uvit-t").build()
