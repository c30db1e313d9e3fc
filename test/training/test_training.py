import json
import shutil

import cv2
import numpy as np
import pytest
import torch
import yaml

from pose_ros import PoseRosError
from pose_ros.cli.main import main
from pose_ros.runtime.skeleton import COCO
from pose_ros.training import trainer
from pose_ros.training.annotations import read_annotations
from pose_ros.training.checkpoint import Checkpoint
from pose_ros.training.evaluation import score
from pose_ros.training.photo_cache import PhotoCache
from pose_ros.training.pose_samples import PoseSamples
from pose_ros.training.recipe import RECIPES, Recipe, read_recipe

TINY = {
    "network": "uvit-n",
    "stages": [{"size": [64, 48], "steps": 3}, {"size": [32, 32], "steps": 3}],
    "batch_size": 4,
}


def write_data(folder, image, keypoints, box):
    cv2.imwrite(str(folder / "é 1.png"), image)
    joints = [value for x, y, sureness in keypoints for value in (float(x), float(y), 2 * int(sureness > 0.5))]
    content = {
        "images": [{"id": 7, "file_name": "é 1.png"}],
        "annotations": [{"image_id": 7, "category_id": 1, "bbox": box, "keypoints": joints}],
        "categories": [{"id": 1, "keypoints": list(COCO.joints)}],
    }
    (folder / "data.json").write_text(json.dumps(content))
    return ["--annotations", str(folder / "data.json"), "--images", str(folder)]


@pytest.fixture
def data_options(tmp_path, pipeline, photo):
    keypoints = pipeline.estimator.estimate(photo, np.array([[10.0, 15, 505, 510]]))[0]
    return write_data(tmp_path, photo, keypoints, [10, 15, 495, 495])


@pytest.fixture
def data(tmp_path, data_options):
    return read_annotations(tmp_path / "data.json", tmp_path)


def test_augmented_targets_stay_on_their_joints_and_sides(tmp_path, monkeypatch):
    image = np.zeros((300, 300, 3), np.uint8)
    keypoints = np.column_stack(
        [110 + 5 * np.random.default_rng(0).permutation(17), 30 + 14 * np.arange(17), np.ones(17, int)]
    )
    for index, point in enumerate(keypoints[:, :2].tolist()):
        cv2.circle(image, point, 6, (15 * (index + 1),) * 3, cv2.FILLED)
    write_data(tmp_path, image, keypoints, [100, 20, 100, 250])
    monkeypatch.setattr("pose_ros.training.pose_samples.degrade", lambda crop, _: crop)
    samples = PoseSamples(
        read_annotations(tmp_path / "data.json", tmp_path).photos, COCO, Recipe(**TINY), PhotoCache(1)
    )
    random, kinds = np.random.default_rng(0), set()
    for _ in range(200):
        crop, targets = samples.draw((256, 192), random)
        joints = np.flatnonzero(
            (targets[:, 2] == 1) & (targets[:, :2] > 1).all(1) & (targets[:, :2] < (190, 254)).all(1)
        )
        x, y = targets[joints, :2].round().astype(int).T
        painted = crop[y, x, 0] / 15 - 1
        flipped = (painted == np.array(COCO.mirrored)[joints]).sum() > (painted == joints).sum()
        # A joint on the very edge of a cut or a cover may be blended with it.
        assert (painted != (np.array(COCO.mirrored)[joints] if flipped else joints)).sum() <= 1
        kinds.add("empty" if not len(joints) else "flipped" if flipped else "plain")
    assert kinds == {"empty", "flipped", "plain"}


def test_an_interrupted_run_resumes_exactly(data, tmp_path, monkeypatch):
    recipe, hardware = Recipe(**TINY), trainer.Hardware("cpu")
    monkeypatch.setattr(trainer, "_SAVE_EVERY", 2)
    whole = trainer.train(recipe, data, tmp_path / "whole", hardware)
    with monkeypatch.context() as patch:
        patch.setattr(Recipe, "size_at", lambda self, step: self.stages[0].size if step < 3 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            trainer.train(recipe, data, tmp_path / "parts", hardware)
    assert Checkpoint.load(tmp_path / "parts/last.pt").step == 2
    resumed = trainer.train(recipe, data, tmp_path / "parts", hardware)
    torch.testing.assert_close(resumed.weights, whole.weights, atol=0, rtol=0)


def test_a_network_learns_from_scratch_through_the_commands(data_options, tmp_path, capsys):
    recipe = {**TINY, "stages": [{"size": [64, 48], "steps": 120}], "batch_size": 8, "warmup_steps": 5}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    assert main(["train", str(tmp_path / "recipe.yaml"), *data_options, "--output", str(tmp_path / "run")]) == 0
    assert main(["evaluate", *data_options, "--model", str(tmp_path / "run/model.onnx"), "--threads", "1"]) == 0
    assert json.loads(capsys.readouterr().out)["AP50"] == 100
    assert list((tmp_path / "run").glob("events.out.tfevents.*"))


def test_the_detector_fine_tunes_from_its_shipped_checkpoint(data_options, tmp_path, capsys):
    recipe = {
        "network": "detector",
        "stages": [{"size": [128, 128], "steps": 2}],
        "model_size": [256, 384],
        "batch_size": 2,
    }
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    options = [*data_options, "--output", str(tmp_path / "run"), "--start", "detector"]
    assert main(["train", str(tmp_path / "recipe.yaml"), *options]) == 0
    assert main(["run", str(tmp_path / "é 1.png"), "--detector", str(tmp_path / "run/model.onnx")]) == 0
    assert len(json.loads(capsys.readouterr().out)["poses"]) == 1


def test_scoring_is_100_for_the_truth_and_0_far_from_it(data, data_options, tmp_path, capsys):
    assert main(["evaluate", *data_options, "--results", str(tmp_path / "results.json")]) == 0
    assert json.loads(capsys.readouterr().out)["AP"] == 100
    (result,) = json.loads((tmp_path / "results.json").read_text())
    assert (result["image_id"], result["category_id"], len(result["keypoints"])) == (7, 1, 51)
    assert score([{**result, "keypoints": [value + 200 for value in result["keypoints"]]}], data)["AP"] == 0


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


def test_every_shipped_recipe_reads_and_a_mistyped_key_is_named(tmp_path):
    assert all(read_recipe(path.stem).steps for path in RECIPES.glob("*.yaml"))
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump({**TINY, "batchsize": 8}))
    with pytest.raises(PoseRosError, match="batchsize"):
        read_recipe(str(tmp_path / "recipe.yaml"))


def test_loading_a_checkpoint_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return shutil.copy, (__file__, str(tmp_path / "ran"))

    torch.save({"format_version": 1, "weights": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(PoseRosError, match="not a pose_ros checkpoint"):
        Checkpoint.load(tmp_path / "trap.pt")
    assert not (tmp_path / "ran").exists()
