from types import SimpleNamespace

import numpy as np
import pytest
from stage import SIZE, actor, project

from pose_ros.perception.boxes import boxes_around
from pose_ros.perception.search import Search
from pose_ros.runtime.skeleton import COCO

POINTS = project(actor().joints)
BODY = boxes_around(POINTS[None], np.ones((1, 17), bool))
DETECTED = BODY - (0, 0, 0, 30)


def search(scores, followed=()):
    """The networks' answers are given: a joint score for each crop in turn."""
    crops, answers = [], iter(scores)

    def estimate(_, boxes):
        crops.extend(boxes)
        return np.reshape([np.c_[POINTS, np.full(17, next(answers))] for _ in boxes], (-1, 17, 3))

    finder = SimpleNamespace(detect=lambda *_: (DETECTED, np.array([0.9])))
    found = Search(finder, SimpleNamespace(estimate=estimate, skeleton=COCO)).run(
        np.zeros((*SIZE, 3), np.uint8), np.reshape(followed, (-1, 4)), detect=True, min_score=0.4, max_people=5
    )
    return found, crops


@pytest.mark.parametrize("answers", [(0.6, 0.8), (0.8, 0.6)])
def test_a_doubtful_newcomer_gets_the_better_of_two_crops(answers):
    found, crops = search(answers)
    assert found.scores.tolist() == pytest.approx([0.8])
    np.testing.assert_allclose(crops, np.vstack([DETECTED, BODY]))


@pytest.mark.parametrize(("score", "followed", "reported"), [(0.97, (), [0.97]), (0.6, BODY, [0.6]), (0.1, (), [])])
def test_no_second_crop_is_spent_on_the_sure_the_followed_or_nobody(score, followed, reported):
    found, crops = search([score], followed)
    assert found.scores.tolist() == pytest.approx(reported)
    assert len(crops) == 1


def test_nor_on_a_box_inside_somebody_who_is_followed():
    _, crops = search([0.6, 0.6], followed=(0, 0, 640, 480))
    assert len(crops) == 2


@pytest.mark.parametrize(("second", "box_score"), [(0.5, 0.9), (0.2, 0.45)])
def test_the_detector_counts_half_where_the_second_crop_shows_nobody(second, box_score):
    found, _ = search([0.7, second])
    assert found.box_scores.tolist() == pytest.approx([box_score])
