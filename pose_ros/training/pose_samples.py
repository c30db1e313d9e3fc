"""Augmented person crops, as a tracker on a robot makes them."""

import numpy as np

from pose_ros.arrays import Array, Image, Size
from pose_ros.errors import PoseRosError
from pose_ros.perception.boxes import areas, boxes_around, intersections, sides
from pose_ros.perception.crop import PERSON_MARGIN, crop_transform, cut, to_crop
from pose_ros.runtime.skeleton import Skeleton
from pose_ros.training.annotations import Person, Photo
from pose_ros.training.decoys import find_decoys
from pose_ros.training.photo_cache import PhotoCache
from pose_ros.training.photometric import degrade
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import WeightedChoice

_HIDDEN_PRESENCE = 0.4  # a hidden joint teaches its place, and a low score
_FACE = ("nose", "eye", "ear")


class PoseSamples:
    """Draws a crop and its targets: per joint x, y, how surely it can be seen, and its weight in the loss."""

    def __init__(self, photos: list[Photo], skeleton: Skeleton, recipe: Recipe, cache: PhotoCache) -> None:
        self._cache = cache
        self._skeleton = skeleton
        self._mirrored = skeleton.mirrored
        self._face = np.array([name.endswith(_FACE) for name in skeleton.joints])
        self._photos = photos
        self._empty_photos = [photo for photo in photos if not photo.people]
        self._empty_share = recipe.empty_share
        self._decoy_share = recipe.decoy_share
        decoys = find_decoys(self._empty_photos) if recipe.decoy_share else []
        self._decoys = WeightedChoice(decoys, [score**2 for _, _, score in decoys]) if decoys else None
        people = [(photo, person) for photo in photos for person in photo.people if person.keypoints[:, 2].any()]
        if not people:
            raise PoseRosError("the training annotations hold nobody with a labelled keypoint")
        self._people = WeightedChoice(
            people, [recipe.source_weights.get(photo.source, 1.0) * _usefulness(person) for photo, person in people]
        )

    def draw(self, size: Size, random: np.random.Generator) -> tuple[Image, Array]:
        kind, empty = random.random(), None
        if kind < self._empty_share:
            empty = self._empty_box(random)
        elif self._decoys and kind < self._empty_share + self._decoy_share:
            empty = self._decoys.draw(random)[:2]
        if empty:
            crop = cut(self._cache.read(empty[0].path), _jittered_transform(empty[1], size, random), size)
            targets = np.tile(np.array([0, 0, 0, 1], np.float32), (len(self._skeleton), 1))
        else:
            crop, targets = self._person_crop(size, random)
        if random.random() < 0.5:
            crop, targets = np.ascontiguousarray(crop[:, ::-1]), targets[self._mirrored]
            targets[:, 0] = size[1] - 1 - targets[:, 0]
        return degrade(crop, random), targets

    def _person_crop(self, size: Size, random: np.random.Generator) -> tuple[Image, Array]:
        photo, person = self._people.draw(random)
        image, box, targets = self._cache.read(photo.path), person.box.copy(), self._targets(person)
        targets[~_inside(targets, np.array([-1, -1, image.shape[1], image.shape[0]])), 2] = 0
        if random.random() < 0.12:
            image = image.copy()
            _cut_off(image, box, targets, random)
        visible = targets[:, 2] > 0.5
        if visible.sum() >= 4 and random.random() < 0.3:
            box = boxes_around(targets[:, :2], visible)
        transform = _jittered_transform(box, size, random)
        crop = cut(image, transform, size)
        targets[:, :2] = to_crop(targets[:, :2], transform)
        targets[~_inside(targets, np.array([-0.5, -0.5, size[1] - 0.5, size[0] - 0.5])), 2] = 0
        if random.random() < 0.12:
            _cover(crop, targets, random)
        return crop, targets

    def _targets(self, person: Person) -> Array:
        targets = np.ones((len(self._skeleton), 4), np.float32)
        targets[:, :2] = person.keypoints[:, :2]
        visibility = person.keypoints[:, 2]
        targets[:, 2] = np.select([visibility >= 2, visibility > 0], [1.0, _HIDDEN_PRESENCE])
        if person.teacher_scores is not None:
            targets[:, 2] *= ((person.teacher_scores - 0.25) / 0.35).clip(0, 1)
        if person.face_unlabelled:
            targets[self._face, 3] = 0
        return targets

    def _empty_box(self, random: np.random.Generator) -> tuple[Photo, Array] | None:
        photos = self._empty_photos if self._empty_photos and random.random() < 0.6 else self._photos
        photo = photos[random.integers(len(photos))]
        extent = np.array(self._cache.read(photo.path).shape[1::-1])
        taken = np.array([person.box for person in photo.people]).reshape(-1, 4)
        for _ in range(10):
            side = random.uniform(0.2, 1) * extent.min() * np.array([0.75, 1])
            corner = random.uniform(0, 1, 2) * (extent - side)
            box = np.concatenate([corner, corner + side])
            if (intersections(taken, box[None])[:, 0] <= 0.15 * np.minimum(areas(taken), areas(box))).all():
                return photo, box
        return None


