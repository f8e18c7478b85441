"""The live profile from pictures to tracks, with the real network."""

import cv2
import numpy as np
import pytest

from edge import profiles
from edge.capture.opening import open_source
from edge.config import FILE_BUDGET, Config
from edge.geometry import iou
from edge.matching import best_pairs
from edge.simulate.scene import Scene, Setup
from tests.support import frame_of, shared


def play(frames, budget=FILE_BUDGET, **settings):
    pipeline = profiles.build(Config(threads=1, **settings))
    return [pipeline.step(frame, budget) for frame in frames]


def clip(name):
    return play(open_source(str(shared(f"data/clips/{name}"))).frames)


@pytest.mark.parametrize(
    ("name", "transitions", "main_camera", "others"),
    [
        (
            "euroleague-final-four-360p.mp4",
            [(114, 114), (172, 181)],
            [(2, 113), (185, 376)],
            (114, 172),
        ),
        (
            "nba-lakers-grizzlies-cuts-360p.mp4",
            [(390, 399), (583, 592), (717, 726)],
            [(2, 388)],
            (399, 984),
        ),
    ],
)
def test_real_cuts_are_found_and_only_the_main_camera_has_players(
    name, transitions, main_camera, others
):
    frames = [None, *clip(name)]
    cuts = [number for number, tracks in enumerate(frames) if tracks and tracks.cut]
    assert len(cuts) == len(transitions)
    for cut, (first, last) in zip(cuts, transitions, strict=True):
        assert first <= cut <= last
        assert {int(i) for f in frames[1:cut] for i in f.ids}.isdisjoint(
            int(i) for f in frames[cut:] for i in f.ids
        )
    assert all(
        len(frames[n].ids) >= 2 for first, last in main_camera for n in range(first, last + 1)
    )
    assert not any(len(frames[n].ids) for n in range(others[0], others[1] + 1))


@pytest.mark.parametrize("name", ["gym-pickup-720p.mp4", "gym-amateur-1080p.mp4"])
def test_a_pickup_game_has_players_but_no_teams(name):
    frames = clip(name)
    assert np.median([len(tracks.ids) for tracks in frames]) >= 3
    assert {team for tracks in frames for team in tracks.teams} == {None}


def test_a_budget_under_one_carries_tracks_between_passes():
    scene = Scene(Setup(seed=4))
    images, truths = zip(*(scene.render(5 + i / 30) for i in range(90)), strict=True)
    frames = play((frame_of(image, i + 1, i / 30) for i, image in enumerate(images)), budget=0.25)
    assert 0.3 < np.mean([tracks.predicted.all() for tracks in frames]) < 0.85
    hits = sum(
        len(best_pairs(iou(f.boxes_px, t.boxes_px) - 0.5)[0])
        for f, t in zip(frames, truths, strict=True)
    )
    assert hits > 0.75 * sum(truth.visible.sum() for truth in truths)


@pytest.mark.parametrize(("budget", "warned"), [(0.1, True), (2, False)])
def test_players_too_small_for_the_budget_are_warned_about(game, caplog, budget, warned):
    play((frame_of(game[0][0], i + 1, i / 4) for i in range(60)), budget)
    assert ("Raise --budget" in caplog.text) == warned


def test_the_picture_may_change_size_in_mid_run(game):
    images = [
        cv2.resize(image, (1280, 720) if i < 10 else (640, 360))
        for i, (image, _) in enumerate(game[:20])
    ]
    last = play(frame_of(image, i + 1, i / 10) for i, image in enumerate(images))[-1]
    assert len(best_pairs(iou(last.boxes_px * 2, game[19][1].boxes_px) - 0.5)[0]) >= 10


@pytest.mark.parametrize("profile", ["live", "paper"])
@pytest.mark.parametrize("size", [(32, 32), (2000, 34), (33, 900)])
def test_odd_shapes_of_noise_do_no_harm(profile, size):
    noise = np.random.default_rng(0).integers(0, 255, (4, size[1], size[0], 3), np.uint8)
    frames = play(
        (frame_of(image, i + 1, i / 10) for i, image in enumerate(noise)), profile=profile
    )
    assert all(np.isfinite(tracks.boxes_px).all() for tracks in frames)
