"""Plans person crops: as a tracker on a robot makes them, or as the papers do."""

import numpy as np

from pose_ros.arrays import Array, Size
from pose_ros.errors import PoseRosError
from pose_ros.perception.boxes import boxes_around, centres, shifted, sides
from pose_ros.perception.crop import PERSON_MARGIN, crop_transform, to_crop
from pose_ros.runtime.skeleton import Skeleton
from pose_ros.training.decoys import clear_of, find_decoys
from pose_ros.training.labels import Person, Photo
from pose_ros.training.recipe import ClassicAugmentation, Recipe
from pose_ros.training.sampling import NO_COVER, View, WeightedChoice, mirror, whole

_HIDDEN_PRESENCE = 0.4  # a hidden joint teaches its place, and a low score
_FACE = ("nose", "eye", "ear")
_LOWER_BODY = ("hip", "knee", "ankle", "pelvis")
_BACK_VIEW_WEIGHT = 1.8  # photographers prefer faces, but a robot often follows a back
_CUT_SHARE = 0.38  # of crops, that the frame's edge runs through
_EDGE_SHARES = (0.2, 0.36, 0.2, 0.24)  # left, top, right, bottom: a low camera often sees legs alone
_SMALLEST_PART = 40  # pixels of the photo: less would be a blur in the crop
_HALF_BODY_NEEDS = 8  # more labelled joints than this


class PoseSamples:
    """A view's targets are, per joint: x, y, how surely it can be seen, and its weight in the loss."""

    def __init__(self, photos: list[Photo], skeleton: Skeleton, recipe: Recipe) -> None:
        self._photos, self._recipe = photos, recipe
        self._mirrored = skeleton.mirrored
        self._face = np.array([name.endswith(_FACE) for name in skeleton.joints])
        self._lower_body = np.array([name.endswith(_LOWER_BODY) for name in skeleton.joints])
        self._shoulders = skeleton.pair("shoulder")
        self._empty_photos = [index for index, photo in enumerate(photos) if not photo.people]
        decoys = find_decoys(photos) if recipe.decoy_share else []
        self._decoys = WeightedChoice(decoys, [score**2 for _, _, score in decoys]) if decoys else None
        people = [(index, person) for index, photo in enumerate(photos) for person in photo.posed]
        if not people:
            raise PoseRosError("the training annotations hold nobody with a labelled keypoint")
        weights = [
            recipe.source_weights.get(photos[index].source, 1.0) * (1 if recipe.augmentation else self._worth(person))
            for index, person in people
        ]
        self._people = WeightedChoice(people, weights)

    def __len__(self) -> int:
        return len(self._people.items)

    def draw(self, size: Size, random: np.random.Generator) -> View:
        photo, box, targets = self._subject(random)
        window, classic = whole(self._photos[photo].size), self._recipe.augmentation
        targets[~_inside(targets, window - (1, 1, 0, 0)), 2] = 0
        obstacle = None
        if classic:
            transform = self._classic_transform(box, targets, classic, size, random)
        else:
            cut_off = random.random() < _CUT_SHARE
            if cut_off:
                for _ in range(1 + (random.random() < 0.3)):
                    if (edge := _shorten(box, targets, random)) is not None:
                        window[edge] = box[edge].clip(window[edge % 2], window[edge % 2 + 2])
                targets[~_inside(targets, window - (1, 1, 0, 0)), 2] = 0
            elif random.random() < 0.12 and (edge := _shorten(box, targets, random)) is not None:
                obstacle = np.where(np.arange(2) == edge % 2, box[edge], centres(box))
            visible = targets[:, 2] > 0.5
            if visible.sum() >= 4 and random.random() < 0.3:
                box = boxes_around(targets[:, :2], visible)
            transform = _jittered_transform(box, size, random, level=cut_off)
        if random.random() < 0.5:
            transform, targets = mirror(transform, size), targets[self._mirrored]
        targets[:, :2] = to_crop(targets[:, :2], transform)
        targets[~_inside(targets, whole(size) - 0.5), 2] = 0
        if obstacle is not None:
            cover = _beyond(to_crop(obstacle[None], transform)[0], size)
        else:
            cover = _patch(size, random) if not classic and random.random() < 0.25 else NO_COVER
        covered = _inside(targets, cover)
        targets[covered, 2] = np.minimum(targets[covered, 2], _HIDDEN_PRESENCE)
        return View(np.array(photo), transform, window, cover, targets)

    def _worth(self, person: Person) -> float:
        shoulders = person.keypoints[self._shoulders]
        from_behind = (shoulders[:, 2] > 0).sum() == 2 and shoulders[0, 0] < shoulders[1, 0]
        return _usefulness(person) * (_BACK_VIEW_WEIGHT if from_behind else 1)

    def _subject(self, random: np.random.Generator) -> tuple[int, Array, Array]:
        """A photo, a box in it, and the targets in the photo's pixels."""
        kind, empty = random.random(), None
        targets = np.tile(np.array([0, 0, 0, 1], np.float32), (len(self._face), 1))
        if kind < self._recipe.empty_share:
            empty = self._empty_box(random)
        elif self._decoys and kind < self._recipe.empty_share + self._recipe.decoy_share:
            photo, box, _ = self._decoys.draw(random)
            empty = photo, box.copy()
        if empty:
            return *empty, targets
        photo, person = self._people.draw(random)
        targets[:, :2] = person.keypoints[:, :2]
        targets[:, 2] = np.where(person.keypoints[:, 2] >= 2, 1.0, _HIDDEN_PRESENCE * person.labelled)
        if person.teacher_scores is not None:
            targets[:, 2] *= ((person.teacher_scores - 0.25) / 0.35).clip(0, 1)
        if person.face_unlabelled:
            targets[self._face, 3] = 0
        return photo, person.box.copy(), targets

    def _empty_box(self, random: np.random.Generator) -> tuple[int, Array] | None:
        indices = self._empty_photos if self._empty_photos and random.random() < 0.6 else range(len(self._photos))
        index = indices[random.integers(len(indices))]
        if self._photos[index].may_hide_a_crowd:
            return None
        extent, taken = np.array(self._photos[index].size[::-1]), self._photos[index].boxes
        for _ in range(10):
            side = random.uniform(0.2, 1) * extent.min() * np.array([0.75, 1])
            corner = random.uniform(0, 1, 2) * (extent - side)
            box = np.concatenate([corner, corner + side])
            if clear_of(box[None], taken)[0]:
                return index, box
        return None

    def _classic_transform(
        self, box: Array, targets: Array, limits: ClassicAugmentation, size: Size, random: np.random.Generator
    ) -> Array:
        labelled = targets[:, 2] > 0
        half = labelled & (self._lower_body == (random.random() < 0.5))
        if labelled.sum() > _HALF_BODY_NEEDS and half.sum() > 2 and random.random() < limits.half_body:
            box = boxes_around(targets[:, :2], half)
        angle = np.radians(random.uniform(-limits.rotation, limits.rotation))
        return crop_transform(box, size, PERSON_MARGIN * random.uniform(min(limits.scale), max(limits.scale)), angle)


