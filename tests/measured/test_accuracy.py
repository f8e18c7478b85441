"""Floors on real footage. docs/measurements.md has the figures themselves."""

import subprocess
import sys

import numpy as np
import pytest

from edge.body import Joint
from edge.config import Config
from edge.detect.network import Network
from edge.simulate.scene import Setup
from tests.support import ROOT, courtside, recorded, shared
from tools import score_courts
from tools.evaluate import evaluate, sequences, teams_right
from tools.score_courts import score_on_ground
from tools.score_fusion import fused, record_gym, record_pitch
from tools.score_stills import figures, football_live_f1
from tools.scoring import score


def test_scoring_counts_a_miss_and_a_switch():
    truth = np.array([[frame, 1, 0, 0, 10, 10] for frame in range(1, 11)], float)
    tracks = truth[1:].copy()
    tracks[5:, 1] = 2
    scores = score([(truth, tracks)])
    assert (scores.mota, scores.recall, scores.switches) == pytest.approx((80, 90, 1))


def test_the_default_profile_on_broadcast():
    scores = evaluate(shared("data/broadcast"), Config())
    assert scores.mota >= 76
    assert scores.hota >= 68


def test_the_paper_profile_on_broadcast():
    assert evaluate(shared("data/broadcast"), Config(profile="paper")).f1 >= 75


@pytest.mark.parametrize(("camera", "hota"), [("cam13", 50), ("cam4", 56)])
def test_the_gym(camera, hota):
    """In 24 s, one swap moves HOTA by three points, so these floors leave room for one."""
    assert evaluate(shared(f"data/gym/{camera}"), Config(budget=5)).hota >= hota
    assert teams_right(shared(f"data/gym/{camera}"), Config(budget=5)) >= 93


@pytest.mark.parametrize(
    ("folder", "boxes", "every", "peers_switches"),
    [
        ("gym/cam13", "gt/gt.txt", 1, 43),
        ("gym/cam4", "gt/gt.txt", 1, 49),
        ("three-on-three", "det/det.txt", 1, 100),
        ("three-on-three", "det/det.txt", 5, 266),
    ],
)
def test_association_alone_has_half_the_peers_switches(folder, boxes, every, peers_switches):
    assert evaluate(shared(f"data/{folder}"), Config(), boxes, every).switches <= peers_switches / 2


def test_the_papers_own_network_gives_sound_skeletons(tmp_path):
    model = tmp_path / "thin.tflite"
    convert = [
        sys.executable,
        "-m",
        "tools.convert_openpose",
        shared("baselines/mobilenet_thin.pb"),
        model,
    ]
    subprocess.run(convert, check=True, cwd=ROOT, capture_output=True)
    assert (
        dict(figures(Network(model, 2), shared("data/stills")))[
            "coco: joints within a tenth of the box"
        ]
        > 75
    )

    sequence = shared("data/broadcast/new-york-1")
    done = courtside(
        "run",
        sequence,
        "--model",
        model,
        "--budget",
        5,
        "--keypoints",
        "--broker",
        "none",
        "--record",
        tmp_path / "r",
    )
    assert done.returncode == 0
    tracks = [
        track for message in recorded(tmp_path / "r", "tracks") for track in message["tracks"]
    ]
    joints = np.array(
        [[point or (np.nan, np.nan) for point in track["keypoints"]] for track in tracks]
    )
    assert len(tracks) > 100
    drops = np.diff(joints[:, [Joint.NECK, Joint.LEFT_HIP, Joint.LEFT_ANKLE], 1], axis=1)
    assert (drops[np.isfinite(drops)] > 0).mean() > 0.97


def test_courts_are_found_in_unseen_venues():
    errors = score_courts.still_errors_m(shared("data"))
    assert np.mean(errors <= 0.4) >= 0.8
    assert np.mean(errors > 1.5) <= 0.02


def test_main_camera_frames_have_metres():
    assert min(share for _, share in score_courts.shares_placed(shared("data"))) >= 0.9


def test_a_simulated_pan_is_placed_within_a_quarter_metre():
    assert np.nanmedian(score_courts.pan_errors_m(Setup(seed=5), 14, 25)) < 0.25


def test_three_gym_cameras_beat_the_best_one(tmp_path):
    gym = shared("data/gym")
    _, alone = score_courts.one_camera(gym / "cam13")
    together = score_on_ground(gym, fused([record_gym(c, tmp_path) for c in sequences(gym)]), 1)
    assert alone.f1 >= 85
    assert together.idf1 >= 80
    assert together.mota >= max(82, alone.mota)


@pytest.mark.parametrize(("spoiled", "idf1"), [(False, 92), (True, 85)])
def test_six_pitch_cameras_are_fused_with_no_false_alarm(tmp_path, caplog, spoiled, idf1):
    pitch = shared("data/pitch-6cam")
    messages = fused([record_pitch(camera, tmp_path, spoiled) for camera in sequences(pitch)])
    assert score_on_ground(pitch, messages, 1.5).idf1 >= idf1
    assert "disagrees" not in caplog.text


def test_small_footballers_are_found():
    assert football_live_f1(shared("data/stills")) >= 90


def test_pedestrians():
    """One swap moves HOTA by two points, so this floor leaves room for one."""
    assert evaluate(shared("data/pedestrians"), Config(court="none")).hota >= 61
