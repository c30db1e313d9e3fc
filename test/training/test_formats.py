import json

import cv2
import numpy as np
import PIL.Image
import pytest

from pose_ros import PoseRosError
from pose_ros.media import photo_size, read_image
from pose_ros.runtime.skeleton import COCO, MPII
from pose_ros.training.evaluation import pckh
from pose_ros.training.formats import read_annotations
from pose_ros.training.recipe import RECIPES, read_recipe


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"image_id": 7', '"image_id": 8', "annotations.0: no image has the id 8"),
        ("1.png", "2.png", "images.0: .*2.png does not exist"),
        ("15, 495, ", "15, -495, ", "annotations.0.bbox.2"),
        (", 0]", "]", "annotations.0: keypoints has 50 numbers"),
        ("]}]}", "]", "is not JSON"),
    ],
)
def test_a_faulty_annotation_is_named(data, tmp_path, old, new, cause):
    path = tmp_path / "data.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(PoseRosError, match=f"data.json.*{cause}"):
        read_annotations(path, tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows_editors(data, tmp_path, encoding):
    for source in (tmp_path / "data.json", RECIPES / "uvit-n.yaml"):
        text = source.read_text().replace("0.02", "2e-2") if source.suffix == ".yaml" else source.read_text()
        (tmp_path / f"saved{source.suffix}").write_text(text, encoding, newline="\r\n")
    assert read_recipe(str(tmp_path / "saved.yaml")) == read_recipe("uvit-n")
    assert read_annotations(tmp_path / "saved.json", tmp_path).photos[0].path == data.photos[0].path


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_photos_size_is_that_of_its_pixels(tmp_path, suffix, orientation):
    exif, path = PIL.Image.Exif(), tmp_path / f"photo{suffix}"
    exif[274] = orientation
    PIL.Image.new("RGB", (30, 20)).save(path, exif=exif)
    assert photo_size(path) == read_image(path).shape[:2]


@pytest.fixture
def mpii(tmp_path):
    cv2.imwrite(str(tmp_path / "a.jpg"), np.zeros((400, 600, 3), np.uint8))
    joints = [[101 + 10 * index, 51] for index in range(16)]
    entry = {"image": "a.jpg", "center": [201, 101], "scale": 2, "joints": joints, "joints_vis": [0] + [1] * 15}
    (tmp_path / "valid.json").write_text(json.dumps([entry, entry]))
    return tmp_path / "valid.json"


def test_mpii_is_read_and_scored_per_joint(mpii, tmp_path):
    data = read_annotations(mpii, tmp_path)
    ((first, _),) = [photo.people for photo in data.photos]
    assert data.skeleton == MPII
    assert first.keypoints[:2].tolist() == [[100, 50, 0], [110, 50, 2]]
    assert first.box.tolist() == [0, -70, 400, 330]

    found = np.stack([first.keypoints] * 2).astype(float)
    found[0, MPII.find("left_wrist", "head_top", "pelvis", "right_ankle"), 1] += (26, 24, 99, 99)  # the head is 50
    scores = pckh([{"keypoints": joints.ravel()} for joints in found], data)
    assert "right_ankle" not in scores["PCKh@0.5"]
    assert [scores["PCKh@0.5"][name] for name in ("left_wrist", "head_top", "mean")] == [50, 100, round(2500 / 26, 1)]
    assert [scores["PCKh@0.1"][name] for name in ("left_wrist", "head_top", "mean")] == [50, 50, round(2400 / 26, 1)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("a.jpg", "b.jpg", "0: .*b.jpg does not exist"), ("[0, 1,", "[1,", "0.joints_vis"), (": 2,", ": 0,", "0.scale")],
)
def test_a_faulty_mpii_entry_is_named(mpii, tmp_path, old, new, cause):
    mpii.write_text(mpii.read_text().replace(old, new))
    with pytest.raises(PoseRosError, match=f"valid.json: {cause}"):
        read_annotations(mpii, tmp_path)


@pytest.fixture
def ultralytics(tmp_path):
    for folder in ("images/train", "labels/train"):
        (tmp_path / folder).mkdir(parents=True)
    for name in ("a", "nobody"):
        cv2.imwrite(str(tmp_path / f"images/train/{name}.png"), np.zeros((100, 200, 3), np.uint8))
    (tmp_path / "data.yaml").write_text("kpt_shape: [17, 3]\nnames: {0: person, 1: dog}")
    person = "0.5 0.4 0.2 0.6 0 0 0" + " 0.45 0.3 2.000000" * 16
    (tmp_path / "labels/train/a.txt").write_text(f"0 {person}\n\n1 {person}\n", "utf-8-sig", newline="\r\n")
    return tmp_path


@pytest.mark.parametrize("given", ["data.yaml", "labels/train"])
def test_ultralytics_labels_become_pixels(ultralytics, given):
    data = read_annotations(ultralytics / given, ultralytics / "images/train")
    (person,), nobody = (photo.people for photo in data.photos)
    assert (data.skeleton, nobody) == (COCO, [])
    np.testing.assert_allclose(person.box, [80, 10, 120, 70])
    np.testing.assert_allclose(person.keypoints[:2], [[0, 0, 0], [90, 30, 2]])


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("labels/train/a.txt", "\n0 0.5 0.5 0.1 0.1", "a.txt, line 2: 5 numbers"),
        ("labels/train/a.txt", "0 0,5", "a.txt, line 1: 1: .*valid number"),
        ("labels/train/a.txt", "0" + " 50" * 38, "fractions"),
        ("labels/train/b.txt", "", "b.txt: .* has no photo"),
        ("data.yaml", "kpt_shape: [12, 3]", "kpt_names must name the 12 joints"),
    ],
)
def test_a_faulty_ultralytics_label_is_named(ultralytics, file, text, cause):
    (ultralytics / file).write_text(text)
    with pytest.raises(PoseRosError, match=cause):
        read_annotations(ultralytics / "data.yaml", ultralytics / "images/train")
