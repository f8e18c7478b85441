"""One tick's observations from every camera, in; one set of tracks, out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.config import MOST_CAMERAS
from edge.fuse.grouping import fuse, group
from edge.fuse.timing import Tick
from edge.fuse.witness import SWAPPED, Witness
from edge.track.floor import HYPOTHESES, FloorTracker, FloorTracks
from edge.track.kinematics import USUAL_SPEED_M_S
from edge.values import Observations, Team

CALIBRATION_M = 0.35
"""How far two calibrations disagree, which no camera's own covariance includes."""
CHECK_EVERY_S = 0.19
REPEATS = 2
"""A camera is reported after this many checks in a row with the same fault."""


class Fault(NamedTuple):
    camera: str
    what: str  # clock or calibration
    by: float  # seconds or metres; NaN when it is too far out to measure


class Fusion:
    def __init__(self, forget_after_s: float, hypotheses: int = HYPOTHESES) -> None:
        self.colours: Mapping[Team, str] = {}
        self.faults: list[Fault] = []  # for the caller to take
        self._tracker = FloorTracker(forget_after_s, MOST_CAMERAS, hypotheses)
        self._witnesses: dict[str, Witness] = {}
        self._verdicts: dict[str, list[str]] = {}
        self._strays: set[str] = set()
        self._time_s = self._checked_s = -np.inf

    def join(self, name: str) -> bool:
        """Afresh, as after a restart. False when there is no room."""
        self.leave(name)
        taken = {witness.column for witness in self._witnesses.values()}
        if len(taken) < MOST_CAMERAS:
            self._witnesses[name] = Witness(min(set(range(MOST_CAMERAS)) - taken), self._time_s)
            by_service = sorted(
                self._witnesses.items(), key=lambda item: (item[1].joined_s, item[0])
            )
            self._witnesses = dict(by_service)
        return name in self._witnesses

    def leave(self, name: str) -> None:
        if witness := self._witnesses.pop(name, None):
            self._tracker.forget_camera(witness.column)
        self._verdicts.pop(name, None)
        self._strays.discard(name)

    def describe(
        self, name: str, colours: Mapping[Team, str], view_m: Sequence[tuple[float, float]]
    ) -> None:
        witness, colours = self._witnesses[name], colours if {"a", "b"} <= colours.keys() else {}
        witness.view_m = np.array(view_m, np.float32)
        witness.hear_colours(colours, self.colours)
        if shirts := [w.site_shirts() for w in self._witnesses.values() if w.colours]:
            a, b = (f"#{rgb.tobytes().hex()}" for rgb in np.median(shirts, axis=0).astype(np.uint8))
            self.colours = {"a": a, "b": b}

    def step(self, tick: Tick[Observations]) -> FloorTracks:
        self._time_s = tick.time_s
        # The longest-serving camera comes first, and so its teams are the site's. Strays come last.
        names = sorted(
            (n for n in self._witnesses if n in tick.views), key=self._strays.__contains__
        )
        views = [self._prepared(name, *tick.views[name], tick.time_s) for name in names]
        seen = Observations.joined([Observations.none(MOST_CAMERAS), *views])
        source = np.repeat(np.arange(len(names)), [len(view) for view in views]).astype(int)
        groups = group(views) if views else source
        trusted = source < sum(name not in self._strays for name in names)
        found = self._tracker.update(
            fuse(seen[trusted], groups[trusted]), tick.time_s, tick.slowest_interval_s
        )
        if len(names) > 1 and tick.time_s - self._checked_s >= CHECK_EVERY_S:
            self._checked_s = tick.time_s
            self._cross_check(names, seen, source, groups, found)
        return found

    def _prepared(self, name: str, own_s: float, seen: Observations, time_s: float) -> Observations:
        witness = self._witnesses[name]
        camera_ids = np.zeros((len(seen), MOST_CAMERAS), int)
        camera_ids[:, witness.column] = seen.camera_ids[:, 0]
        variance = CALIBRATION_M**2 + (USUAL_SPEED_M_S * (own_s - time_s)) ** 2
        return replace(
            witness.in_site_teams(seen),
            covariances=seen.covariances + variance * np.eye(2),
            camera_ids=camera_ids,
        )

    def _cross_check(
        self, names: list[str], seen: Observations, source: Ints, groups: Ints, found: FloorTracks
    ) -> None:
        covered = np.array(
            [
                self._witnesses[name].covers(seen.positions_m) & (name not in self._strays)
                for name in names
            ]
        )
        partners = (groups[:, None] == groups) & (source[:, None] != source)
        offsets_m = seen.positions_m - _mean_place(partners, seen.positions_m)
        seniors = partners & (source[:, None] > source)
        velocities = np.zeros((groups.max(initial=0) + 2, 2))
        velocities[found.observed] = found.states_m[:, 2:]
        for index, name in enumerate(names):
            witness, own = self._witnesses[name], source == index
            witness.compare_teams(
                seen.classes[own],
                np.sign(seniors[own] @ (seen.classes - seen.classes[:, SWAPPED])) / 2,
            )
            expected = np.delete(covered, index, axis=0)[:, own].sum(axis=0) > 0
            verdict = witness.compare_places(expected, offsets_m[own], velocities[groups[own]])
            if verdict:
                self._judge(name, *verdict)

    def _judge(self, name: str, what: str, by: float) -> None:
        verdicts = self._verdicts[name] = [*self._verdicts.get(name, [])[-REPEATS:], what]
        if not what:
            self._strays.discard(name)
        elif verdicts[-REPEATS:] == [what] * REPEATS and verdicts.count(what) == REPEATS:
            self.faults.append(Fault(name, what, by))
            # It would add a double of everyone, so it is left out if two others still agree.
            if np.isnan(by) and sum(v[-1] == "" for v in self._verdicts.values()) >= 2:
                self._strays.add(name)


def _mean_place(partners: Bools, positions_m: Floats) -> Floats:
    counts = partners.sum(axis=1, keepdims=True)
    return partners @ positions_m / np.where(counts, counts, np.nan)
