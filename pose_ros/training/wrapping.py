"""Makes a model file of somebody else's pose network, by putting our input and output around its graph."""

from pathlib import Path

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import compose, version_converter
from torch import Tensor, nn
from torch.nn import functional as F

from pose_ros.arrays import Size
from pose_ros.errors import PoseRosError
from pose_ros.networks.decoding import locate_peaks
from pose_ros.runtime.model_file import DECODER_NODES, INPUT, OUTPUT, ModelInfo
from pose_ros.runtime.onnx_runtime import onnxruntime
from pose_ros.runtime.skeleton import COCO
from pose_ros.training.export import OPSET, to_onnx, write_model

_MARGIN = 1.25  # what MMPose and PaddleDetection train with
_JOINTS = len(COCO)


class _ImageNetInput(nn.Module):
    def __init__(self, flip: bool) -> None:
        super().__init__()
        self._flip = flip

    def forward(self, images: Tensor) -> Tensor:
        rgb = images.float().permute(0, 3, 1, 2)[:, [2, 1, 0]]
        mean, deviation = torch.tensor([[123.675, 116.28, 103.53], [58.395, 57.12, 57.375]])[..., None, None]
        crops = (rgb - mean) / deviation
        return torch.stack([crops, crops.flip(3)], 1).flatten(0, 1) if self._flip else crops


class _HeatmapDecoder(nn.Module):
    """For heatmaps that peak near 1, and whose cell i lies at pixel i times the stride."""

    def __init__(self, size: Size, flip: bool) -> None:
        super().__init__()
        self._height, self._flip = size[0], flip

    def forward(self, heatmaps: Tensor) -> Tensor:
        rows, columns = int(heatmaps.shape[2]), int(heatmaps.shape[3])
        stride, heatmaps = self._height / rows, heatmaps[:, :_JOINTS]
        if self._flip:
            plain, mirrored = heatmaps.reshape(-1, 2, _JOINTS, rows, columns).unbind(1)
            mirrored = mirrored[:, COCO.mirrored].flip(3)
            # Cells are not centred on their pixels, so a mirror image lies most of a cell to the left.
            shifted = F.pad(mirrored[..., :-1], (1, 0))
            heatmaps = (plain + shifted + (mirrored - shifted) / stride) / 2
        positive = heatmaps.clamp(min=1e-4)
        x, y = locate_peaks(positive * positive, radius=rows / 20)
        return torch.cat([x * stride, y * stride, positive.amax((2, 3), keepdim=True).clamp(max=1)], -1).flatten(2)


class _SimCCDecoder(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self._width = size[1]

    def forward(self, across: Tensor, down: Tensor) -> Tensor:
        step = self._width / int(across.shape[2])
        score = torch.minimum(across.amax(2), down.amax(2)).clamp(0, 1)
        return torch.stack([across.argmax(2).float() * step, down.argmax(2).float() * step, score], -1)[:, :_JOINTS]


def wrap(source: Path, destination: Path, *, flip: bool) -> None:
    network, size = _load(source)
    try:
        session = onnxruntime.InferenceSession(network.SerializeToString())
        results = session.run(None, {session.get_inputs()[0].name: np.zeros((2, 3, *size), np.float32)})
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise PoseRosError(f"{source} must take a float batch of any length: {error}") from error
    outputs = {
        entry.name: torch.from_numpy(result) for entry, result in zip(network.graph.output, results, strict=True)
    }
    decoder = _decoder([tuple(result.shape) for result in results], size, flip, source)

    # Prefixes keep the three graphs' names apart, and mark what must stay in float32.
    before = to_onnx(_ImageNetInput(flip), {INPUT: torch.zeros(1, *size, 3, dtype=torch.uint8)}, "crops")
    after = to_onnx(decoder, {f"maps{index}": maps for index, maps in enumerate(outputs.values())}, OUTPUT)
    after = compose.add_prefix(after, DECODER_NODES, rename_outputs=False)
    before.ir_version = network.ir_version = after.ir_version
    model = compose.merge_models(before, network, [("crops", network.graph.input[0].name)])
    model = compose.merge_models(model, after, list(zip(outputs, (e.name for e in after.graph.input), strict=True)))
    write_model(model, ModelInfo(source.stem, size, COCO, _MARGIN), destination)


def _load(path: Path) -> tuple[onnx.ModelProto, Size]:
    try:
        network = version_converter.convert_version(onnx.load(path, format="protobuf"), OPSET)
    except (DecodeError, RuntimeError, version_converter.ConvertError) as error:
        raise PoseRosError(f"{path} is not ONNX that converts to opset {OPSET}: {error}") from error
    shapes = [[side.dim_value for side in entry.type.tensor_type.shape.dim] for entry in network.graph.input]
    if len(shapes) != 1 or len(shapes[0]) != 4 or shapes[0][1] != 3 or not all(shapes[0][2:]):
        raise PoseRosError(f"{path} must have one input of batch x 3 x a fixed height x a fixed width")
    return compose.add_prefix(network, "/network/"), (shapes[0][2], shapes[0][3])


def _decoder(shapes: list[tuple[int, ...]], size: Size, flip: bool, path: Path) -> nn.Module:
    def fits(height: int, width: int) -> bool:
        return height * size[1] == width * size[0]

    match shapes:
        case [(_, joints, rows, columns)] if joints >= _JOINTS and fits(rows, columns):
            return _HeatmapDecoder(size, flip)
        case [(_, joints, across), (_, _, down)] if joints >= _JOINTS and fits(down, across):
            if flip:
                raise PoseRosError("--flip works with heatmap networks only")
            return _SimCCDecoder(size)
    raise PoseRosError(f"{path} gives {shapes}: neither heatmaps nor SimCC vectors, of {_JOINTS} joints or more")
