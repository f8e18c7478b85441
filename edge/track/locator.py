"""Each published track's place on the court."""

import logging
import math
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats, Ints
from edge.projection import USUAL_STATURE_M
from edge.track import kinematics
from edge.track.footing import Footing, footing
from edge.values import Frame, TrackSet

log = logging.getLogger(__name__)

AGILITY = 4.0
"""Lower smooths more; higher follows a cut sooner."""
TAKE_OFF_S, TAKE_OFF_M, SWERVE_M_S = 0.15, 0.26, 1.5
"""Feet that rise this far in this time, beyond any change of pace, have left the floor."""
GROUNDED_M, HIGHEST_JUMP_M = 0.12, 1.3
SLIP_S = 0.25
"""Feet higher than any jump are a slip of the box, unless they stay there this long."""
IN_AIR_VARIANCE, MOMENTUM_S = 100.0, 0.4
LONGEST_JUMP_S = 0.9
LIKELY_STATURE_M = (1.05, 2.6)
"""A court on which people come out shorter or taller than this is not the court."""
STATURE_MEMORY_S, LEAST_WITNESSES, COMPLAIN_S = 1.0, 3, 5.0
MOST_OUTSIDE_M, MOST_DOUBT_M = 8.0, 4.0


class _Moment(NamedTuple):
    time_s: float
    rows: dict[int, int]  # by id
    means: Floats
    covariances: Floats
    airborne_s: Floats

    def rows_of(self, ids: list[int]) -> Ints:
        return np.array([self.rows.get(track_id, -1) for track_id in ids])


class Locator:
    def __init__(self) -> None:
        self._history: deque[_Moment] = deque()
        self._seen: set[int] = set()
        self._stature_m: float | None = None
        self._time_s = self._likely_s = 0.0

    def place(self, frame: Frame, tracks: TrackSet) -> TrackSet:
        elapsed_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        projection = tracks.court.projection
        if projection is None or tracks.cut:
            self._stature_m = None
        if projection is None or not len(tracks.ids):
            self._history.clear()
            self._likely_s = max(self._likely_s, frame.time_s)
            return tracks
        feet = footing(tracks.boxes_px, projection, self._stature_m or USUAL_STATURE_M)
        # A box that lasts a single frame may be anything, and is no witness.
        ids = tracks.ids[~tracks.predicted].tolist()
        steady = [not self._seen or track_id in self._seen for track_id in ids]
        self._seen = set(ids)
        if not self._people_fit(feet.statures_m[~tracks.predicted][steady], elapsed_s):
            self._history.clear()
            return replace(tracks, court=replace(tracks.court, projection=None))
        states = self._filter(tracks, feet, elapsed_s)
        states[projection.outside_m(states[:, :2]) > MOST_OUTSIDE_M] = np.nan
        return replace(tracks, states_m=states)

    def _people_fit(self, statures_m: Floats, elapsed_s: float) -> bool:
        known = np.sort(statures_m[statures_m > 0])
        if len(known) >= LEAST_WITNESSES:
            median = float(known[len(known) // 2])
            kept = math.exp(-elapsed_s / STATURE_MEMORY_S)
            self._stature_m = kept * (self._stature_m or median) + (1 - kept) * median
        if not self._stature_m or LIKELY_STATURE_M[0] < self._stature_m < LIKELY_STATURE_M[1]:
            self._likely_s = max(self._likely_s, self._time_s)
            return True
        if self._time_s - self._likely_s > COMPLAIN_S:
            self._likely_s = math.inf
            log.warning(
                "On the court as it is calibrated, people are %.1f m tall, so xy is left out. "
                "Check --court, or calibrate again in metres.",
                self._stature_m,
            )
        return False

    def _filter(self, tracks: TrackSet, feet: Footing, elapsed_s: float) -> Floats:
        """Returns each track's state, and keeps it."""
        ids, history = tracks.ids.tolist(), self._history
        if not history:
            means, covariances = kinematics.start(feet.positions_m, feet.covariances)
            airborne_s = np.zeros(len(ids))
        else:
            while len(history) > 1 and self._time_s - history[1].time_s >= TAKE_OFF_S:
                history.popleft()
            last, rows = history[-1], history[-1].rows_of(ids)
            means, covariances = kinematics.predict(
                last.means[rows], last.covariances[rows], elapsed_s, AGILITY
            )
            airborne_s, noise = self._hold_jumpers(
                ids, feet, means, last.airborne_s[rows], elapsed_s
            )
            means, covariances = kinematics.correct(means, covariances, feet.positions_m, noise)
            if (new := rows < 0).any():
                fresh = kinematics.start(feet.positions_m[new], feet.covariances[new])
                (means[new], covariances[new]), airborne_s[new] = fresh, 0
        by_id = {track_id: row for row, track_id in enumerate(ids)}
        history.append(_Moment(self._time_s, by_id, means, covariances, airborne_s))
        vague = covariances[:, 0, 0] + covariances[:, 1, 1] > MOST_DOUBT_M**2
        return np.where(vague[:, None], np.nan, means)

    def _hold_jumpers(
        self, ids: list[int], feet: Footing, means: Floats, before_s: Floats, elapsed_s: float
    ) -> tuple[Floats, Floats]:
        """To one camera a jump looks like a dash away, but more sudden than anyone can run.

        Returns how long each has been in the air, and the noise to give their feet.
        """
        earlier, rows = self._history[0], self._history[0].rows_of(ids)
        age_s, run_up = self._time_s - earlier.time_s, earlier.means[rows]
        run_up[:, :2] += age_s * run_up[:, 2:]
        run_up = np.where(before_s[:, None] > 0, means, run_up)  # in the air, it is the held place
        reach_m = np.hypot(*feet.up_m.T)
        away = feet.up_m / reach_m[:, None]
        lift_m = ((feet.positions_m - run_up[:, :2]) * away).sum(axis=1) / reach_m
        least_m = np.where(before_s > 0, GROUNDED_M, TAKE_OFF_M + SWERVE_M_S * age_s / reach_m)
        airborne_s = (before_s + elapsed_s) * ((lift_m > least_m) & (rows >= 0))
        longest_s = np.where(lift_m < HIGHEST_JUMP_M, LONGEST_JUMP_S, SLIP_S)
        in_air = (airborne_s > 0) & (airborne_s < longest_s)
        if not in_air.any():
            return airborne_s, feet.covariances
        along = (away[:, :, None] * away[:, None]) * in_air[:, None, None]
        run_up[:, 2:] *= math.exp(-elapsed_s / MOMENTUM_S)
        means += ((run_up - means).reshape(-1, 2, 2) @ along).reshape(-1, 4)
        return airborne_s, feet.covariances + along * IN_AIR_VARIANCE