def _jittered_transform(box: Array, size: Size, random: np.random.Generator, *, level: bool) -> Array:
    zoom = random.uniform(1.15, 1.6) if random.random() < 0.07 else random.uniform(0.84, 1.18)
    tilt = 0 if level else random.choice([0, 18, 90], p=[0.25, 0.715, 0.035])  # a frame's edge never slants in a crop
    degrees = tilt * random.normal()
    shift = sides(box) * random.normal(0, 0.04, 2)
    transform = crop_transform(shifted(box, shift), size, PERSON_MARGIN * zoom, np.radians(degrees))
    stretch = random.uniform(-0.1, 0.1)  # people come in all builds
    return transform @ np.array([[1 + stretch, 0, -stretch * (size[1] - 1) / 2], [0, 1, 0], [0, 0, 1]])


def _usefulness(person: Person) -> float:
    """Tiny people and those whom the teacher doubts are drawn less often."""
    sureness = 1.0 if person.teacher_scores is None else person.teacher_scores[person.labelled].mean() / 0.8
    return float(min(sides(person.box).max() / 80, 1) * min(sureness, 1) ** 2)


def _inside(targets: Array, box: Array) -> Array:
    x, y = targets[:, 0], targets[:, 1]
    return (x >= box[0]) & (y >= box[1]) & (x < box[2]) & (y < box[3])


def _shorten(box: Array, targets: Array, random: np.random.Generator) -> int | None:
    """Moves one edge of the box into the person, in place, and says which: a head only, legs only, one arm."""
    edge = int(random.choice(4, p=_EDGE_SHARES))
    axis, far = edge % 2, edge >= 2
    removed = random.uniform(0.3, 0.85 if axis else 0.8) * sides(box)[axis]
    line = int(box[edge] - removed if far else box[edge] + removed)
    kept = ((targets[:, axis] < line) == far) & _inside(targets, box) & (targets[:, 2] > 0)
    short = box.copy()
    short[edge] = line
    if (targets[kept, 2] > 0.5).any():
        across, thickness = targets[kept, 1 - axis], 0.12 * sides(box).max()
        short[1 - axis :: 2] = box[1 - axis :: 2].clip(across.min() - thickness, across.max() + thickness)
    elif targets[:, 2].any():  # crops of nobody are cut too, or a cut would itself be a sign of somebody
        return None
    if sides(short).max() < _SMALLEST_PART or sides(short).min() < 1:
        return None
    box[:] = short
    return edge


def _beyond(point: Array, size: Size) -> Array:
    """The side of the crop that lies past a point, as a table or a door would hide it."""
    box = whole(size)
    offset = point - centres(box)
    axis = int(np.abs(offset).argmax())
    box[axis if offset[axis] > 0 else axis + 2] = point[axis].clip(0, box[axis + 2])
    return box


def _patch(size: Size, random: np.random.Generator) -> Array:
    extent = np.array(size[::-1])
    side = (extent * random.uniform(0.15, 0.4, 2)).astype(int)
    corner = random.integers(0, extent - side)
    return np.concatenate([corner, corner + side])
