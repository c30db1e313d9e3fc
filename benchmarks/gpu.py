"""The TensorRT back end: how far it is from ONNX Runtime, and its time beside eager PyTorch and other people's models.

Usage: gpu.py VIDEO [POSE_MODEL DETECTOR], the last two being a wrapped peer.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
import torch

from pose_ros import Pipeline
from pose_ros.arrays import Array
from pose_ros.media import read_frames
from pose_ros.perception.crop import crop_transform, cut
from pose_ros.runtime.model import load_model
from pose_ros.training.checkpoint import Checkpoint, shipped_checkpoint
from pose_ros.training.export import deployed


def milliseconds(run: Callable[[], object], rounds: int = 100) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * float(np.median(times))


@torch.inference_mode()
def eagerly(network: torch.nn.Module, images: Array) -> Array:
    """The network alone, in fp16, with one value read back: decoding would only add to its time."""
    return network(torch.from_numpy(images).cuda().permute(0, 3, 1, 2).half())[:, 0, 0, 0].cpu().numpy()


def compare(name: str, views: list[tuple[Array, Array]], *, is_detector: bool) -> None:
    start = time.perf_counter()
    model = load_model(name, "tensorrt", is_detector=is_detector)
    print(f"{name}: loaded in {time.perf_counter() - start:.1f} s")
    reference, size = load_model(name, "onnxruntime", is_detector=is_detector), model.info.input_size
    images = np.stack([cut(image, crop_transform(box, size, model.info.margin), size) for image, box in views])
    results, expected = (np.concatenate([each.run(image[None]) for image in images]) for each in (model, reference))
    if is_detector:  # boxes of nearly equal scores may change places
        nearest = np.abs(results[:, None] - expected[:, :, None]).sum(-1).argmin(-1)
        results = np.take_along_axis(results, nearest[..., None], 1)
    errors = np.abs(results - expected)[expected[..., -1] > 0.5]
    for what, values in (("pixels", errors[:, :-1].max(1)), ("score", errors[:, -1])):
        print(f"  from ONNX Runtime, {what}: median {np.median(values):.4f}, 99% {np.percentile(values, 99):.4f}")

    checkpoint = shipped_checkpoint(name)
    network = deployed(Checkpoint.load(checkpoint)).network.half().cuda() if checkpoint else None
    for count in sorted({1, model.backend.max_batch}):
        eager = f", eager PyTorch {milliseconds(partial(eagerly, network, images[:count]), 30):.2f}" if network else ""
        print(f"  {count} at once: {milliseconds(partial(model.run, images[:count])):.2f} ms{eager}")
    model.backend.close()


def main(video: str, *peer: str) -> None:
    frames = list(islice(read_frames(video), 120))
    finder = Pipeline(backend="onnxruntime")
    people = [(frame.image, box) for frame in frames[::12] for box in finder(frame.image).boxes]
    wholes = [(frame.image, np.array([0, 0, *frame.image.shape[1::-1]])) for frame in frames[::12]]
    for name in ("uvit-n", "uvit-t", "soca-prnet18", *peer[:1]):
        compare(name, people, is_detector=False)
    for name in ("detector", *peer[1:]):
        compare(name, wholes, is_detector=True)

    for model, detector in [("auto", "auto"), *([peer] if peer else [])]:
        pipeline = Pipeline(model, detector=detector, backend="tensorrt")
        start = time.perf_counter()
        found = sum(len(pipeline(frame.image, frame.stamp)) for frame in frames * 3) / len(frames) / 3
        spent = 1000 * (time.perf_counter() - start) / len(frames) / 3
        print(f"Pipeline with {model}: {found:.1f} people, {spent:.2f} ms a frame")
        pipeline.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
