import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
from sample import assert_on_sample
from third_party import write_detector, write_network

from pose_ros import Pipeline
from pose_ros.cli.main import main
from pose_ros.runtime.tensorrt.precision import graph_in_precision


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


def test_what_cannot_be_wrapped_is_explained(tmp_path, capsys):
    write_network(tmp_path / "hand.onnx", "heatmaps", 5)
    (tmp_path / "text.onnx").write_text("hello")
    for name, cause in (("hand.onnx", "17 joints or more"), ("text.onnx", "is not ONNX")):
        assert main(["wrap", str(tmp_path / name), "--output", str(tmp_path / "ours.onnx")]) == 1
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize(("family", "other"), [("yolox", "rtmdet"), ("rtmdet", "yolox")])
def test_a_wrapped_detector_gives_source_pixels(tmp_path, capsys, family, other):
    options = [str(write_detector(tmp_path / "theirs.onnx", family)), "--output", str(tmp_path / "ours.onnx")]
    assert main(["wrap", *options, "--detector", other]) == 1
    assert f"no export of {other}" in capsys.readouterr().err
    assert main(["wrap", *options, "--detector", family]) == 0
    image = np.zeros((256, 384, 3), np.uint8)
    image[120:136, 216:232, 2] = 255
    boxes, scores = Pipeline(detector=str(tmp_path / "ours.onnx")).finder.detect(image, 0.5)
    np.testing.assert_allclose(boxes, [[192.5, 64.5, 256.5, 192.5]], atol=0.01)
    assert scores > 0.9


def test_rtmdet_nano_wraps_and_finds_the_sample(shared, photo, tmp_path):
    options = ["--detector", "rtmdet", "--output", str(tmp_path / "ours.onnx")]
    assert main(["wrap", str(shared / "models/rtmdet_nano.onnx"), *options]) == 0
    (keypoints,) = Pipeline(detector=str(tmp_path / "ours.onnx"))(photo).keypoints
    assert_on_sample(keypoints)
