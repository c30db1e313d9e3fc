"""Clips with a known number of people: labelled ones cut from photos, swaying on a grid."""

import math

import numpy as np

from pose_ros.arrays import Size
from pose_ros.media import Frame, read_image
from pose_ros.perception.boxes import sides
from pose_ros.perception.crop import crop_transform, cut
from pose_ros.training.labels import Annotations


def crowd(data: Annotations, people: int, size: Size, frames: int) -> list[Frame]:
    def stands_alone(photo_people: list) -> bool:
        width, height = sides(photo_people[0].box) if len(photo_people) == 1 else (0, 0)
        return height > max(1.5 * width, 150) and photo_people[0].labelled.sum() >= 14

    photos = [photo for photo in data.photos if stands_alone(photo.people)][:people]
    columns = min(people, round(math.sqrt(1.6 * people * size[1] / size[0])))
    cell = (size[0] // math.ceil(people / columns), size[1] // columns)
    images = np.full((frames, *size, 3), 128, np.uint8)
    for place, photo in enumerate(photos):
        source, box = read_image(photo.path), photo.people[0].box
        top, left = place // columns * cell[0], place % columns * cell[1]
        for index, image in enumerate(images):
            shift = 0.03 * sides(box)[1] * math.sin(index / 8 + place) * np.array([1, 0, 1, 0])
            image[top : top + cell[0], left : left + cell[1]] = cut(source, crop_transform(box + shift, cell), cell)
    return [Frame(image, index / 30) for index, image in enumerate(images)]
