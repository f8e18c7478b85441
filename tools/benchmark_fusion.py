"""The CPU that `fuse` takes as cameras are added, and our tracker beside Stone Soup's."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import msgspec
import numpy as np
import psutil

from edge.arrays import Floats
from edge.publish.address import Address
from edge.publish.link import Link
from edge.publish.messages import VERSION, Sightings
from edge.publish.observations import to_messages
from edge.simulate.football import Match
from edge.track.branches import AGILITY
from edge.track.floor import FloorTracker
from edge.track.observer import CLASS_VECTORS
from edge.values import Observations
from tools.evaluate import sequences
from tools.mosquitto import mosquitto
from tools.score_fusion import fused, record_pitch
from tools.scoring import score

FPS, NOISE_M, SEEN = 25, 0.3, 0.9
SETTLE_FRAMES = 25
"""Not scored, since only our tracker has to find its own starts."""
Scans = list[Observations]


def simulated_views(cameras: int, frames: int, seed: int = 0) -> Iterator[list[Observations]]:
    """Every camera sees nine in ten of the 25 people, which is the worst case for grouping."""
    match, rng = Match(seed), np.random.default_rng(seed)
    count = len(match.roles)
    classes = np.array([CLASS_VECTORS[role] for role in match.roles])
    noise, ones = np.tile(NOISE_M**2 * np.eye(2), (count, 1, 1)), np.ones(count)
    for frame in range(frames):
        match.advance_to(frame / FPS)
        everyone = Observations(
            match.position_m, noise, classes, ones, ones, np.arange(count)[:, None] + 1
        )
        yield [
            replace(everyone, positions_m=rng.normal(match.position_m, NOISE_M))[
                rng.random(count) < SEEN
            ]
            for _ in range(cameras)
        ]


def share_of_a_core(cameras: int, seconds: float) -> float:
    """Of the real `fuse` process, from Mosquitto to Mosquitto."""
    frames = [
        list(map(to_messages, views)) for views in simulated_views(cameras, round(seconds * FPS))
    ]
    with mosquitto() as broker, ExitStack() as stack:
        command = [sys.executable, "-m", "edge", "fuse", "--broker", broker.url]
        fuse = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        stack.callback(fuse.terminate)
        links = [
            Link(Address.parse(broker.url), f"cam{i}", live=False, may_embed=False)
            for i in range(cameras)
        ]
        time.sleep(2)
        process, started_s = psutil.Process(fuse.pid), time.monotonic()
        before_s = sum(process.cpu_times()[:2])
        for index, views in enumerate(frames):
            time.sleep(max(started_s + index / FPS - time.monotonic(), 0))
            t = time.time()
            for link, view in zip(links, views, strict=True):
                link.send(
                    "observations",
                    msgspec.json.encode(Sightings(VERSION, index + 1, index + 1, t, view)),
                )
        share = (sum(process.cpu_times()[:2]) - before_s) / (time.monotonic() - started_s)
        for link in links:
            link.close(finished=True)
    return float(share)


def fused_scans(pitch: Path, work: Path) -> Scans:
    """What the tracker is given. These have no classes and no cameras' ids to favour ours."""
    recordings = [record_pitch(camera, work, True, "fixed") for camera in sequences(pitch)]
    with patch.object(
        FloorTracker, "update", autospec=True, side_effect=FloorTracker.update
    ) as update:
        fused(recordings)
    return [call.args[1] for call in update.call_args_list]


def ours(scans: Scans, _: Floats) -> Iterator[tuple[int, int, float, float]]:
    tracker = FloorTracker(60, scans[0].camera_ids.shape[1])
    for frame, seen in enumerate(scans, 1):
        found = tracker.update(seen, frame / FPS, 1 / FPS)
        yield from (
            (frame, i, x, y) for i, (x, y, *_) in zip(found.ids, found.states_m, strict=True)
        )


