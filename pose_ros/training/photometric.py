"""Makes a photo look as a robot's camera might show it."""

import cv2
import numpy as np

from pose_ros.arrays import Image

_LEVELS = np.linspace(0, 1, 256)[:, None]


def degrade(image: Image, random: np.random.Generator) -> Image:
    if random.random() < 0.07:
        image = _motion_blur(image, random)
    if random.random() < 0.08:  # clothes and walls come in every colour
        image = np.ascontiguousarray(image[..., random.permutation(3)])
    dim = random.random() < 0.06
    gain = random.uniform(0.2, 0.5) if dim else random.uniform(0.75, 1.25)
    curves = 255 * gain * random.uniform(0.9, 1.1, 3) * _LEVELS ** np.exp(random.uniform(-0.35, 0.35))
    image = cv2.LUT(image, curves.clip(0, 255).astype(np.uint8)[None])
    if dim:
        image = cv2.add(image, random.integers(0, random.integers(2, 14), image.shape, np.uint8))
    if random.random() < 0.1:  # an infrared or mono camera
        image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return image


def _motion_blur(image: Image, random: np.random.Generator) -> Image:
    radius = int(random.integers(1, 4))
    x, y = (int(offset) for offset in random.integers(0, 2 * radius + 1, 2))
    streak = np.zeros((2 * radius + 1, 2 * radius + 1), np.float32)
    cv2.line(streak, (x, y), (2 * radius - x, 2 * radius - y), (1.0,))
    return cv2.filter2D(image, -1, streak / streak.sum())
