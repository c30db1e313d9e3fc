import itertools

import numpy as np
import pytest
import torch
from robot import raw
from sample import joints_of

from pose_ros import Pipeline
from pose_ros.networks import POSE_NETWORKS, build_network
from pose_ros.networks.decoding import normalise
from pose_ros.perception.crop import crop_transform, cut
from pose_ros.runtime.onnx_runtime import OnnxRuntimeBackend
from pose_ros.runtime.skeleton import COCO, MPII
from pose_ros.runtime.tensorrt.build import build_engine
from pose_ros.training.checkpoint import Checkpoint
from pose_ros.training.export import deployed, export
from pose_ros.training.losses import softmax_loss

SIZE = (32, 32)


def overfitted(name, skeleton, images, targets):
    network = build_network(name, len(skeleton))
    *body, weight, bias = network.parameters()
    optimiser = torch.optim.Adam([{"params": body}, {"params": [weight, bias], "lr": 0.05}], 1e-3, fused=True)
    for _ in range(40):
        optimiser.zero_grad()
        softmax_loss(network(normalise(images)), targets, SIZE[0]).backward()
        optimiser.step()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    with torch.no_grad():  # on many copies, a batch norm's unbiased variance is the one that it trained with
        network(normalise(images.repeat(32, 1, 1, 1)))
    return Checkpoint(name, skeleton, SIZE, network.state_dict())


@pytest.mark.parametrize("name", POSE_NETWORKS)
def test_it_learns_exports_publishes_through_the_node_and_builds_as_an_engine(
    name, pipeline, photo, robot, tmp_path, request
):
    torch.manual_seed(0)
    skeleton = MPII if name.startswith("soca") else COCO
    transform = crop_transform(pipeline.finder.detect(photo, 0.3)[0][0], SIZE)
    crop = cut(photo, transform, SIZE)
    images, targets = (
        torch.from_numpy(np.stack([crop, crop[::-1], 255 - crop, 255 - crop[::-1]])),
        torch.ones(4, len(skeleton), 4),
    )
    targets[..., :2] = 7 + 18 * torch.rand(4, len(skeleton), 2)
    checkpoint = overfitted(name, skeleton, images, targets)
    with torch.no_grad():
        learnt = deployed(checkpoint)(images)
    torch.testing.assert_close(learnt[..., :2], targets[..., :2], atol=2.5, rtol=0)

    export(checkpoint, path := tmp_path / "model.onnx")
    robot.start(model=path)
    np.testing.assert_allclose(OnnxRuntimeBackend(path, 1).run(images.numpy()), learnt, atol=0.2)

    camera, stamps = robot.camera(raw(photo, "bgr8")), itertools.count(10**6, -10)
    camera.publish = lambda _, publish=camera.publish: publish(next(stamps))  # rewinding makes each a first frame
    expected = Pipeline(str(path), threads=1)(photo).keypoints[0]
    np.testing.assert_allclose(joints_of(robot.person()), expected, atol=0.05)
    assert expected.shape == (len(skeleton), 3)
    robot.stop()

    assert len(build_engine(request.getfixturevalue("trt"), path, SIZE, 2, "fp16")) > path.stat().st_size / 4
