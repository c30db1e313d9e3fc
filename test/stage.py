"""Generated scenes with known geometry. The real pipeline runs on them, with the truth in place of its two networks."""

from dataclasses import dataclass

import cv2
import numpy as np

from pose_ros import Pipeline
from pose_ros.perception.boxes import boxes_around, overlaps
from pose_ros.perception.camera import Camera
from pose_ros.perception.depth import DepthImage
from pose_ros.runtime.skeleton import COCO

CAMERA = Camera(400, 400, 319.5, 239.5)
SIZE = (480, 640)
RED, BLUE, GREEN = (40, 40, 200), (200, 80, 30), (60, 170, 60)
# The left side of somebody who faces the camera, from between the hips: x right, y down, z away.
_STANDING = {
    "eye": (0.033, -0.72, -0.02), "ear": (0.08, -0.70, 0), "shoulder": (0.175, -0.5, 0), "elbow": (0.23, -0.215, 0),
    "wrist": (0.25, 0.035, 0), "hip": (0.1, 0, 0), "knee": (0.1, 0.41, 0), "ankle": (0.1, 0.82, 0),
}  # fmt: skip


def body(**changes):
    """Joints of a standing adult. `wrist=` moves both wrists, as mirror images; `left_wrist=` moves one."""
    joints = [(0, -0.68, -0.04)]
    for name in COCO.joints[1:]:
        side, part = name.split("_")
        x, y, z = changes.get(name, changes.get(part, _STANDING[part]))
        joints.append((x if side == "left" else -x, y, z))
    return np.array(joints, float)


@dataclass
class Actor:
    joints: np.ndarray
    shirt: tuple = RED
    missed: bool = False  # by both networks


def actor(x=0.0, z=2.5, shirt=RED, pose=None, missed=False):
    return Actor((body() if pose is None else pose) + np.array([x, 0, z]), shirt, missed)


def project(joints):
    return joints[:, :2] / joints[:, 2:] * (CAMERA.fx, CAMERA.fy) + (CAMERA.cx, CAMERA.cy)


def render(actors, wall=5.0):
    """Colour, depth in metres, and who owns each pixel. Joints lie on the surface that the camera sees."""
    image, depth = np.full((*SIZE, 3), 150, np.uint8), np.full(SIZE, wall, np.float32)
    owners = np.full(SIZE, 255, np.uint8)
    dabs = []
    for index, one in enumerate(actors):
        joints = one.joints
        strokes = [(joints[a], joints[b], 0.04, a >= 11) for a, b in COCO.bones]
        strokes += [(joints[5:7].mean(0), joints[11:13].mean(0), 0.15, False), (joints[3], joints[4], 0.07, False)]
        for start, end, radius, leg in strokes:
            points = np.linspace(start, end, 9)
            colour = (50, 50, 50) if leg else one.shirt
            dabs += [(z, pixel, radius, colour, index) for z, pixel in zip(points[:, 2], project(points), strict=True)]
    for z, pixel, radius, colour, index in sorted(dabs, key=lambda dab: -dab[0]):
        centre, pixels = (round(pixel[0]), round(pixel[1])), round(radius * CAMERA.fx / z)
        for canvas, value in ((image, colour), (depth, float(z)), (owners, index)):
            cv2.circle(canvas, centre, pixels, value, cv2.FILLED)
    return image, depth, owners


class Stage:
    def __init__(self, noise=0.0, settings=None):
        self.pipeline = Pipeline(backend="onnxruntime", threads=1, settings=settings)
        self.pipeline.finder.detect, self.pipeline.estimator.estimate = self._detect, self._estimate
        self.random, self.noise = np.random.default_rng(0), noise
        self.truth, self.boxes = np.empty((0, 17, 3)), np.empty((0, 4))

    def set(self, actors, wall=5.0):
        self.image, self.depth, owners = render(actors, wall)
        truth = []
        for index, one in enumerate(actors):
            pixels = project(one.joints)
            x, y = pixels.round().astype(int).T
            inside = (x >= 0) & (x < SIZE[1]) & (y >= 0) & (y < SIZE[0])
            visible = inside & (owners[y.clip(0, SIZE[0] - 1), x.clip(0, SIZE[1] - 1)] == index)
            if visible.sum() >= 5 and not one.missed:
                truth.append(np.column_stack([pixels, np.where(visible, 0.9, 0.1)]))
        self.truth = np.array(truth).reshape(-1, 17, 3)
        self.boxes = boxes_around(self.truth[..., :2], self.truth[..., 2] > 0.5)

    def run(self, stamp=None, depth=False):
        return self.pipeline(self.image, stamp, camera=CAMERA, depth=DepthImage(self.depth) if depth else None)

    def show(self, actors, stamp=None, depth=False):
        self.set(actors)
        return self.run(stamp, depth)

    def _detect(self, image, min_score):
        return self.boxes, np.full(len(self.boxes), 0.9)

    def _estimate(self, image, boxes):
        keypoints = np.zeros((len(boxes), 17, 3))
        for row, overlap in zip(keypoints, overlaps(boxes, self.boxes), strict=True):
            if overlap.max(initial=0) > 0.1:
                row[:] = self.truth[overlap.argmax()]
                row[:, :2] += self.random.normal(0, self.noise, (17, 2))
        return keypoints


def id_of(people, one):
    """The id of the skeleton on this actor, or None."""
    errors = np.abs(people.keypoints[..., :2] - project(one.joints)).mean((1, 2))
    return int(people.ids[errors.argmin()]) if len(people) and errors.min() < 8 else None
