import numpy as np
import pytest
from stage import BLUE, GREEN, RED, Stage, actor, body, id_of, project

from pose_ros.perception.pipeline import Settings

RATE = 15


def test_a_newcomer_does_not_get_the_id_of_somebody_who_left():
    stage = Stage(noise=1)
    stayers, leaver, newcomer = (
        [actor(-1.2), actor(1.2, shirt=BLUE)],
        actor(0, shirt=GREEN),
        actor(0, shirt=(0, 220, 220)),
    )
    for frame in range(20):
        before = stage.show([*stayers, leaver], frame / RATE)
    for frame in range(20, 40):
        after = stage.show(stayers + [newcomer] * (frame > 25), frame / RATE)
    assert [id_of(after, one) for one in stayers] == [id_of(before, one) for one in stayers]
    assert id_of(after, newcomer) == 4


def test_a_still_person_who_is_sometimes_missed_keeps_one_id_for_five_minutes():
    stage = Stage(noise=1)
    stage.set([actor()])
    truth, boxes, ids = stage.truth, stage.boxes, set()
    for frame in range(300 * 10):
        shown = int(stage.random.random() > 0.05)
        stage.truth, stage.boxes = truth[:shown], boxes[:shown]
        ids |= set(stage.run(frame / 10).ids.tolist())
    assert ids == {1}


@pytest.mark.parametrize(("shirt", "depth"), [(BLUE, False), (RED, False), (RED, True)])
def test_two_people_who_cross_keep_their_ids(shirt, depth):
    stage, near_ids, far_ids = Stage(noise=1), set(), set()
    for frame in range(4 * RATE):
        x = 0.6 * (frame / RATE - 2)
        near, far = actor(x, 2.2), actor(-x, 3.2, shirt, missed=abs(x) < 0.3)  # hidden for a second
        people = stage.show([near, far], frame / RATE, depth)
        near_ids.add(id_of(people, near))
        far_ids.add(id_of(people, far))
    assert near_ids == {1}
    assert far_ids == {2, None}


@pytest.mark.parametrize(("shirt", "expected"), [(RED, 1), (BLUE, 2)])
def test_after_five_seconds_only_the_same_look_gets_the_same_id(shirt, expected):
    stage = Stage(noise=1)
    for frame in range(8 * RATE):
        seconds = frame / RATE
        people = stage.show([actor(1)] if seconds < 2 else [actor(0.8, shirt=shirt)] * (seconds > 7), seconds)
    assert people.ids.tolist() == [expected]


def test_two_boxes_on_one_person_give_one_skeleton():
    stage = Stage(noise=1)
    stage.set([actor()])
    stage.pipeline.finder.detect = lambda *_: (stage.boxes + np.array([[0, 0, 0, 0], [0, 0, 0, -130]]), np.full(2, 0.9))
    assert [len(stage.run(frame / RATE)) for frame in range(10)] == [1] * 10


def test_a_newcomer_is_found_within_the_detect_period():
    stage = Stage()
    counts = [len(stage.show([actor(-1)] + [actor(1)] * (frame >= 10), frame / 30)) for frame in range(20)]
    assert counts.index(2) - 10 <= Settings.detect_period * 30


def test_the_nearest_are_kept_and_the_rest_counted():
    stage = Stage(settings=Settings(max_people=2))
    crowd = [actor(x * z, z) for x, z in zip(np.linspace(-0.65, 0.65, 6), (4.5, 2.6, 4.0, 4.2, 2.8, 4.4), strict=True)]
    for frame in range(10):
        people = stage.show(crowd, frame / 30)
        assert {id_of(people, crowd[1]), id_of(people, crowd[4])} == {1, 2}
        assert (len(people), people.left_out) == (2, 4)


def test_time_going_back_starts_afresh_without_reusing_an_id():
    stage = Stage()
    assert [stage.show([actor()], stamp).ids.tolist() for stamp in (5.0, 5.1, 5.1, 0.0)] == [[1], [1], [1], [2]]


def test_a_camera_at_one_hertz_keeps_the_id():
    stage = Stage()
    assert [stage.show([actor(0.1 * second)], second).ids.tolist() for second in range(5)] == [[1]] * 5


def test_a_still_joints_jitter_is_halved():
    stage = Stage(noise=1.5)
    stage.set([actor()])
    points = np.array([stage.run(frame / 30).keypoints[0, :, :2] for frame in range(150)])
    assert points[30:].std(0).mean() < 1.5 / 2


def test_a_fast_wrist_lags_under_50_ms():
    stage, speed = Stage(), 1.0
    for frame in range(15):
        one = actor(pose=body(left_wrist=(0.2 + speed * frame / 30, -0.3, 0)))
        people = stage.show([one], frame / 30)
        behind = (project(one.joints)[9, 0] - people.keypoints[0, 9, 0]) * 2.5 / 400
        assert behind / speed < 0.05


def test_an_id_does_not_slide_from_a_near_person_to_one_behind_them():
    stage = Stage(noise=1)
    for frame in range(30):
        people = stage.show([actor(0, 1.5) if frame < 20 else actor(0.1, 3, BLUE)], frame / RATE)
    assert people.ids.tolist() == [2]


def test_a_light_switch_keeps_the_id():
    stage = Stage(noise=1)
    for frame in range(40):
        people = stage.show([actor(shirt=RED if frame < 20 else (30, 20, 40))], frame / RATE)
    assert people.ids.tolist() == [1]


@pytest.mark.parametrize(
    ("bystanders", "shirt", "same_id"), [(0, (52, 52, 194), True), (12, (52, 52, 194), False), (12, RED, True)]
)
def test_a_fair_likeness_gets_a_lost_persons_id_only_in_a_quiet_place(bystanders, shirt, same_id):
    stage, leaver, comer = Stage(noise=1), actor(0, 6), actor(0, 6, shirt)
    crowd = [actor(side * x, 6, BLUE) for x in np.linspace(0.9, 4.4, bystanders // 2) for side in (-1, 1)]
    for frame in range(2 * RATE):
        before = stage.show([*crowd, leaver], frame / RATE)
    for frame in range(2 * RATE, 6 * RATE):
        after = stage.show(crowd + [comer] * (frame >= 5 * RATE), frame / RATE)
    assert len(after) == bystanders + 1
    assert (id_of(after, comer) == id_of(before, leaver)) == same_id


@pytest.mark.parametrize(("shirt", "expected"), [(RED, 1), (BLUE, 2)])
def test_one_who_fades_from_sight_does_not_pass_their_id_to_another_on_the_spot(shirt, expected):
    stage = Stage(noise=1)
    for frame in range(40):
        stage.set([actor(shirt=RED if frame < 30 else shirt)])
        if 27 <= frame < 30:
            stage.truth[..., 2] = 0.5
        people = stage.run(frame / RATE)
    assert people.ids.tolist() == [expected]


def test_a_light_switch_keeps_the_id_of_one_who_has_long_been_half_hidden():
    stage = Stage(noise=1)
    for frame in range(80):
        stage.set([actor(shirt=RED if frame < 60 else (30, 20, 40))])
        if frame >= 20:
            stage.truth[:, 11:, 2] = 0.1
        people = stage.run(frame / RATE)
    assert people.ids.tolist() == [1]
