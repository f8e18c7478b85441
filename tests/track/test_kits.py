import numpy as np
import pytest

from edge.track.kits import Kits


def show(kits, outfits, seconds, rng):
    for _ in range(5 * seconds):
        kits.learn(outfits + rng.normal(0, 0.05, outfits.shape), 0.2)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("interlude_s", [4, 45])
def test_other_troupes_on_court_do_not_swap_the_teams(seed, interlude_s):
    rng, kits = np.random.default_rng(seed), Kits()
    teams, *troupes = rng.normal(0, 1, (3, 2, 6)).repeat(5, axis=1)
    show(kits, teams, 8, rng)
    before = kits.trusted.copy()
    for troupe in troupes:
        show(kits, troupe, interlude_s, rng)
    show(kits, teams[::-1], 40, rng)
    assert kits.trusted == pytest.approx(before, abs=0.1)


def test_kits_are_withdrawn_when_a_few_in_street_clothes_take_the_court():
    rng, kits = np.random.default_rng(0), Kits()
    teams = rng.normal(0, 1, (2, 6)).repeat(5, axis=0)
    show(kits, teams, 8, rng)
    show(kits, teams[3:7], 40, rng)
    assert kits.trusted is not None
    show(kits, rng.normal(0, 1, (4, 6)), 40, rng)
    assert kits.trusted is None
