from itertools import product

import numpy as np
import pytest

from edge.track.floor import FloorTracker
from edge.track.murty import Allowance, ranked
from tests.support import observations


@pytest.mark.parametrize("seed", range(8))
def test_murty_ranks_every_assignment_as_brute_force_does(seed):
    rng = np.random.default_rng(seed)
    problems = [
        (rng.normal(), np.where(rng.random((n, 3)) < 0.7, rng.uniform(0, 5, (n, 3)), -np.inf))
        for n in (3, 2, 0)
    ]
    scores = [
        start + sum(gains[row, c] for row, c in enumerate(choice) if c >= 0)
        for start, gains in problems
        for choice in product(range(-1, 3), repeat=len(gains))
        if all(choice.count(c) < 2 for c in range(3))
    ]
    found = [score for score, *_ in ranked(problems, 1000, Allowance(10_000))]
    assert found == pytest.approx(sorted(filter(np.isfinite, scores), reverse=True))


def play(scans, fps=25, hypotheses=10, forget_s=60):
    tracker = FloorTracker(forget_s, hypotheses=hypotheses)
    return [tracker.update(seen, (i + 1) / fps, 1 / fps) for i, seen in enumerate(scans)]


def test_clutter_starts_no_track_and_a_runner_keeps_one_id_through_misses():
    rng = np.random.default_rng(0)
    frames = play(
        observations([*rng.uniform(-40, 40, (6, 2)), *[(i / 5 - 25, 0)] * (rng.random() > 0.25)])
        for i in range(250)
    )
    assert {int(i) for frame in frames for i in frame.ids} == {1}
    assert frames[-1].states_m[0, 2] == pytest.approx(5, abs=0.5)


def decoyed():
    """A false sighting lies nearer the prediction than the runner, who has just swerved."""
    for i in range(20):
        runner = (0.8 * i, 1.1 * max(i - 9, 0))
        yield observations([runner, *[(0.8 * i, -0.9)] * (i == 10)], noise_m=0.1)


def test_hindsight_undoes_a_wrong_match_and_says_so():
    frames = play(decoyed(), fps=5)
    assert frames[10].states_m[0, 1] < 0  # the immediate answer
    assert [frame.revised for frame in frames if frame.revised] == [
        [(1, pytest.approx(2.0, abs=0.21))]
    ]
    assert {int(i) for frame in frames for i in frame.ids} == {1}
    assert frames[11].states_m[0, 1] > 1.5 > 0 > play(decoyed(), 5, hypotheses=1)[11].states_m[0, 1]


def test_classes_keep_two_who_meet_and_turn_back_apart():
    frames = play(
        observations([(-abs(i - 25) / 8, 0), (abs(i - 25) / 8, 0)], ["a", "b"]) for i in range(50)
    )
    assert frames[-1].ids.tolist() == [1, 2] and frames[-1].teams == frames[10].teams
    assert (
        np.sign(frames[-1].states_m[:, 0]).tolist() == np.sign(frames[10].states_m[:, 0]).tolist()
    )


@pytest.mark.parametrize(("away_s", "ids"), [(4, {1}), (7, {1, 2})])
def test_an_id_returns_until_it_has_ended_and_never_after(away_s, ids):
    frames = play(
        [observations([(0, 0)] * (not 10 <= i < 10 + away_s * 5)) for i in range(70)], 5, forget_s=5
    )
    assert {int(i) for frame in frames for i in frame.ids} == ids
    assert [i for frame in frames for i in frame.ended] == [1] * (len(ids) - 1)


@pytest.mark.parametrize("seed", range(3))
def test_in_a_crush_ids_are_unique_and_the_state_stays_bounded(seed):
    rng, tracker, ended = np.random.default_rng(seed), FloorTracker(1), set()
    for i in range(60):
        found = tracker.update(observations(rng.uniform(0, 6, (rng.integers(40), 2))), i / 10, 0.1)
        ids, used = found.ids.tolist(), found.observed[found.observed >= 0].tolist()
        ended |= set(found.ended)
        assert len(set(ids)) == len(ids) and len(set(used)) == len(used) and ended.isdisjoint(ids)
        assert np.isfinite(found.states_m).all() and len(tracker._hypotheses.branches) < 1500
