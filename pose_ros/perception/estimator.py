"""Joints from person boxes."""

import numpy as np

from pose_ros.arrays import Array, Image
from pose_ros.perception.crop import crop_transform, cut, to_image
from pose_ros.runtime.model import Model

_TELLING_JOINTS = 6  # as many as a close-up or a pair of legs shows


class PoseEstimator:
    def __init__(self, model: Model) -> None:
        assert model.info.skeleton
        self.model = model
        self.skeleton = model.info.skeleton
        self._crops = np.empty((model.backend.max_batch, *model.info.input_size, 3), np.uint8)

    def estimate(self, image: Image, boxes: Array) -> Array:
        """(people, joints, 3): x and y in the image, and a score, which is 0 outside the image."""
        size, margin = self.model.info.input_size, self.model.info.margin
        keypoints = np.empty((len(boxes), len(self.skeleton), 3))
        for start in range(0, len(boxes), len(self._crops)):
            transforms = np.array(
                [crop_transform(box, size, margin) for box in boxes[start : start + len(self._crops)]]
            )
            for transform, crop in zip(transforms, self._crops, strict=False):
                cut(image, transform, size, crop)
            batch = keypoints[start : start + len(transforms)]
            batch[:] = self.model.run(self._crops[: len(transforms)])
            batch[..., :2] = to_image(batch[..., :2], transforms)
        points = keypoints[..., :2]
        keypoints[..., 2] *= ((points >= -0.5) & (points <= np.array(image.shape[1::-1]) - 0.5)).all(-1)
        return keypoints


def person_scores(keypoints: Array, joints: int = _TELLING_JOINTS) -> Array:
    """The mean of each person's best joint scores, so that being partly out of view costs nothing."""
    return np.sort(keypoints[..., 2], -1)[..., -joints:].mean(-1)
