from dataclasses import replace

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from labelled import TINY, write_data
from stage import actor, project
from third_party import write_teacher

from pose_ros.networks import build_network
from pose_ros.runtime.skeleton import COCO
from pose_ros.training.batches import Batches
from pose_ros.training.decoys import find_decoys
from pose_ros.training.detector_samples import DetectorSamples
from pose_ros.training.formats import read_annotations
from pose_ros.training.hardware import Hardware
from pose_ros.training.labels import Photo
from pose_ros.training.learner import Learner
from pose_ros.training.photo_stores import PhotosOnDevice, PhotosOnDisk
from pose_ros.training.photometric import degrade
from pose_ros.training.pose_samples import PoseSamples
from pose_ros.training.recipe import Recipe
from pose_ros.training.sampling import draw_batch
from pose_ros.training.teacher import Teacher
from pose_ros.training.wrapping.pose import ImageNetInput

CPU = torch.device("cpu")


@pytest.mark.parametrize("augmentation", [None, {"rotation": 45, "scale": [0.7, 1.3], "half_body": 0.3}])
def test_augmented_targets_stay_on_their_joints_and_sides(tmp_path, augmentation):
    image = np.zeros((300, 300, 3), np.uint8)
    keypoints = np.column_stack(
        [110 + 5 * np.random.default_rng(0).permutation(17), 30 + 14 * np.arange(17), np.ones(17, int)]
    )
    for index, point in enumerate(keypoints[:, :2].tolist()):
        cv2.circle(image, point, 6, (15 * (index + 1),) * 3, cv2.FILLED)
    write_data(tmp_path, image, keypoints, [100, 20, 100, 250])
    photos = read_annotations(tmp_path / "data.json", tmp_path).photos
    samples = PoseSamples(photos, COCO, Recipe(**TINY, augmentation=augmentation))
    views, kinds = draw_batch(samples, 200, (256, 192), np.random.default_rng(0)), set()
    for crop, targets in zip(PhotosOnDisk(photos, 1).cut(views, (256, 192)).numpy(), views.targets, strict=True):
        joints = np.flatnonzero(
            (targets[:, 2] == 1) & (targets[:, :2] > 1).all(1) & (targets[:, :2] < (190, 254)).all(1)
        )
        x, y = targets[joints, :2].round().astype(int).T
        painted = crop[y, x, 0] / 15 - 1
        flipped = (painted == np.array(COCO.mirrored)[joints]).sum() > (painted == joints).sum()
        # A joint on the very edge of a cut may be blended with it.
        assert (painted != (np.array(COCO.mirrored)[joints] if flipped else joints)).sum() <= 1
        kinds.add("empty" if not len(joints) else "flipped" if flipped else "plain")
    assert kinds == {"empty", "flipped", "plain"}


def test_some_crops_are_filled_by_a_limb_or_a_head_and_some_end_behind_an_obstacle(tmp_path):
    keypoints = np.column_stack([project(actor().joints), np.ones(17)])
    write_data(tmp_path, np.zeros((480, 640, 3), np.uint8), keypoints, [270, 105, 100, 280])
    photos = read_annotations(tmp_path / "data.json", tmp_path).photos
    samples = PoseSamples(photos, COCO, Recipe(**TINY, empty_share=0))
    views = draw_batch(samples, 1000, (256, 192), np.random.default_rng(0))
    seen = views.targets[..., 2] == 1
    assert 0.15 < (seen.sum(1) <= 5).mean() < 0.3
    assert np.median(np.hypot(*views.transform[seen.sum(1) <= 5, 0, :2].T)) < 0.8  # 1.3 for the whole body
    obstacles = (views.cover[:, 2:] - views.cover[:, :2] == (192, 256)).any(1)
    assert 0.04 < obstacles.mean() < 0.15
    points, covers = views.targets[..., :2], views.cover[:, None]
    assert not (seen & ((points >= covers[..., :2]) & (points < covers[..., 2:])).all(2)).any()
    assert np.median(seen[obstacles].sum(1)) >= 5
    images = torch.zeros(obstacles.sum(), 256, 192, 3, dtype=torch.uint8)
    assert degrade(images, views.cover[obstacles], np.random.default_rng(0)).shape == images.shape


def test_the_frame_cuts_level_and_cuts_crops_of_nobody_as_it_cuts_people(tmp_path):
    keypoints = np.column_stack([project(actor(x=-1.5).joints), np.ones(17)])
    write_data(tmp_path, np.zeros((480, 640, 3), np.uint8), keypoints, [30, 105, 100, 280])
    photos = read_annotations(tmp_path / "data.json", tmp_path).photos
    samples = PoseSamples(photos, COCO, Recipe(**TINY, empty_share=0.5))
    views = draw_batch(samples, 2000, (256, 192), np.random.default_rng(0))
    cut, seen = (views.window != (0, 0, 640, 480)).any(1), views.targets[..., 2] > 0
    somebody = seen.any(1)
    assert cut[~somebody].mean() == pytest.approx(cut[somebody].mean(), abs=0.08)
    assert not views.transform[cut][:, (0, 1), (1, 0)].any()
    legs_only = somebody & ~seen[:, : COCO.joints.index("left_hip")].any(1)
    assert legs_only.sum() > 0.05 * somebody.sum()


