import cv2
import numpy as np
import pytest

from edge.geometry import transform_points
from edge.motion.stabiliser import Stabiliser, fit_homography
from edge.simulate.arena import Decor
from edge.simulate.scene import Scene, Setup
from tests.support import frame_of

POINTS = np.array([[200, 300], [1000, 300], [640, 600.0]])
NO_BOXES = np.zeros((0, 4))


def motions(images, fps=25):
    stabiliser = Stabiliser()
    return [
        stabiliser.update(frame_of(image, i + 1, i / fps), NO_BOXES)
        for i, image in enumerate(images)
    ]


def cuts(images):
    return [i for i, motion in enumerate(motions(images)) if motion.cut]


@pytest.fixture(scope="module")
def other_view():
    decor = Decor(wood=(150, 110, 70), paint=(120, 20, 20))
    return Scene(Setup(seed=9, panning=False, tripod_m=(6, 22, 5), decor=decor)).render(0)[0]


@pytest.mark.parametrize("fps", [4, 25])
def test_a_fast_break_is_followed_despite_a_score_graphic(fps):
    scene, stabiliser = Scene(Setup(seed=1)), Stabiliser()
    graphic = cv2.resize(
        np.random.default_rng(0).integers(0, 255, (12, 110, 3), np.uint8),
        (1100, 110),
        interpolation=0,
    )
    last, misses, moves = None, [], []
    for i in range(3 * fps):
        image, truth = scene.render(6.5 + i / fps)
        image[600:710, 90:1190] = graphic
        motion = stabiliser.update(
            frame_of(image, i + 1, i / fps), last.boxes_px if last else NO_BOXES
        )
        assert not motion.cut
        if last:
            true = transform_points(
                truth.court_to_image @ np.linalg.inv(last.court_to_image), POINTS
            )
            misses.append(abs(transform_points(motion.previous_to_current, POINTS) - true).max())
            moves.append(abs(true - POINTS).max())
        last = truth
    assert sum(moves) > 500
    assert np.mean(misses) < 0.1 * np.mean(moves)


def test_a_black_frame_makes_motion_unknown_and_no_more(game):
    image = game[0][0]
    found = motions([image, image, image * 0, image, image, image])
    assert found[2].previous_to_current is None
    assert np.allclose(found[-1].previous_to_current, np.eye(3))


def test_collinear_or_coincident_points_give_no_homography():
    line = np.linspace([10, 10], [300, 170], 40, dtype=np.float32)
    assert fit_homography(line, line + 3, (320, 180)) is None
    assert fit_homography(line * 0, line, (320, 180)) is None


def test_a_cut_is_found_on_its_frame(game, other_view):
    assert cuts([game[0][0]] * 10 + [other_view] * 10) == [10]


@pytest.mark.parametrize("length", [6, 25])
def test_a_dissolve_is_one_cut(game, other_view, length):
    blend = [
        cv2.addWeighted(game[0][0], 1 - a, other_view, a, 0) for a in np.linspace(0, 1, length)
    ]
    (cut,) = cuts([game[0][0]] * 20 + blend + [other_view] * 30)
    assert 20 < cut < 20 + length + 5


@pytest.mark.parametrize("gain", [1.5, 4, 300])
def test_a_flash_is_no_cut(game, gain):
    image = game[0][0]
    assert (
        cuts([image] * 9 + [cv2.convertScaleAbs(image, alpha=gain, beta=20)] * 2 + [image] * 9)
        == []
    )


def test_dimming_the_lights_is_no_cut(game):
    assert cuts([game[0][0]] * 10 + [game[0][0] // 2] * 20) == []


def test_both_ends_of_a_very_short_shot_are_cuts(game, other_view):
    assert cuts([game[0][0]] * 10 + [other_view] * 8 + [game[0][0]] * 10) == [10, 18]
