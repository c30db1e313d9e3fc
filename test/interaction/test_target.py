from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from stage import BLUE, RED, Stage, actor, id_of

from pose_ros import PoseRosError
from pose_ros.interaction.gestures import Gesture, GestureEvent
from pose_ros.interaction.target import Target, TargetState


@pytest.fixture
def pair():
    return Stage().show([actor(-1, 3.5), actor(1, 2, BLUE)])


@pytest.mark.parametrize(("shirt", "ending"), [(RED, [TargetState.TRACKING]), (BLUE, [])])
def test_a_target_who_left_is_found_again_but_never_replaced(shirt, ending):
    stage, target, states = Stage(noise=1), Target(), []
    for seconds in np.arange(0, 9, 0.1):
        people = stage.show([actor()] if seconds < 2 else [actor(shirt=shirt)] * int(seconds > 7), seconds)
        row = target.update(people, [], seconds, "nearest")
        assert (row is not None) == (target.state is TargetState.TRACKING)
        states.append(target.state)
    assert [state for state, _ in groupby(states)] == [
        TargetState.TRACKING,
        TargetState.OCCLUDED,
        TargetState.LOST,
        *ending,
    ]


def test_each_way_of_locking(pair):
    target, near = Target(), id_of(pair, actor(1, 2))
    assert target.update(pair, [], 0, "service") is None
    target.lock(pair)
    assert target.id == near
    target.release()
    target.update(pair, [GestureEvent(3 - near, Gesture.LEFT_HAND_RAISED, None)], 0, "raised_hand")
    target.update(pair, [GestureEvent(near, Gesture.LEFT_HAND_RAISED, None)], 0.1, "raised_hand")
    assert target.id == 3 - near
    with pytest.raises(PoseRosError, match="person 9 is not in view"):
        target.lock(pair, 9)
    assert target.id == 3 - near


def test_two_lookalikes_where_the_target_was_make_it_ambiguous():
    stage, target = Stage(), Target()
    for seconds in np.arange(0, 3, 0.1):
        target.update(stage.show([actor()] * int(seconds < 2), seconds), [], seconds, "nearest")
    for seconds in np.arange(3.2, 6, 0.1):
        assert target.update(stage.show([actor(-0.4), actor(0.4)], seconds), [], seconds, "nearest") is None


def test_a_close_call_stops_the_following(pair):
    target = Target()
    assert target.update(replace(pair, ambiguous=np.ones(2, bool)), [], 0, "nearest") is None
    assert target.state is TargetState.AMBIGUOUS
    assert target.update(pair, [], 1, "nearest") is not None
