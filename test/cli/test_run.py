import json
import subprocess
import sys

import cv2
import numpy as np
import PIL.Image
import pytest
from sample import assert_on_sample

from pose_ros.cli.main import main
from pose_ros.files import replacing
from pose_ros.media import SAMPLE_PHOTO, read_frames


def run(capsys, *arguments):
    assert main(["run", *map(str, arguments), "--threads", "1"]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_photo(capsys, tmp_path, photo):
    (line,) = run(capsys, SAMPLE_PHOTO, "--render", tmp_path / "out.png")
    assert (line["frame"], line["stamp"], set(line["poses"][0])) == (0, 0.0, {"id", "score", "box", "keypoints"})
    assert_on_sample(line["poses"][0]["keypoints"])
    assert 0 < (cv2.imread(str(tmp_path / "out.png")) != photo).mean() < 0.05


def test_a_video(capsys, tmp_path, photo):
    writer = cv2.VideoWriter(str(tmp_path / "in.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (512, 512))
    for frame in range(6):
        writer.write(photo if frame < 4 else np.full_like(photo, 128))
    writer.release()
    assert run(capsys, tmp_path / "in.avi", "--json", tmp_path / "out.jsonl", "--render", tmp_path / "out.mp4") == []
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [[pose["id"] for pose in line["poses"]] for line in lines] == [[1]] * 4 + [[]] * 2
    assert [line["stamp"] for line in lines] == pytest.approx(np.arange(6) / 10)
    assert [frame.stamp for frame in read_frames(str(tmp_path / "out.mp4"))] == pytest.approx(np.arange(6) / 10)


def test_a_folder_of_photos_as_people_save_them(capsys, tmp_path):
    folder, picture = tmp_path / "mes données", PIL.Image.open(SAMPLE_PHOTO)
    folder.mkdir()
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    picture.rotate(90).save(folder / "1 turned.JPG", exif=exif, quality=95)
    picture.convert("RGBA").save(folder / "2 alpha.png")
    picture.convert("L").save(folder / "3 grey.png")
    picture.convert("CMYK").save(folder / "4 cmyk.jpg", quality=95)
    cv2.imwrite(str(folder / "10 twelve bits.png"), np.asarray(picture.convert("L")).astype(np.uint16) * 16)
    (folder / "._1 turned.JPG").write_bytes(b"macOS leaves these")
    lines = run(capsys, folder, "--render", tmp_path / "out")
    assert [line["file"].split()[0] for line in lines] == ["1", "2", "3", "4", "10"]
    assert len(list((tmp_path / "out").iterdir())) == 5
    for line in lines:
        assert_on_sample(line["poses"][0]["keypoints"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.jpg", None, "does not exist"),
        ("text.jpg", b"hello", "not a JPEG"),
        ("short.jpg", SAMPLE_PHOTO.read_bytes()[:20000], "cut short"),
        ("text.mp4", b"hello", "cannot open a video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_earlier_output_survives(capsys, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "out.jsonl").write_text("earlier")
    assert main(["run", str(tmp_path / name), "--json", str(tmp_path / "out.jsonl")]) == 1
    message = capsys.readouterr().err
    assert name in message
    assert cause in message
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "a.jpg").write_bytes(SAMPLE_PHOTO.read_bytes())
    assert main(["run", str(tmp_path / "a.jpg"), "--render", str(tmp_path / "a.jpg")]) == 1
    assert (tmp_path / "a.jpg").read_bytes() == SAMPLE_PHOTO.read_bytes()


def test_an_interrupted_write_leaves_the_good_file(tmp_path):
    def write():
        with replacing(tmp_path / "file") as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "file").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]


def test_running_needs_neither_pytorch_nor_ros():
    blocked = "import sys; sys.modules.update(torch=None, rclpy=None, onnx=None); from pose_ros.cli.main import main"
    output = subprocess.check_output([sys.executable, "-c", f"{blocked}; main(['run', {str(SAMPLE_PHOTO)!r}])"])
    assert len(json.loads(output)["poses"]) == 1


def test_the_benchmark_counts_the_person(capsys):
    assert main(["benchmark", "--frames", "8", "--threads", "1"]) == 0
    figures = dict(line.rsplit(maxsplit=1) for line in capsys.readouterr().out.splitlines()[1:])
    assert figures["people per frame"] == "1.0"
    assert {"detector (ms per frame)", "95th percentile latency (ms)", "peak memory (MB)"} < set(figures)
