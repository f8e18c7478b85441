"""Floors on real footage. docs/measurements.md has the figures themselves."""

import subprocess
import sys

import numpy as np
import pytest

from edge.body import Joint
from edge.config import Config
from edge.detect.network import Network
from tests.support import ROOT, courtside, recorded, shared
from tools.evaluate import evaluate, teams_right
from tools.score_stills import figures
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
