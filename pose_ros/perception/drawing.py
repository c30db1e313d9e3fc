"""Draws people on an image."""

import cv2

from pose_ros.arrays import Image
from pose_ros.perception.people import People

# BGR, and distinct to colour-blind eyes.
_PALETTE = ((233, 180, 86), (0, 159, 230), (115, 158, 0), (66, 228, 240), (167, 121, 204), (0, 94, 213), (178, 114, 0))


def colour_of(person_id: int) -> tuple[int, int, int]:
    return _PALETTE[(person_id - 1) % len(_PALETTE)]


def draw_people(image: Image, people: People) -> None:
    """Draws in place."""
    width = max(round(max(image.shape[:2]) / 400), 2)
    pixels = people.keypoints[..., :2].round().astype(int).tolist()
    for person_id, box, points, seen in zip(people.ids.tolist(), people.boxes, pixels, people.seen, strict=True):
        colour = colour_of(person_id)
        for a, b in people.skeleton.bones:
            if seen[a] and seen[b]:
                cv2.line(image, points[a], points[b], colour, width + 1, cv2.LINE_AA)
        for joint in seen.nonzero()[0]:
            cv2.circle(image, points[joint], width + 1, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)
        corner = (int(box[0] + box[2]) // 2 - 4 * width, max(int(box[1]), 12 * width))
        cv2.putText(image, str(person_id), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.4 * width, colour, width, cv2.LINE_AA)
