"""Augmented views of whole photos, with a target for each cell of the detector's output."""

import numpy as np

from pose_ros.arrays import Array, Image, Size
from pose_ros.networks.detector import STRIDE
from pose_ros.perception.boxes import areas, centres, clip_boxes, sides
from pose_ros.perception.crop import crop_transform, cut, to_crop
from pose_ros.training.annotations import Photo
from pose_ros.training.photo_cache import PhotoCache
from pose_ros.training.photometric import degrade
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import WeightedChoice


class DetectorSamples:
    def __init__(self, photos: list[Photo], recipe: Recipe, cache: PhotoCache) -> None:
        self._cache = cache
        self._photos = WeightedChoice(photos, [recipe.source_weights.get(photo.source, 1.0) for photo in photos])

    def draw(self, size: Size, random: np.random.Generator) -> tuple[Image, Array]:
        photo = self._photos.draw(random)
        image = self._cache.read(photo.path)
        extent = np.array(image.shape[1::-1])
        # From the whole photo with a border, to a close-up that cuts people off.
        view = np.sqrt(extent.prod()) * np.exp(random.uniform(-0.6, 0.45))
        corner = random.uniform(0, 1, 2) * (extent - view)
        transform = crop_transform(np.concatenate([corner, corner + view]), size, margin=1.0)
        if random.random() < 0.5:
            transform = transform @ np.array([[-1, 0, size[1] - 1], [0, 1, 0], [0, 0, 1]])

        corners = to_crop(np.array([person.box for person in photo.people]).reshape(-1, 2, 2), transform)
        whole = np.concatenate([corners.min(1), corners.max(1)], 1)
        boxes = clip_boxes(whole, size)
        doubtful = np.array([person.crowd for person in photo.people], bool)
        doubtful |= (areas(boxes) < 0.25 * areas(whole)) | (sides(boxes).max(1) < 14)
        return degrade(cut(image, transform, size), random), cell_targets(boxes, doubtful, size)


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
