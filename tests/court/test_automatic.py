"""With the real court network."""

import json

import cv2
import numpy as np
import pytest

from edge.capture.opening import open_source
from edge.court.automatic import AutomaticCourt
from edge.geometry import transform_points
from edge.layouts import BASKETBALL, THREE_ON_THREE
from edge.motion.stabiliser import Stabiliser
from edge.simulate.scene import Scene, Setup
from edge.values import Motion
from tests.support import courtside, frame_of, recorded, shared


def error_m(projection, truth, shift=(0, 0)):
    seen = truth.positions_m[truth.visible]
    found = projection.to_court(transform_points(truth.court_to_image, seen))
    return np.median(np.linalg.norm(found + shift - seen, axis=1))


@pytest.mark.parametrize("court", BASKETBALL, ids=lambda court: court.name)
def test_each_layout_is_recognised_and_fitted(court):
    image, truth = Scene(Setup(seed=1, court=court)).render(1)
    projection = AutomaticCourt(None).update(frame_of(image), Motion()).projection
    assert projection.court == court
    assert error_m(projection, truth) < 0.15


def test_a_3x3_court_has_its_own_centre(game):
    image, truth = game[0]
    projection = AutomaticCourt(THREE_ON_THREE).update(frame_of(image), Motion()).projection
    assert error_m(projection, truth, (8.5, 0)) < 0.15


def test_the_court_is_followed_from_end_to_end():
    scene, court, stabiliser = Scene(Setup(seed=5)), AutomaticCourt(None), Stabiliser()
    errors, aims = [], []
    for i in range(100):
        image, truth = scene.render(3 + i / 12)
        frame = frame_of(image, i + 1, i / 12)
        errors.append(
            error_m(court.update(frame, stabiliser.update(frame, truth.boxes_px)).projection, truth)
        )
        aims.append(scene.game.action_x_m)
    assert min(aims) < -7 and max(aims) > 7
    assert max(errors) < 0.25


def test_a_shot_from_the_other_side_gets_no_metres_and_the_main_camera_gets_them_back():
    scene, court = Scene(Setup(seed=2, panning=False)), AutomaticCourt(None)
    first, truth = scene.render(0)
    empty = scene._backdrop[1]
    half_turn = truth.court_to_image @ np.diag([-1, -1, 1]) @ np.linalg.inv(truth.court_to_image)
    reverse = cv2.warpPerspective(empty, half_turn, empty.shape[1::-1])
    reverse[:295] = cv2.resize(
        np.random.default_rng(0).integers(0, 150, (9, 40, 3), np.uint8), (1280, 295)
    )
    shots = [first, reverse, scene.render(4)[0]]
    views = [
        court.update(frame_of(shot, i + 1, i), Motion(cut=i > 0)) for i, shot in enumerate(shots)
    ]
    assert [bool(view.projection) for view in views] == [True, False, True]


@pytest.mark.parametrize(
    "source",
    ["pedestrians", "gym/cam13", "clips/gym-club-360p.mp4", "clips/nba-courtside-480p.mp4"],
)
def test_calibrate_refuses_a_view_that_it_cannot_vouch_for(source, tmp_path):
    picture = next(open_source(str(shared(f"data/{source}"))).frames).picture
    cv2.imwrite(str(tmp_path / "s.png"), picture.rgb(picture.whole, picture.size_px)[..., ::-1])
    done = courtside("calibrate", tmp_path / "s.png", "--output", tmp_path / "c.json")
    assert done.returncode == 2 and "--points" in done.stderr
    assert not (tmp_path / "c.json").exists()


def test_a_calibration_found_automatically_serves_a_run(gym, tmp_path):
    video, truth = gym
    assert courtside("calibrate", video, "--output", tmp_path / "c.json").returncode == 0
    assert json.loads((tmp_path / "c.json").read_text())["court"] == "fiba"
    cv2.imwrite(str(tmp_path / "s.png"), cv2.VideoCapture(str(video)).read()[1])
    options = ["--calibration", tmp_path / "c.json", "--record", tmp_path / "r", "--budget", 4]
    assert courtside("run", tmp_path / "s.png", "--broker", "none", *options).returncode == 0
    places = np.array([track["xy"] for track in recorded(tmp_path / "r", "tracks")[0]["tracks"]])
    assert len(places) >= 9
    assert np.median(np.linalg.norm(places[:, None] - truth.positions_m, axis=2).min(axis=1)) < 0.3
    assert recorded(tmp_path / "r", "info")[0]["court_size"] == [28, 15]