def stone_soup(scans: Scans, starts_m: Floats) -> Iterator[tuple[int, int, float, float]]:
    """Its multi-frame assignment tracker. It starts no tracks, so it is given the true ones."""
    from stonesoup.dataassociator.mfa import MFADataAssociator
    from stonesoup.hypothesiser.mfa import MFAHypothesiser
    from stonesoup.hypothesiser.probability import PDAHypothesiser
    from stonesoup.models.measurement.linear import LinearGaussian
    from stonesoup.models.transition import linear
    from stonesoup.predictor.kalman import KalmanPredictor
    from stonesoup.types.detection import Detection
    from stonesoup.types.mixture import GaussianMixture
    from stonesoup.types.numeric import Probability
    from stonesoup.types.state import TaggedWeightedGaussianState
    from stonesoup.types.track import Track
    from stonesoup.types.update import GaussianMixtureUpdate
    from stonesoup.updater.kalman import KalmanUpdater

    model = linear.CombinedLinearGaussianTransitionModel([linear.ConstantVelocity(AGILITY)] * 2)
    updater, start = KalmanUpdater(None), datetime(2000, 1, 1)
    gated = PDAHypothesiser(
        KalmanPredictor(model), updater, 0.002, prob_detect=0.9, prob_gate=0.9999
    )
    associator = MFADataAssociator(MFAHypothesiser(gated), slide_window=3)
    firsts = (
        TaggedWeightedGaussianState(
            [x, 0, y, 0], np.diag([0.3, 9] * 2), start, weight=Probability(1), tag=[]
        )
        for x, y in starts_m
    )
    tracks = [Track([GaussianMixture([first])]) for first in firsts]
    for frame, seen in enumerate(scans, 1):
        now = start + timedelta(seconds=frame / FPS)
        detections = {
            Detection(place, now, measurement_model=LinearGaussian(4, (0, 2), noise))
            for place, noise in zip(seen.positions_m, seen.covariances, strict=True)
        }
        for track, hypotheses in associator.associate(set(tracks), detections, now).items():
            parts = [updater.update(h) if h else h.prediction for h in hypotheses]
            track.append(GaussianMixtureUpdate(components=parts, hypothesis=hypotheses))
        for number, track in enumerate(tracks, 1):
            x, _, y, _ = max(
                track.state.components, key=lambda part: part.weight
            ).state_vector.ravel()
            yield frame, number, x, y


def compare(pitch: Path, work: Path, frames: int) -> None:
    scans = fused_scans(pitch, work)[:frames]
    truth = np.loadtxt(pitch / "ground_positions.csv", delimiter=",", skiprows=1, usecols=range(4))
    truth = truth[truth[:, 0] <= frames]
    starts_m = truth[np.unique(truth[:, 1], return_index=True)[1], 2:]
    truth = truth[truth[:, 0] > SETTLE_FRAMES]
    trackers: dict[str, Callable[[Scans, Floats], Iterator[tuple[int, int, float, float]]]]
    trackers = {"Courtside": ours, "Stone Soup": stone_soup}
    for name, tracker in trackers.items():
        next(tracker(scans, starts_m))  # imports are not timed
        started_s = time.process_time()
        rows = np.array(list(tracker(scans, starts_m)), float)
        ms = 1000 * (time.process_time() - started_s) / len(scans)
        rows = rows[rows[:, 0] > SETTLE_FRAMES]
        print(
            f"{name}: {ms:.2f} ms a frame, IDF1 {score([(truth, rows)], within_m=1.5).idf1:.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("build/fusion/benchmark"))
    parser.add_argument("--frames", type=int, default=1250, help="for the comparison")
    arguments = parser.parse_args()
    for cameras in (8, 16):
        print(f"{cameras} cameras: {share_of_a_core(cameras, 8):.1%} of a core", flush=True)
    compare(arguments.data / "pitch-6cam", arguments.work, arguments.frames)


if __name__ == "__main__":
    main()
