import cv2
import numpy as np
import pytest
from sample import assert_on_sample

from pose_ros import Pipeline, PoseRosError
from pose_ros.perception.crop import crop_transform, cut, to_crop, to_image
from pose_ros.perception.pipeline import Settings


@pytest.mark.parametrize("model", ["uvit-n", "uvit-t", "soca-prnet18"])
def test_each_shipped_model_finds_the_sample(model, photo):
    people = Pipeline(model, threads=1)(photo)
    assert people.ids.tolist() == [1]
    assert_on_sample(people.keypoints[0])


@pytest.mark.parametrize("scale", [0.4, 4])
def test_results_are_in_source_pixels(pipeline, photo, scale):
    image = cv2.copyMakeBorder(cv2.resize(photo, None, fx=scale, fy=scale), 0, 0, 100, 0, cv2.BORDER_CONSTANT)
    assert_on_sample(pipeline(image).keypoints[0], (100, 0), scale)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_turned_camera_gives_the_same_joints(pipeline, photo, rotation):
    photo = photo[:, :480]
    expected = pipeline(photo)
    pipeline.settings = Settings(rotation=rotation)
    people = pipeline(np.ascontiguousarray(np.rot90(photo, rotation // 90)))
    x, y = expected.keypoints[0, :, :2].T
    turned = {90: (y, 479 - x), 180: (479 - x, 511 - y), 270: (511 - y, x)}[rotation]
    np.testing.assert_allclose(people.keypoints[0, :, :2], np.transpose(turned), atol=1e-3)
    np.testing.assert_allclose(people.upright, expected.upright, atol=1e-3)


@pytest.mark.parametrize("shape", [(480, 640), (1, 2), (2, 1), (2, 3000), (3000, 2)])
def test_no_skeleton_where_nobody_is(pipeline, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert [len(pipeline(image)) for image in (noise, np.zeros_like(noise), np.full_like(noise, 200))] == [0, 0, 0]


def test_a_moving_person_is_followed_and_goes_with_the_frame_that_they_leave(pipeline, photo):
    for frame in range(30):
        people = pipeline(cv2.warpAffine(photo, np.float32([[1, 0, 8 * frame], [0, 1, 0]]), (800, 512)), frame / 30)
        assert people.ids.tolist() == [1]
    assert_on_sample(people.keypoints[0], (8 * 29 - 3, 0))
    assert not pipeline(np.full((512, 800, 3), 120, np.uint8), 1.0)


def test_a_covered_joint_scores_lower_at_the_same_index(pipeline, photo):
    before = pipeline(photo).keypoints[0]
    photo[330:, 330:] = 150
    after = pipeline(photo).keypoints[0]
    assert after[5, 2] < before[5, 2] - 0.1
    assert after[0, 2] > 0.7


@pytest.mark.parametrize(
    "image", [None, np.zeros((8, 8), np.uint8), np.zeros((8, 8, 3)), np.zeros((1, 20000, 3), np.uint8)]
)
def test_a_wrong_image_is_refused(pipeline, image):
    with pytest.raises(PoseRosError, match="the image"):
        pipeline(image)


@pytest.mark.parametrize("angle", [0, 0.7])
def test_a_crop_and_its_transform_agree_to_a_fraction_of_a_pixel(angle):
    image = np.zeros((200, 300, 3), np.uint8)
    image[79:82, 119:122] = 255
    transform = crop_transform(np.array([100.0, 50, 160, 130]), (128, 96), angle=angle)
    moments = cv2.moments(cut(image, transform, (128, 96))[..., 0])
    found = np.array([[moments["m10"], moments["m01"]]]) / moments["m00"]
    np.testing.assert_allclose(to_image(found, transform), [[120, 80]], atol=0.05)
    np.testing.assert_allclose(to_crop(np.array([[120.0, 80]]), transform), found, atol=0.05)
