import pytest

from edge.pacing import LEAST_BUDGET, Pacer
from edge.values import Frame


def settle(pacer, window_s, start=0, frames=150):
    for number in range(start + 1, start + frames):
        pacer.finished(Frame(number, number / 30, (64, 64), None), 0.004 + pacer.budget * window_s)
    return 0.004 + pacer.budget * window_s


def test_the_budget_follows_a_board_that_heats_up_and_cools():
    pacer = Pacer(1, None)
    for round_, window_s in enumerate((0.01, 0.06, 0.01)):
        assert settle(pacer, window_s, 150 * round_) == pytest.approx(0.7 / 30, rel=0.05)


def test_a_given_budget_is_a_ceiling_and_there_is_a_floor():
    pacer = Pacer(0.5, 0.5)
    settle(pacer, 0.001)
    assert pacer.budget == 0.5
    settle(pacer, 5, 150)
    assert pacer.budget == LEAST_BUDGET
