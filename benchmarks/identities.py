"""IDF1 of our ids, and of ByteTrack's on the same detections, on a MOTChallenge sequence.

Usage: identities.py VIDEO TRUTH. Needs `pip install motmetrics trackers`.
People under 120 px tall or less than half visible are left out, and so is whatever was found on them.
"""

import sys

import motmetrics
import numpy as np
import supervision
from trackers import ByteTrackTracker

from pose_ros import Pipeline
from pose_ros.arrays import Array
from pose_ros.media import frame_rate, read_frames
from pose_ros.perception.boxes import overlaps

LEAST_OVERLAP = 0.3
LEAST_HEIGHT = 120


def score(truth: Array, frames: list[tuple[Array, Array]]) -> dict[str, float]:
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    for number, (ids, boxes) in enumerate(frames, 1):
        rows = truth[(truth[:, 0] == number) & np.isin(truth[:, 7], (1, 2, 7, 8, 12))]  # people, and their likenesses
        counted = (rows[:, 6] == 1) & (rows[:, 7] == 1) & (rows[:, 5] >= LEAST_HEIGHT) & (rows[:, 8] >= 0.5)
        overlap = overlaps(np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]), boxes)
        costs = np.where(overlap >= LEAST_OVERLAP, 1 - overlap, np.nan)
        matched_rows, matched = motmetrics.lap.linear_sum_assignment(costs)
        kept = boxes[:, 3] - boxes[:, 1] >= LEAST_HEIGHT
        kept[matched.astype(int)] = counted[matched_rows.astype(int)]
        accumulator.update(rows[counted, 1].astype(int), ids[kept], costs[counted][:, kept])
    figures = motmetrics.metrics.create().compute(
        accumulator, metrics=["idf1", "recall", "precision", "num_switches", "num_transfer"]
    )
    return figures.iloc[0].round(3).to_dict()


def main(video: str, truth_path: str) -> None:
    pipeline, byte_track = Pipeline(), ByteTrackTracker(frame_rate=frame_rate(video))
    ours, theirs = [], []
    for frame in read_frames(video):
        people = pipeline(frame.image, frame.stamp)
        ours.append((people.ids, people.boxes))
        tracked = byte_track.update(supervision.Detections(people.boxes, confidence=people.scores))
        tracked = tracked[tracked.tracker_id >= 0]
        theirs.append((tracked.tracker_id, tracked.xyxy))
    truth = np.loadtxt(truth_path, delimiter=",")
    print("pose_ros ", score(truth, ours))
    print("ByteTrack", score(truth, theirs))


if __name__ == "__main__":
    main(*sys.argv[1:])
