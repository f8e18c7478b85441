"""Fusion from messages to messages, on a clock that the test turns."""

import itertools
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import pytest

from edge.config import Config
from edge.fuse.grouping import fuse, group
from edge.fuse.site import Site
from edge.layouts import FIBA
from edge.publish.messages import Info, Sightings
from edge.publish.observations import to_messages
from edge.publish.outlet import Outlet
from edge.publish.recordings import Entry
from edge.values import Observations
from tests.support import observations

TEAMS = ["a", "b"] * 5
EPOCH = 1_798_890_000


def places(t):
    angle = np.arange(10) * 0.63 + 0.35 * t
    return np.column_stack([3 + 9 * np.cos(angle) + np.arange(10) % 3, 6 * np.sin(angle)])


@dataclass
class Box:
    fps: float = 25
    delay: object = lambda t: 0.02
    alive: object = lambda t: True
    clock: object = lambda t: 0
    sees: object = lambda xy: xy
    teams: tuple = tuple(TEAMS)
    kind: str = "unix"


def run(boxes, seconds=10):
    """Returns the tracks with the times at which they went out, and the events."""
    rng, letters, sent = np.random.default_rng(0), [], []
    for phase, (name, box) in enumerate(boxes.items()):
        info = Info(
            1,
            name,
            (9, 9),
            "fiba",
            (28, 15),
            {},
            box.kind,
            "json",
            view=FIBA.outline()[:4].tolist(),
        )
        letters.append((0, Entry(name, "info", info)))
        for frame, t in enumerate(np.arange(phase * 0.007, seconds, 1 / box.fps).tolist(), 1):
            seen = observations(rng.normal(box.sees(places(t)), 0.1), box.teams)
            message = Sightings(1, frame, frame, EPOCH + t + box.clock(t), to_messages(seen))
            letters += [(t + box.delay(t), Entry(name, "observations", message))] * box.alive(t)
    letters += [(t, None) for t in np.arange(0, seconds + 1, 0.01).tolist()]
    with ExitStack() as stack:
        outlet = Outlet(Config(broker="none"), stack, live=True)
        site = Site(Config(), outlet)
        for now, entry in sorted(letters, key=lambda letter: letter[0]):
            outlet.listener = lambda out, now=now: sent.append((now, out))
            if entry:
                site.hear(entry, now)
            site.release(now)
    events = [e.message for _, e in sent if e.kind == "events" and e.message.camera]
    return [(now, e.message) for now, e in sent if e.kind == "tracks"], events


def ids_of(tracks):
    return {track.id for _, message in tracks for track in message.tracks}


def longest_pause(tracks):
    return np.diff([now for now, _ in tracks]).max()


def test_equations_2_and_3():
    seen = observations([(0, 0), (1, 1)], ["a", "b"])
    seen.covariances[:] = [np.diag([0.01, 0.09]), np.diag([0.99, 0.09])]
    fused = fuse(seen, np.array([0, 0]))
    assert np.allclose(fused.positions_m, [[0.01, 0.5]])
    assert np.allclose(fused.covariances, np.diag([0.0099, 0.045]))
    assert np.allclose(fused.classes, (3 * seen.classes[0] + seen.classes[1]) / 4)


@pytest.mark.parametrize("seed", range(6))
def test_two_people_seen_by_one_camera_are_never_merged(seed):
    rng = np.random.default_rng(seed)
    views = [observations(rng.uniform(0, 2, (rng.integers(6), 2))) for _ in range(5)]
    groups = group(views)
    cameras = np.repeat(np.arange(5), list(map(len, views)))
    assert len(set(zip(groups, cameras, strict=True))) == len(groups)
    assert len(fuse(Observations.joined(views), groups)) < len(groups)


def test_tracks_go_out_once_a_frame_of_the_fastest_camera_with_its_time():
    tracks, events = run({"slow": Box(fps=7), "fast": Box(fps=30), "middling": Box(fps=12.5)})
    assert [m.t - EPOCH for _, m in tracks] == pytest.approx(np.arange(300) / 30 + 0.007, abs=1e-3)
    assert len(ids_of(tracks)) == 10 and not events
    last = tracks[-1][1]
    found = np.array([track.xy for track in last.tracks])
    assert np.linalg.norm(found[:, None] - places(last.t - EPOCH), axis=2).min(axis=0).max() < 0.4


