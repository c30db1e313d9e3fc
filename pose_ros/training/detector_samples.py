"""Plans views of whole photos, with a target for each cell of the detector's output."""

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.networks.detector import STRIDE
from pose_ros.perception.boxes import areas, centres, clip_boxes, sides
from pose_ros.perception.crop import crop_transform, to_crop
from pose_ros.training.labels import Photo
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import NO_COVER, View, WeightedChoice, mirror, whole


class DetectorSamples:
    def __init__(self, photos: list[Photo], recipe: Recipe) -> None:
        weights = [recipe.source_weights.get(photo.source, 1.0) for photo in photos]
        self._photos = WeightedChoice(list(enumerate(photos)), weights)

    def __len__(self) -> int:
        return len(self._photos.items)

    def draw(self, size: Size, random: np.random.Generator) -> View:
        index, photo = self._photos.draw(random)
        extent = np.array(photo.size[::-1])
        # From the whole photo with a border, to a close-up that cuts people off.
        view = np.sqrt(extent.prod()) * np.exp(random.uniform(-0.6, 0.45))
        corner = random.uniform(0, 1, 2) * (extent - view)
        transform = crop_transform(np.concatenate([corner, corner + view]), size, margin=1.0)
        if random.random() < 0.5:
            transform = mirror(transform, size)

        corners = to_crop(photo.boxes.reshape(-1, 2, 2), transform)
        unclipped = np.concatenate([corners.min(1), corners.max(1)], 1)
        boxes = clip_boxes(unclipped, size)
        doubtful = np.array([person.crowd for person in photo.people], bool)
        doubtful |= (areas(boxes) < 0.25 * areas(unclipped)) | (sides(boxes).max(1) < 14)
        return View(np.array(index), transform, whole(photo.size), NO_COVER, cell_targets(boxes, doubtful, size))


def cell_targets(boxes: Array, doubtful: Array, size: Size) -> Array:
    """Six maps: the four distances to a box's sides, the cell's weight as that box, and its weight as background."""
    rows, columns = size[0] // STRIDE, size[1] // STRIDE
    x = (np.arange(columns) + 0.5) * STRIDE - 0.5
    y = (np.arange(rows)[:, None] + 0.5) * STRIDE - 0.5
    targets = np.ones((6, rows, columns), np.float32)
    targets[4] = 0
    for index in np.argsort(-areas(boxes)):  # the smaller box wins a contested cell
        left, top, right, bottom = boxes[index]
        if min(right - left, bottom - top) < 1:
            continue
        if doubtful[index]:
            targets[5][(x > left) & (x < right) & (y > top) & (y < bottom)] = 0
            continue
        (centre_x, centre_y), (width, height) = centres(boxes[index]), np.maximum(sides(boxes[index]), 3 * STRIDE)
        nearness = np.exp(-((x - centre_x) ** 2 / width**2 + (y - centre_y) ** 2 / height**2) / (2 * 0.15**2))
        core = nearness >= min(0.55, nearness.max())
        distances = np.stack(np.broadcast_arrays(x - left, y - top, right - x, bottom - y))
        targets[:4, core] = np.maximum(distances[:, core], 0.5)
        targets[4, core] = nearness[core] / np.sqrt(nearness[core].sum())
        targets[5] *= (1 - np.minimum(nearness / 0.55, 1)) ** 2
    targets[5, targets[4] > 0] = 0
    return targets