def _jittered_transform(box: Array, size: Size, random: np.random.Generator) -> Array:
    zoom = random.uniform(1.15, 1.6) if random.random() < 0.07 else random.uniform(0.87, 1.15)
    degrees = random.choice([0, 15, 90], p=[0.5, 0.475, 0.025]) * random.normal()
    shift = sides(box) * random.normal(0, 0.04, 2)
    return crop_transform(box + np.tile(shift, 2), size, PERSON_MARGIN * zoom, np.radians(degrees))


def _usefulness(person: Person) -> float:
    """Tiny people, those with few joints and those whom the teacher doubts are drawn less often."""
    labelled = person.keypoints[:, 2] > 0
    sureness = 1.0 if person.teacher_scores is None else person.teacher_scores[labelled].mean() / 0.8
    return float(min(sides(person.box).max() / 80, 1) * min(labelled.sum() / 8, 1) * min(sureness, 1) ** 2)


def _inside(targets: Array, box: Array) -> Array:
    x, y = targets[:, 0], targets[:, 1]
    return (x >= box[0]) & (y >= box[1]) & (x < box[2]) & (y < box[3])


def _cut_off(image: Image, box: Array, targets: Array, random: np.random.Generator) -> None:
    """Moves one edge of the frame into the person, in place: head and shoulders only, legs only, half a body."""
    edge = random.choice(4, p=[0.12, 0.16, 0.12, 0.6])
    axis, far = edge % 2, edge >= 2
    removed = random.uniform(0.2, 0.75 if axis else 0.5) * sides(box)[axis]
    line = max(int(box[edge] - removed if far else box[edge] + removed), 0)
    kept = (targets[:, axis] < line) == far
    if (targets[kept, 2] > 0.5).sum() < 3:
        return
    image.swapaxes(0, 1 - axis)[slice(line, None) if far else slice(line)] = 0
    box[edge] = line
    targets[~kept, 2] = 0


def _cover(crop: Image, targets: Array, random: np.random.Generator) -> None:
    """Hides part of the crop behind another part of it, in place."""
    extent = np.array(crop.shape[1::-1])
    width, height = side = (extent * random.uniform(0.15, 0.4, 2)).astype(int)
    (x, y), (from_x, from_y) = random.integers(0, extent - side, (2, 2))
    patch = crop[from_y : from_y + height, from_x : from_x + width][::-1].copy()
    crop[y : y + height, x : x + width] = patch if random.random() < 0.5 else random.integers(0, 256, 3)
    covered = _inside(targets, np.array([x, y, x + width, y + height]))
    targets[covered, 2] = np.minimum(targets[covered, 2], _HIDDEN_PRESENCE)
