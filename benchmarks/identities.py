"""IDF1 of our ids, and of ByteTrack's on the same detections, on a MOTChallenge sequence.

Needs `pip install motmetrics trackers`. People under 2/9 of the image's height or less than half visible are left out,
and so is whatever was found on them.
"""

import argparse

import motmetrics
import numpy as np
import supervision
from trackers import ByteTrackTracker

from pose_ros import Pipeline
from pose_ros.arrays import Array
from pose_ros.media import read_frames
from pose_ros.perception.boxes import overlaps

LEAST_OVERLAP = 0.3
LEAST_HEIGHT_SHARE = 2 / 9


def score(truth: Array, frames: list[tuple[Array, Array]], least_height: float) -> dict[str, float]:
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for number, (ids, boxes) in enumerate(frames, 1):
        rows = truth[(truth[:, 0] == number) & np.isin(truth[:, 7], (1, 2, 7, 8, 12))]  # people, and their likenesses
        counted = (rows[:, 6] == 1) & (rows[:, 7] == 1) & (rows[:, 5] >= least_height) & (rows[:, 8] >= 0.5)
        overlap = overlaps(np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]), boxes)
        costs = np.where(overlap >= LEAST_OVERLAP, 1 - overlap, np.nan)
        matched_rows, matched = motmetrics.lap.linear_sum_assignment(costs)
        kept = boxes[:, 3] - boxes[:, 1] >= least_height
        kept[matched.astype(int)] = counted[matched_rows.astype(int)]
        accumulator.update(rows[counted, 1].astype(int), ids[kept], costs[counted][:, kept])
    figures = motmetrics.metrics.create().compute(
        accumulator, metrics=["idf1", "recall", "precision", "num_switches", "num_transfer"]
    )
    return figures.iloc[0].round(3).to_dict()


def read_truth(path: str) -> Array:
    truth = np.loadtxt(path, delimiter=",")
    if truth.shape[1] == 10:  # MOT15 has a position where later years have class and visibility
        truth[:, 7:9] = 1
    return truth


def main(footage: str, truth_path: str, rate: float) -> None:
    pipeline, byte_track = Pipeline(), ByteTrackTracker(frame_rate=rate)
    ours, theirs = [], []
    for number, frame in enumerate(read_frames(footage)):
        people = pipeline(frame.image, number / rate)
        ours.append((people.ids, people.boxes))
        tracked = byte_track.update(supervision.Detections(people.boxes, confidence=people.scores))
        tracked = tracked[tracked.tracker_id >= 0]
        theirs.append((tracked.tracker_id, tracked.xyxy))
    truth, least_height = read_truth(truth_path), LEAST_HEIGHT_SHARE * people.image_size[0]
    print("pose_ros ", score(truth, ours, least_height))
    print("ByteTrack", score(truth, theirs, least_height))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", help="a video, or a sequence's img1 folder")
    parser.add_argument("truth_path", help="its gt.txt")
    parser.add_argument("rate", type=float, help="frames a second")
    main(**vars(parser.parse_args()))
