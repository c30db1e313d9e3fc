import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
import yaml
from labelled import TINY

from pose_ros import PoseRosError
from pose_ros.cli.main import main
from pose_ros.runtime.model import load_model
from pose_ros.training import trainer
from pose_ros.training.checkpoint import Checkpoint
from pose_ros.training.evaluation import score
from pose_ros.training.hardware import Hardware
from pose_ros.training.recipe import RECIPES, Recipe, read_recipe


def test_an_interrupted_run_resumes_exactly(data, tmp_path, monkeypatch):
    recipe, hardware = Recipe(**TINY), Hardware(torch.device("cpu"))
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


def test_every_shipped_recipe_reads_and_a_mistyped_key_is_named(tmp_path):
    assert all(read_recipe(path.stem, "uvit-n").in_steps(100).steps for path in RECIPES.glob("*.yaml"))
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


def test_two_processes_under_torchrun_train_one_network_and_resume_it(data_options, tmp_path):
    program = (
        "import os, sys, torch; from pose_ros.cli.main import main; from pose_ros.training import trainer\n"
        "def recording(*given, train=trainer.train):\n"
        "    torch.save((result := train(*given)).weights, f'{sys.argv[-1]}{os.environ[\"RANK\"]}.pt')\n"
        "    return result\n"
        "trainer.train = recording; sys.exit(main())"
    )
    (tmp_path / "program.py").write_text(program)
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump({**TINY, "stages": TINY["stages"][:1]}))
    options = ["train", str(tmp_path / "recipe.yaml"), *data_options, "--output", str(tmp_path / "run")]
    assert main(options) == 0
    first = Checkpoint.load(tmp_path / "run/last.pt")
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(TINY))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*torchrun, *meeting, tmp_path / "program.py", *options], env=environment, check=True, timeout=200)
    last, other = Checkpoint.load(tmp_path / "run/last.pt"), torch.load(tmp_path / "run1.pt")
    assert (first.step, last.step) == (3, 6)
    assert torch.equal(last.weights["heatmaps.weight"], other["heatmaps.weight"])
    assert not torch.equal(last.weights["heatmaps.weight"], first.weights["heatmaps.weight"])
    # Each saw its own samples.
    assert not torch.equal(last.weights["up4.1.running_mean"], other["up4.1.running_mean"])


def test_a_papers_recipe_keeps_its_schedule_loss_and_options(data_options, tmp_path):
    paper = read_recipe("paper-sepam-hrnet").in_steps(3200)
    assert [paper.rate_factor(100 * epoch) for epoch in (0, 169, 171, 201)] == [1, 1, 0.1, 0.01]
    assert paper.steps == 21000

    recipe = yaml.safe_load((RECIPES / "paper-uvit.yaml").read_text())
    recipe |= {"stages": [{"size": [64, 48], "epochs": 8}], "batch_size": 4, "options": {"fusion": "out"}}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    options = [*data_options, "--network", "uvit-s", "--output", str(tmp_path / "run")]
    assert main(["train", str(tmp_path / "recipe.yaml"), *options]) == 0
    saved = Checkpoint.load(tmp_path / "run/weights.pt")
    assert (saved.step, saved.options, saved.loss, saved.flip_test) == (2, {"fusion": "out"}, "mse", True)
    assert load_model(str(tmp_path / "run/model.onnx")).info.network == "uvit-s"
