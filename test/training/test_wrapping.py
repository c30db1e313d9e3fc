import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from torch.nn import functional as F

from pose_ros import Pipeline
from pose_ros.cli.main import main
from pose_ros.runtime.tensorrt.precision import graph_in_precision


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
    outputs = ["a"] if kind == "heatmaps" else ["a", "b"]
    axes = {name: {0: "n"} for name in ("x", *outputs)}
    names = {"input_names": ["x"], "output_names": outputs, "dynamic_axes": axes}
    torch.onnx.export(
        FindsRed(kind, joints), torch.zeros(1, 3, 256, 192), path, opset_version=13, dynamo=False, **names
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("kind", "joints", "options"), [("heatmaps", 17, []), ("heatmaps", 17, ["--flip"]), ("simcc", 26, [])]
)
def test_a_wrapped_network_gives_source_pixels(tmp_path, kind, joints, options):
    write_network(tmp_path / "theirs.onnx", kind, joints)
    assert main(["wrap", str(tmp_path / "theirs.onnx"), "--output", str(tmp_path / "ours.onnx"), *options]) == 0
    x, y = np.meshgrid(np.arange(400), np.arange(300))
    image = np.zeros((300, 400, 3), np.uint8)
    image[..., 2] = 255 * np.exp(-((x - 181) ** 2 + (y - 122) ** 2) / 128)
    boxes = np.array([[120.0, 50, 270, 250], [140, 30, 240, 230]])
    keypoints = Pipeline(str(tmp_path / "ours.onnx")).estimator.estimate(image, boxes)
    assert keypoints.shape == (2, 17, 3)
    assert np.abs(keypoints[..., :2] - (181, 122)).max() < (0.3 if kind == "heatmaps" else 1)
    assert keypoints[..., 2].min() > 0.9

    halved = graph_in_precision(tmp_path / "ours.onnx", "fp16")
    onnx.checker.check_model(halved, full_check=True)
    crop = cv2.getRectSubPix(image, (192, 256), (181 - 4.5, 122 + 7.5))[None]
    result = onnxruntime.InferenceSession(halved.SerializeToString()).run(None, {"images": crop})[0]
    assert np.abs(result[..., :2] - (100, 120)).max() < 1


@pytest.mark.filterwarnings("ignore")
def test_what_cannot_be_wrapped_is_explained(tmp_path, capsys):
    write_network(tmp_path / "hand.onnx", "heatmaps", 5)
    (tmp_path / "text.onnx").write_text("hello")
    for name, cause in (("hand.onnx", "17 joints or more"), ("text.onnx", "is not ONNX")):
        assert main(["wrap", str(tmp_path / name), "--output", str(tmp_path / "ours.onnx")]) == 1
        assert cause in capsys.readouterr().err
