from functools import partial

import cv2
import numpy as np
import pytest

from edge.court.boundary import BoundaryFinder
from edge.detect.paper import people_mask
from tests.support import STILL, frame_of

COURT = np.array([[0, 300], [900, 240], [1280, 560], [1280, 720], [0, 720]])
INSIDE = np.array([[100, 330], [850, 280], [1150, 520], [600, 700]])
OUTSIDE = np.array([[100, 250], [800, 200], [1100, 330], [1250, 460]])


def arena(surround):
    court = np.zeros((720, 1280), np.uint8)
    cv2.fillPoly(court, [COURT], 1)
    return np.where(court[..., None], (222, 184, 135), surround).astype(np.uint8), court == 0


def crowd():
    return cv2.resize(
        np.random.default_rng(0).integers(0, 200, (72, 128, 3), np.uint8), (1280, 720)
    )


@pytest.mark.parametrize(("surround", "method"), [((20, 40, 160), "colour"), (crowd(), "people")])
def test_the_method_suits_the_arena_and_finds_sideline_and_baseline(surround, method):
    image, beyond = arena(surround)
    finder = BoundaryFinder(lambda _: beyond[::16, ::16])
    view = finder.update(frame_of(image), STILL)
    assert finder.method == method
    assert (view.depth_px(INSIDE) > 0).all()
    assert (view.depth_px(OUTSIDE) < 0).all()


def test_with_no_lines_nobody_is_shut_out():
    view = BoundaryFinder(lambda _: np.ones((9, 16), bool)).update(
        frame_of(np.zeros((360, 640, 3), np.uint8)), STILL
    )
    assert (view.depth_px(OUTSIDE) > 0).all()


def test_a_simulated_games_players_are_in_and_its_crowd_is_out(network, game):
    image, truth = game[0]
    view = BoundaryFinder(partial(people_mask, network)).update(frame_of(image), STILL)
    assert view.holds(truth.boxes_px[truth.visible]).all()
    assert (view.depth_px(np.array([[200, 60], [700, 60]])) < 0).all()