@pytest.mark.parametrize("victim", ["a", "b"])
def test_a_camera_that_dies_and_one_that_turns_late_cause_no_pause_and_no_new_id(victim):
    boxes = {"a": Box(), "b": Box(), "c": Box(delay=lambda t: 0.32 if t > 2 else 0.02)}
    boxes[victim].alive = lambda t: not 4 < t < 7
    tracks, events = run(boxes)
    assert longest_pause(tracks) < 0.3 and len(ids_of(tracks)) == 10 and not events
    assert len(tracks) > 235 and all(a[1].t < b[1].t for a, b in itertools.pairwise(tracks))


def test_a_late_cameras_people_are_not_lost():
    tracks, _ = run(
        {"a": Box(sees=lambda xy: xy[:0], teams=()), "b": Box(delay=lambda t: 0.32 if t > 2 else 0)}
    )
    assert all(len(m.tracks) == 10 and not m.tracks[0].predicted for now, m in tracks if now > 4)
    assert len(ids_of(tracks)) == 10


def test_each_boxs_own_team_a_is_reconciled():
    tracks, _ = run({"a": Box(), "b": Box(teams=TEAMS[::-1]), "c": Box(teams=TEAMS[::-1])})
    last = tracks[-1][1]
    nearest = [np.linalg.norm(places(last.t - EPOCH) - t.xy, axis=1).argmin() for t in last.tracks]
    assert [track.team for track in last.tracks] == [TEAMS[i] for i in nearest]


@pytest.mark.parametrize("odd", ["a", "c"])
@pytest.mark.parametrize("by", [3600, -3600, 0.45, -0.45, 1.3])
def test_a_wrong_clock_is_reported(odd, by):
    boxes = {name: Box(clock=lambda t, name=name: by * (name == odd)) for name in "abc"}
    tracks, events = run(boxes, 22)
    assert [(e.type, e.camera) for e in events] == [("clock-disagrees", odd)]
    assert events[0].by == pytest.approx(by, abs=0.2)
    assert longest_pause(tracks) < 0.8 and len(tracks[-1][1].tracks) == 10
    assert abs(tracks[-1][1].t - EPOCH - 22) < 0.6


@pytest.mark.parametrize("by", [3600, -3600])
def test_the_whole_sites_clock_may_jump(by):
    tracks, events = run(
        {n: Box(clock=lambda t, i=i: by * (t > 4 + i / 3)) for i, n in enumerate("abc")}
    )
    assert len(ids_of(tracks)) == 10 and longest_pause(tracks) < 0.4 and not events
    assert tracks[-1][1].t == pytest.approx(EPOCH + by + 10, abs=0.3)


@pytest.mark.parametrize(
    "wrong", [lambda xy: np.add(xy, (1.6, 0)), lambda xy: xy * (-1, 1)], ids=["shifted", "mirrored"]
)
def test_a_wrong_calibration_is_reported_and_adds_nobody(wrong):
    tracks, events = run({"a": Box(), "b": Box(sees=wrong), "c": Box()}, 30)
    assert [(e.type, e.camera) for e in events] == [("calibration-disagrees", "b")]
    assert len(tracks[-1][1].tracks) == 10


@pytest.mark.parametrize(
    "odd",
    [
        Box(fps=30, delay=lambda t: 1.5),
        Box(kind="file", clock=lambda t: -EPOCH, alive=lambda t: 3 < t < 5),
    ],
    ids=["fastest but late", "reading a file"],
)
def test_one_odd_camera_holds_nobody_up(odd):
    tracks, _ = run({"a": Box(), "b": Box(fps=10), "odd": odd})
    tracks = tracks[:240]  # while the others are still running
    assert longest_pause(tracks) < 0.3 and len(ids_of(tracks)) == 10
    assert max(now - (m.t - EPOCH) for now, m in tracks) < 0.7
