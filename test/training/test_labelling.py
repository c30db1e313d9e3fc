import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from rclpy.serialization import serialize_message
from robot import raw
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from sample import assert_on_sample

from pose_ros import Pipeline
from pose_ros.cli.main import main
from pose_ros.media import read_image
from pose_ros.ros.image_messages import jpeg_message
from pose_ros.training.formats import read_annotations


def labelled(folder):
    return read_annotations(folder / "annotations.json", folder / "images")


@pytest.fixture
def footage(tmp_path, photo):
    (tmp_path / "my photos").mkdir()
    cv2.imwrite(str(tmp_path / "my photos/é.png"), photo)
    cv2.imwrite(str(tmp_path / "my photos/wall.png"), np.full_like(photo, 128))
    return str(tmp_path / "my photos")


def record(path, messages, storage=StoragePlugin.MCAP):
    """Twelve messages per topic at 10 Hz, serialised by ROS itself."""
    with Writer(path, version=9, storage_plugin=storage) as bag:
        for topic, message in messages.items():
            kind = f"sensor_msgs/msg/{type(message).__name__}"
            connection = bag.add_connection(topic, kind, typestore=get_typestore(Stores.LATEST))
            for index in range(12):
                bag.write(connection, 10**18 + index * 10**8, serialize_message(message))
    return str(path)


def test_photos_are_labelled_and_shipped_weights_fine_tuned_on_them(footage, photo, tmp_path, capsys):
    assert main(["label", footage, "--output", str(tmp_path / "set")]) == 0
    content = json.loads((tmp_path / "set/annotations.json").read_text())
    assert {entry["labelled_by"] for entry in content["annotations"]} == {"model"}
    nobody, (person,) = (each.posed for each in labelled(tmp_path / "set").photos)
    assert_on_sample(person.keypoints)
    assert not nobody

    assert main(["label", footage, "--output", str(tmp_path / "set")]) == 1
    assert "is in use" in capsys.readouterr().err

    (tmp_path / "short.yaml").write_text("{stages: [{size: [224, 160], steps: 2}], batch_size: 8}")
    data = ["--annotations", str(tmp_path / "set/annotations.json"), "--images", str(tmp_path / "set/images")]
    assert main(["train", str(tmp_path / "short.yaml"), "--start", "uvit-n", *data, "--output", str(tmp_path)]) == 0
    assert_on_sample(Pipeline(str(tmp_path / "model.onnx"))(photo).keypoints[0])


@pytest.mark.parametrize("storage", StoragePlugin)
def test_a_recordings_colour_camera_is_found_and_thinned(tmp_path, photo, storage):
    depth = raw(np.zeros((8, 8), np.uint16), "16UC1")
    messages = {"/camera/color/image_raw": raw(photo[..., ::-1], "rgb8"), "/camera/depth/image_rect_raw": depth}
    assert main(["label", record(tmp_path / "bag", messages, storage), "--output", str(tmp_path / "set")]) == 0
    photos = labelled(tmp_path / "set").photos
    assert [len(each.posed) for each in photos] == [1, 1, 1]
    assert np.abs(read_image(photos[0].path) - photo.astype(int)).mean() < 3


def test_several_cameras_are_listed_and_a_failure_leaves_nothing_behind(tmp_path, photo, capsys):
    front = jpeg_message(photo, raw(photo, "bgr8").header)
    record(tmp_path / "bag", {"/front/image_raw/compressed": front, "/rear/image_raw": raw(photo, "bgr9")})
    command = ["label", str(next(tmp_path.glob("bag/*.mcap"))), "--output", str(tmp_path / "set")]
    assert main(command) == 1
    assert "--topic: /front/image_raw/compressed, /rear/image_raw" in capsys.readouterr().err
    assert main([*command, "--topic", "/rear/image_raw"]) == 1
    assert "/rear/image_raw at 0.00 s: the encoding 'bgr9'" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["bag"]
    assert main([*command, "--topic", "front/image_raw/compressed"]) == 0
    assert_on_sample(labelled(tmp_path / "set").photos[0].posed[0].keypoints)


def test_a_quantised_model_finds_the_same_joints(footage, photo, tmp_path, capsys):
    assert main(["quantise", "uvit-n", "--footage", footage, "--output", str(tmp_path / "int8.onnx")]) == 0
    whole = np.array([[0.0, 0, 512, 512]])  # one crop for both, which a search would not promise
    models = ("uvit-n", str(tmp_path / "int8.onnx"))
    exact, rounded = (Pipeline(name).estimator.estimate(photo, whole)[0] for name in models)
    np.testing.assert_allclose(rounded[:5], exact[:5], atol=3)
    assert main(["quantise", "uvit-n-int8", "--footage", footage, "--output", str(tmp_path / "again.onnx")]) == 1
    assert "INT8 already" in capsys.readouterr().err


def test_a_shrunk_data_set_keeps_its_labels_on_the_person(data, tmp_path):
    script = Path(__file__).parents[2] / "scripts/shrink-dataset"
    subprocess.run([sys.executable, script, tmp_path / "data.json", tmp_path, tmp_path / "small"], check=True)
    (small,) = labelled(tmp_path / "small").photos
    assert small.size == (165, 165)
    assert_on_sample(small.people[0].keypoints, scale=165 / 512)
