"""A data set of one photo, and a recipe that is over in a moment."""

import json

import cv2

from pose_ros.runtime.skeleton import COCO

TINY = {
    "network": "uvit-n",
    "stages": [{"size": [64, 48], "steps": 3}, {"size": [32, 32], "steps": 3}],
    "batch_size": 4,
}


def write_data(folder, image, keypoints, box):
    cv2.imwrite(str(folder / "é 1.png"), image)
    joints = [value for x, y, sureness in keypoints for value in (float(x), float(y), 2 * int(sureness > 0.5))]
    content = {
        "images": [{"id": 7, "file_name": "é 1.png"}],
        "annotations": [{"image_id": 7, "category_id": 1, "bbox": box, "keypoints": joints}],
        "categories": [{"id": 1, "keypoints": list(COCO.joints)}],
    }
    (folder / "data.json").write_text(json.dumps(content))
    return ["--annotations", str(folder / "data.json"), "--images", str(folder)]
