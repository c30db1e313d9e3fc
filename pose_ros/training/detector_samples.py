"""Plans views of whole photos, with a target for each cell of the detector's output."""

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.networks.detector import STRIDE
from pose_ros.perception.boxes import areas, centres, clip_boxes, sides
from pose_ros.perception.crop import boxes_to_crop, crop_transform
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
        window = _frame(photo, random)
        # From the whole photo with a border, to a close-up that cuts people off.
        view = np.sqrt(np.prod(photo.size)) * np.exp(random.uniform(-0.6, 0.45))
        corner = window[:2] + random.uniform(0, 1, 2) * (sides(window) - view)
        transform = crop_transform(np.concatenate([corner, corner + view]), size, margin=1.0)
        if random.random() < 0.5:
            transform = mirror(transform, size)

        framed = photo.boxes.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
        unclipped, boxes = boxes_to_crop(photo.boxes, transform), clip_boxes(boxes_to_crop(framed, transform), size)
        doubtful = np.array([person.crowd for person in photo.people], bool)
        doubtful |= (areas(boxes) < 0.1 * areas(unclipped)) | (sides(boxes).max(1) < 14)
        targets = cell_targets(boxes, doubtful, size)
        if photo.may_hide_a_crowd:
            targets[5] = 0
        return View(np.array(index), transform, window, NO_COVER, targets)


def _frame(photo: Photo, random: np.random.Generator) -> Array:
    """Now and then the frame ends within a person, as it does for one who comes or goes."""
    window = whole(photo.size)
    if photo.people and random.random() < 0.2:
        box = clip_boxes(photo.boxes[areas(photo.boxes).argmax()], photo.size)
        edge = int(random.choice(4, p=[0.2, 0.1, 0.2, 0.5]))
        window[edge] = box[edge - 2] + random.uniform(0.15, 0.6) * (box[edge] - box[edge - 2])
    return window if sides(window).min() >= 4 * STRIDE else whole(photo.size)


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
