import numpy as np
import pytest

from edge.detect.shots import ShotJudge
from edge.values import Frame, People
from tests.support import SIZE, person_at

PLAY, WARM_UP = ([140] * 10, 0.45), ([75] * 20, 0.3)
LOW_GYM = ([200, 220, 480], 0.04)
CLOSE_UP, CROWD, BASELINE = ([520, 500], 0.3), ([], 0), ([110, 120, 130, 130, 400], 0.5)


def verdicts(*shots, seconds=15):
    """The share of each shot that counts as play."""
    judge, shares = ShotJudge(), []
    for index, (heights, floor) in enumerate(shots):
        if index:
            judge.cut(index * seconds)
        people = People.from_boxes(
            np.reshape([person_at(300, 600, h) for h in heights], (-1, 4)), np.ones(len(heights))
        )
        shown = []
        for time_s in index * seconds + np.arange(0, seconds, 0.2):
            judge.judge(Frame(1, time_s, SIZE, None), people, floor * SIZE[0] * SIZE[1])
            shown.append(judge.showing_play)
        shares.append(np.mean(shown))
    return shares


@pytest.mark.parametrize("opening", [PLAY, WARM_UP, CLOSE_UP, CROWD])
def test_only_the_main_camera_is_play_whatever_the_feed_opens_on(opening):
    assert verdicts(opening, PLAY, CLOSE_UP, CROWD, BASELINE, PLAY)[1:] == [1, 0, 0, 0, 1]


def test_a_low_gym_camera_is_back_at_once_after_a_dropout():
    assert verdicts(LOW_GYM, CROWD, LOW_GYM) == [1, 0, 1]
