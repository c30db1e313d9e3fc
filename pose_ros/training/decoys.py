"""Things that the detector takes for people. They teach a pose network more than a random empty crop does."""

from tqdm import tqdm

from pose_ros.arrays import Array
from pose_ros.media import read_image
from pose_ros.perception.detector import PersonFinder
from pose_ros.runtime.model import load_model
from pose_ros.training.labels import Photo

_FAINT = 0.1
_PER_PHOTO = 3


def find_decoys(photos: list[Photo]) -> list[tuple[int, Array, float]]:
    """The shipped detector's boxes on photos that show nobody: the photo's index, the box and its score."""
    finder = PersonFinder(load_model("detector", "onnxruntime", threads=1, is_detector=True))
    decoys = []
    empty_photos = [(index, photo) for index, photo in enumerate(photos) if not photo.people]
    for index, photo in tqdm(empty_photos, "finding decoys", unit="photo", disable=None):
        boxes, scores = finder.detect(read_image(photo.path), _FAINT)
        decoys += [(index, box, score) for box, score in zip(boxes[:_PER_PHOTO], scores.tolist(), strict=False)]
    return decoys
