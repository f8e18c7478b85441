import numpy as np
import pytest

from edge.detect.merging import merge
from edge.detect.planner import LEAST_LOOK, Planner
from edge.detect.windows import WINDOW_PX, Window, tiles
from edge.geometry import areas, intersections
from edge.values import Expected, Frame, People
from tests.support import SIZE, person_at

NOBODY = Expected(np.zeros((0, 4)), np.zeros(0, bool))


def covered(regions, size):
    seen = np.zeros(size[::-1], bool)
    for left, top, right, bottom in regions:
        assert 0 <= left < right <= size[0]
        assert 0 <= top < bottom <= size[1]
        seen[top:bottom, left:right] = True
    return seen.mean()


def plans(size, expected, budget, count=200, floor=None):
    planner = Planner()
    return [
        planner.plan(Frame(i + 1, i / 30, size, None), expected, floor, budget)
        for i in range(count)
    ]


def expecting(*boxes):
    return Expected(np.array(boxes, float), np.zeros(len(boxes), bool))


@pytest.mark.parametrize("size", [(1920, 1080), (640, 360), (405, 721), (64, 48)])
def test_the_sliding_window_covers_the_picture(size):
    assert covered(tiles((0, 0, *size), WINDOW_PX, 0.5, size), size) == 1


def test_the_papers_sliding_window_has_forty_stops_on_full_hd():
    assert len(tiles((0, 0, 1920, 1080), WINDOW_PX, 0.5, (1920, 1080))) == 40


@pytest.mark.parametrize("seed", range(30))
def test_plans_keep_to_the_budget_and_the_picture(seed):
    rng = np.random.default_rng(seed)
    size = [(1920, 1080), (640, 360), (720, 1280), (3840, 2160), (64, 48)][seed % 5]
    budget = float(np.exp(rng.uniform(np.log(0.05), np.log(10))))
    height = size[1] * rng.uniform(0.04, 0.5)
    people = [person_at(*rng.uniform(0, size), height) for _ in range(rng.integers(0, 14))]
    windows = [
        w
        for coarse, details in plans(size, expecting(*people) if people else NOBODY, budget)
        for w in (coarse, *details)
        if w
    ]
    assert 0 < sum(w.cost for w in windows) <= 200 * budget + LEAST_LOOK
    assert all(side % 16 == 0 for w in windows for side in w.size)
    assert covered({w.region for w in windows}, size) > 0


def test_a_small_budget_skips_frames_and_keeps_players_large():
    passes = [
        coarse
        for coarse, _ in plans(SIZE, expecting(person_at(100, 300), person_at(1200, 700)), 0.2)
        if coarse
    ]
    assert 30 < len(passes) < 100
    assert min(coarse.scale for coarse in passes[1:]) * 120 > 38


def test_the_whole_picture_is_searched_while_the_coarse_pass_follows_the_players():
    size = (1920, 1080)
    planned = plans(size, expecting(person_at(300, 500, 70), person_at(500, 600, 70)), 1)
    assert covered([coarse.region for coarse, _ in planned if coarse], size) < 0.2
    assert covered([w.region for _, details in planned for w in details], size) == 1


def test_spare_budget_goes_where_players_overlap():
    huddle = [person_at(300, 400, 150), person_at(320, 410, 150)]
    _, details = plans(
        SIZE, expecting(*huddle, person_at(1000, 600, 150)), 3, 1, np.array([0, 250, 1280, 720])
    )[0]
    assert len(details) == 1
    assert np.allclose(
        intersections(np.array(huddle), np.array([details[0].region]))[:, 0],
        areas(np.array(huddle)),
    )


def found(region, *boxes):
    return Window.scaled(region, 0.75), People.from_boxes(
        np.reshape(boxes, (-1, 4)), np.full(len(boxes), 0.8)
    )


def test_one_person_in_three_windows_is_one_even_when_cut_in_half():
    left_half = [576, 280, 600, 400]
    merged = merge(
        [
            found((0, 0, *SIZE), person_at(600)),
            found((400, 200, 832, 568), person_at(604)),
            found((168, 200, 600, 568), left_half),
        ],
        SIZE,
    )
    assert merged.boxes_px == pytest.approx(np.array([person_at(602)]), abs=1)


def test_two_people_whom_a_closer_look_separates_stay_two():
    merged = merge(
        [
            found((0, 0, *SIZE), person_at(600)),
            found((400, 200, 832, 568), person_at(596), person_at(610)),
        ],
        SIZE,
    )
    assert len(merged) == 2
