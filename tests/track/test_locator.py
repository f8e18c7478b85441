from dataclasses import replace

import numpy as np
import pytest

from edge.geometry import scaling
from edge.simulate.camera import Camera
from edge.track import kinematics
from edge.track.live import LiveTracker
from edge.track.locator import Locator
from edge.values import CourtView, Detections, Frame, People
from tests.support import SIZE, STILL, projection_of

CAMERA = Camera((0, 22, 7), (0, -2, 1), 1500, SIZE)
PROJECTION = projection_of(CAMERA.court_to_image)


def box_at(x, y, lift=0.0):
    (foot, head), metre = CAMERA.project(np.array([[x, y + 0.15, lift], [x, y, lift + 1.85]]))
    return [foot[0] - 0.3 * metre[0], head[1], foot[0] + 0.3 * metre[0], min(foot[1], SIZE[1])]


def play(boxes_at, seconds, fps=25, projection=PROJECTION):
    tracker, locator, court = LiveTracker(60, 13), Locator(), CourtView(projection=projection)
    for i in range(round(seconds * fps)):
        frame, boxes = Frame(i + 1, i / fps, SIZE, None), np.reshape(boxes_at(i / fps), (-1, 4))
        tracker.predict(frame, STILL)
        found = Detections(People.from_boxes(boxes, np.full(len(boxes), 0.9)), [(0, 0, *SIZE)])
        yield locator.place(frame, tracker.update(frame, found, court))


@pytest.mark.parametrize("fps", [5, 10, 30, 60])
def test_a_jump_does_not_move_a_player(fps):
    def jumping(t):
        return [box_at(2, 0, max(3.8 * (t - 1) - 4.9 * (t - 1) ** 2, 0))]

    assert np.linalg.norm(PROJECTION.to_court(np.array(box_at(2, 0, 0.73))[[0, 3]]) - (2, 0)) > 2
    errors = [np.linalg.norm(tracks.states_m[0, :2] - (2, 0)) for tracks in play(jumping, 3, fps)]
    assert max(errors) < 1 and errors[-1] < 0.1


@pytest.mark.parametrize("fps", [5, 30])
def test_a_sprint_away_from_the_camera_is_no_jump(fps):
    def y_at(t):
        return 6 - 2.5 * np.clip(t - 1, 0, 1.2) ** 2 - 6 * max(t - 2.2, 0)

    states = np.array([t.states_m[0] for t in play(lambda t: [box_at(0, y_at(t))], 3.4, fps)])
    assert np.abs(states[:, 1] - [y_at(i / fps) for i in range(len(states))]).max() < 0.9
    assert states[-1, 3] == pytest.approx(-6, abs=0.6)


def test_feet_below_the_picture_are_placed_from_the_head():
    zoomed = projection_of(CAMERA.court_to_image, (1280, 560))
    box = np.minimum(box_at(0, 7), (np.inf, np.inf, np.inf, 560))
    assert abs(zoomed.to_court(box[[0, 3]])[1] - 7) > 2
    *_, last = play(lambda t: [box, box_at(-3, 0), box_at(3, 0), box_at(5, 1)], 1, 25, zoomed)
    assert np.allclose(last.states_m[0, :2], (0, 7), atol=0.6)


def test_a_court_on_which_people_are_giants_gives_no_metres(caplog):
    in_feet = replace(PROJECTION, image_to_court=scaling(3.28, 3.28) @ PROJECTION.image_to_court)
    frames = play(lambda t: [box_at(x, 0) for x in (-3, 0, 3)], 6, 5, in_feet)
    assert all(tracks.states_m is None for tracks in frames)
    assert "m tall" in caplog.text


def test_the_bench_gets_no_track_but_a_player_taking_a_throw_in_keeps_theirs():
    frames = list(play(lambda t: [box_at(4, -8.6), box_at(0, max(-6 - t, -8.6))], 5))
    assert {tuple(tracks.ids) for tracks in frames} == {(1,)}
    assert frames[-1].states_m[0, 0] == pytest.approx(0, abs=0.1)


def test_nobody_outruns_a_sprinter_to_keep_an_id():
    """Far from a low camera, a step in the picture is many metres of floor."""
    first, *_, last = play(lambda t: [box_at(0, 2 if t < 1 else -7)], 1.3)
    assert first.ids[0] not in last.ids


def test_a_filter_stays_sound_for_an_hour():
    noise = np.array([[[0.3, 0.2], [0.2, 0.5]]])
    state = kinematics.start(np.zeros((1, 2)), noise)
    for _ in range(18_000):
        state = kinematics.correct(*kinematics.predict(*state, 0.2, 4), np.ones((1, 2)), noise)
    assert np.allclose(state[0], (1, 1, 0, 0)) and np.linalg.eigvals(state[1]).min() > 0
