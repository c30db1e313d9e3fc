"""How well scores can be trusted: of joints on a validation set, and of skeletons on photos of nobody.

Usage: scores.py DATA [MODEL], where DATA holds train.json, val.json and their photos.
"""

import sys
from pathlib import Path

import numpy as np

from pose_ros import Pipeline
from pose_ros.media import read_image
from pose_ros.training.formats import read_annotations
from pose_ros.training.recipe import read_recipe


def main(folder: Path, model: str = "auto") -> None:
    pipeline, outcomes = Pipeline(model, threads=1), []
    sigmas = np.array(pipeline.skeleton.sigmas)
    for photo in read_annotations(folder / "val.json", folder / "val").photos:
        people = photo.posed
        estimates = pipeline.estimator.estimate(read_image(photo.path), np.array([person.box for person in people]))
        for person, joints in zip(people, estimates, strict=True):
            similarity = np.exp(-((joints - person.keypoints)[:, :2] ** 2).sum(1) / (8 * person.area * sigmas**2))
            outcomes.append([joints[:, 2], person.keypoints[:, 2], (similarity > 0.5) & (person.keypoints[:, 2] > 0)])
    scores, visibility, right = np.hstack(outcomes)
    for centre in (0.2, 0.4, 0.6, 0.8, 0.9):
        print(f"joints that score about {centre}: {right[abs(scores - centre) < 0.05].mean():.0%} are right")
    for flag, name in enumerate(("unlabelled", "hidden", "visible")):
        print(f"median score of {name} joints: {np.median(scores[visibility == flag]):.2f}")

    every = read_recipe("detector").hold_out_empty
    photos = read_annotations(folder / "train.json", folder / "train").photos
    found = [
        len(pipeline(read_image(photo.path))) > 0 for photo in photos if not photo.people and photo.id % every == 0
    ]
    print(f"{sum(found)} of {len(found)} held-out photos of nobody get a skeleton")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
