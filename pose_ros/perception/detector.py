"""Person boxes from a whole frame."""

import numpy as np

from pose_ros.arrays import Array, Image
from pose_ros.perception.boxes import areas, clip_boxes, overlaps
from pose_ros.perception.crop import crop_transform, cut, to_image
from pose_ros.perception.matching import suppress
from pose_ros.runtime.model import Model

_SAME_BOX = 0.55


class PersonFinder:
    def __init__(self, model: Model) -> None:
        self.model = model

    def detect(self, image: Image, min_score: float) -> tuple[Array, Array]:
        """Boxes and their scores, best first."""
        size, (height, width) = self.model.info.input_size, image.shape[:2]
        transform = crop_transform(np.array([0, 0, width, height]) - 0.5, size, self.model.info.margin)
        found = self.model.run(cut(image, transform, size)[None])[0]
        found = found[found[:, 4] >= min_score]
        boxes = clip_boxes(to_image(found[:, :4].reshape(-1, 2, 2), transform).reshape(-1, 4), (height, width))
        kept = suppress(overlaps(boxes, boxes) > _SAME_BOX, np.flatnonzero(areas(boxes) > 1))
        return boxes[kept], found[kept, 4].astype(float)
