"""How often a person is found when the frame shows only a part of them.

Usage: cut_off.py DATA [MODEL], where DATA holds val.json and its photos.
"""

import sys
from pathlib import Path

import numpy as np

from pose_ros import Pipeline
from pose_ros.arrays import Array, Image
from pose_ros.media import read_image
from pose_ros.perception.boxes import sides
from pose_ros.perception.matching import skeleton_similarity
from pose_ros.training.formats import read_annotations
from pose_ros.training.labels import Person

# The axis that is cut, whether its start is kept, and how much of the person's box.
CUTS = {
    "top third": (1, True, 1 / 3),
    "lower half": (1, False, 1 / 2),
    "left half": (0, True, 1 / 2),
    "right half": (0, False, 1 / 2),
}
LEAST_HEIGHT, LEAST_LABELLED, LEAST_LEFT = 200, 12, 3


def cut_through(image: Image, person: Person, axis: int, keep_start: bool, share: float) -> tuple[Image, Array]:
    """What remains of the photo, and the joints in it, with 1 as the score of each that is labelled."""
    line = round(person.box[axis] + sides(person.box)[axis] * (share if keep_start else 1 - share))
    joints = person.keypoints.astype(float)
    joints[:, 2] = person.labelled & ((joints[:, axis] < line) == keep_start)
    joints[:, axis] -= 0 if keep_start else line
    return np.split(image, [line], 1 - axis)[not keep_start].copy(), joints


def is_found(pipeline: Pipeline, image: Image, joints: Array, area: float) -> bool:
    """Left and right may be swapped: legs alone often do not tell."""
    found = pipeline(image).keypoints
    either_way = np.concatenate([found, found[:, pipeline.skeleton.mirrored]])
    either_way[..., 2] = 1
    similarity = skeleton_similarity(joints, either_way, np.sqrt([area]), np.array(pipeline.skeleton.sigmas))
    return bool((similarity > 0.5).any())


def main(folder: Path, model: str = "auto") -> None:
    pipeline, outcomes = Pipeline(model, threads=1), {name: [] for name in CUTS}
    for photo in read_annotations(folder / "val.json", folder / "val").photos:
        for person in photo.posed:
            if sides(person.box)[1] < LEAST_HEIGHT or person.labelled.sum() < LEAST_LABELLED:
                continue
            image = read_image(photo.path)
            for name, cut in CUTS.items():
                part, joints = cut_through(image, person, *cut)
                if joints[:, 2].sum() >= LEAST_LEFT:
                    outcomes[name].append(is_found(pipeline, part, joints, person.area))
    for name, found in outcomes.items():
        print(f"{name}: {np.mean(found):.1%} of {len(found)} people are found")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