def test_no_cut_through_a_thin_decoy_leaves_nothing_of_the_photo(data, monkeypatch):
    decoy = (0, np.array([0.0, 0, 4, 200]), 1.0)
    monkeypatch.setattr("pose_ros.training.pose_samples.find_decoys", lambda _: [decoy])
    samples = PoseSamples(data.photos, COCO, Recipe(**TINY, empty_share=0, decoy_share=1))
    windows = draw_batch(samples, 1000, (64, 48), np.random.default_rng(0)).window
    assert (windows[:, 2:] > windows[:, :2]).all()
    assert decoy[1].tolist() == [0, 0, 4, 200]


def test_the_detector_is_taught_the_part_of_a_person_that_is_in_the_frame(tmp_path):
    image = np.zeros((200, 200, 3), np.uint8)
    image[60:150, 70:130] = 255
    write_data(tmp_path, image, np.full((17, 3), 100), [70, 60, 60, 90])
    photos = read_annotations(tmp_path / "data.json", tmp_path).photos
    views = draw_batch(DetectorSamples(photos, Recipe(**TINY)), 100, (192, 192), np.random.default_rng(0))
    crops = PhotosOnDisk(photos, 1).cut(views, (192, 192)).numpy()
    cut = (views.window != (0, 0, 200, 200)).any(1) & views.targets[:, 4].any((1, 2))
    assert cut.sum() > 10
    for crop, targets in zip(crops[cut], views.targets[cut], strict=True):
        left, top, right, bottom = targets[:4].reshape(4, -1)[:, targets[4].argmax()]
        assert (left + right, top + bottom) == pytest.approx(cv2.boundingRect(crop[..., 0] // 128)[2:], abs=2.5)


def test_decoys_come_only_from_photos_in_which_everybody_is_boxed(data):
    (photo,) = data.photos
    (person,) = photo.people
    in_a_corner = replace(person, box=np.array([0.0, 0, 2, 2]) - 2)

    def decoys(*people):
        return len(find_decoys([replace(photo, people=list(people))]))

    assert decoys()
    assert decoys(in_a_corner)
    assert not decoys(replace(person, box=np.array([0.0, 0, 512, 512])))
    assert not decoys(replace(in_a_corner, teacher_scores=np.ones(17)))
    assert not decoys(replace(in_a_corner, face_unlabelled=True))


@pytest.mark.parametrize(("boxed", "has_background"), [(11, True), (12, False), (13, False), (14, False), (30, True)])
def test_the_rest_of_a_crowd_that_labellers_gave_up_on_is_never_taught_as_nobody(data, boxed, has_background):
    (photo,) = data.photos
    in_a_corner = replace(photo.people[0], box=np.array([0.0, 0, 20, 20]))
    photos, random = [replace(photo, people=[in_a_corner] * boxed)], np.random.default_rng(0)
    crops = draw_batch(PoseSamples(photos, COCO, Recipe(**TINY, empty_share=0.9)), 20, (64, 48), random)
    scenes = draw_batch(DetectorSamples(photos, Recipe(**TINY)), 20, (192, 192), random)
    assert bool(find_decoys(photos)) == has_background
    assert (np.ptp(crops.targets[..., 0], axis=1) == 0).any() == has_background  # nobody's joints all lie at one point
    assert scenes.targets[:, 5].any() == has_background


def test_people_seen_from_behind_are_drawn_more_often(data):
    (front,) = data.photos
    (person,) = front.people
    back = replace(front, people=[replace(person, keypoints=person.keypoints[COCO.mirrored])])
    samples = PoseSamples([front, back], COCO, Recipe(**TINY, empty_share=0))
    assert 0.58 < draw_batch(samples, 500, (64, 48), np.random.default_rng(0)).photo.mean() < 0.7


def test_photos_on_the_device_give_the_same_crops(data, photo, tmp_path):
    cv2.imwrite(str(tmp_path / "other.png"), photo[:300, 100:])
    photos = [Photo(1, tmp_path / "other.png", data.photos[0].people), *data.photos]
    views = draw_batch(PoseSamples(photos, COCO, Recipe(**TINY)), 64, (64, 48), np.random.default_rng(0))
    assert len(np.unique(views.window, axis=0)) > 2
    on_disk, on_device = (
        store.cut(views, (64, 48)) for store in (PhotosOnDisk(photos, 1), PhotosOnDevice(photos, CPU))
    )
    errors = (on_disk.float() - on_device).abs()
    assert errors.max() <= 8  # older OpenCV rounds places to a 32nd of a pixel
    assert errors.mean() < 0.2


def test_degrading_moves_nothing_and_makes_some_images_grey_dim_or_covered():
    images = torch.zeros(300, 32, 32, 3, dtype=torch.uint8)
    images[:, 10:17, 14:21] = torch.tensor([250, 200, 150])
    covers = np.zeros((300, 4), int)
    covers[:20] = (12, 8, 23, 19)
    degraded = degrade(images, covers, np.random.default_rng(0)).float()
    brightness = degraded[20:].mean(3)
    lit = brightness > brightness.amax((1, 2), keepdim=True) / 2
    assert all((mask.nonzero().float().mean(0) - torch.tensor([13, 17])).abs().max() < 0.6 for mask in lit)
    assert 0.04 < (degraded[20:, 13, 17].std(1) == 0).float().mean() < 0.2
    assert 0.02 < (brightness[:, 13, 17] < 100).float().mean() < 0.15
    assert ((degraded[:20, 13, 17] - degraded[:20, 9, 13]).abs().amax(1) < 15).sum() >= 10


def test_the_teachers_maps_lie_on_the_students_cells(tmp_path):
    x, y = np.meshgrid(np.arange(96), np.arange(128))
    crops = np.zeros((1, 128, 96, 3), np.uint8)
    crops[..., 2] = 255 * np.exp(-((x - 41) ** 2 + (y - 70) ** 2) / 128)
    teacher = Teacher(write_teacher(tmp_path / "teacher.onnx"), CPU)
    taught = teacher.on_cells(teacher.heatmaps(torch.from_numpy(crops)), 32, 24)[0, 0].numpy()
    assert taught.sum() == pytest.approx(0.5, abs=0.03)
    middles = np.indices(taught.shape) * 4 + 1.5
    assert (middles * taught).sum((1, 2)) / taught.sum() == pytest.approx((70, 41), abs=0.1)


def test_the_teacher_agrees_with_onnx_runtime(shared, photo):
    path, crops = shared / "models/tinypose_128x96.onnx", torch.from_numpy(cv2.resize(photo, (96, 128))[None])
    expected = onnxruntime.InferenceSession(path).run(None, {"image": ImageNetInput()(crops).numpy()})[0]
    np.testing.assert_allclose(Teacher(path, CPU).heatmaps(crops), expected, atol=1e-3)


def test_a_step_keeps_every_pixel_on_the_device(data, tmp_path, monkeypatch):
    """PyTorch's meta device has no values: reading one back, or mixing in a tensor from the host, is an error."""
    monkeypatch.setattr(Hardware, "has_room_for", lambda *_: True)
    hardware, recipe = Hardware(torch.device("meta"), workers=1), Recipe(**{**TINY, "batch_size": 64})
    batch = next(Batches(PoseSamples(data.photos, COCO, recipe), data.photos, recipe, hardware).starting_at(5))
    network, teacher = (
        build_network("uvit-n", 17).to("meta"),
        Teacher(write_teacher(tmp_path / "t.onnx"), hardware.device),
    )
    monkeypatch.setattr(torch.optim, "AdamW", lambda weights, **_: Idle(weights, {}))  # the fused one refuses "meta"
    loss = Learner(network, recipe, hardware, teacher).step(5, batch)
    assert all(tensor.is_meta for tensor in (*batch, loss))


class Idle(torch.optim.Optimizer):
    def step(self):
        assert all(weight.grad.is_meta for weight in self.param_groups[0]["params"])


def test_a_mosaics_targets_lie_on_its_people(tmp_path):
    image = np.zeros((200, 200, 3), np.uint8)
    image[60:150, 70:130] = 255
    write_data(tmp_path, image, np.full((17, 3), 100), [70, 60, 60, 90])
    photos = read_annotations(tmp_path / "data.json", tmp_path).photos
    recipe = Recipe(network="detector", stages=[{"size": [192, 256], "steps": 1}], batch_size=8, mosaic_share=0.75)
    batch = next(Batches(DetectorSamples(photos, recipe), photos, recipe, Hardware(CPU)).starting_at(0))
    people = batch.targets[:, 4] > 0
    assert batch.clean[:, 4::8, 4::8, 0][people].float().mean() > 250
    counts = [cv2.connectedComponents(cells.byte().numpy())[0] - 1 for cells in people]
    assert max(counts[:2]) == 1
    assert min(counts[2:]) >= 3
    with pytest.raises(ValueError, match="mosaic_share needs the detector"):
        Recipe(**TINY, mosaic_share=0.5)
