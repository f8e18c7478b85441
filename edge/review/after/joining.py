"""Which tracks are one player, with hindsight: one ends, and only one other can be its sequel."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.review.after.samples import Sampled
from edge.track.footing import SPRINT_M_S

STINT_GAP_S = 1.0
LONGEST_GAP_S = 10.0
"""Much longer, and the one who comes on may be the other's substitute."""
OVERLAP_S = 0.5
"""A track is predicted for a moment after its sequel has begun."""
WANDER_M, WANDER_M_S, MOST_DEVIATIONS = 0.8, 1.3, 2.5
MOMENTUM_S = 0.6
CLEAR_LEAD = 1.5
"""In log odds, over the next best sequel and the next best predecessor."""
SAME_TRACK_ODDS = 4.0
MOST_CANDIDATES = 200


class Stint(NamedTuple):
    track: int
    first: Floats  # time, x, y, and the speeds
    last: Floats


def _edge(rows: Floats) -> Floats:
    """The state at the first of these rows."""
    change = rows[min(3, len(rows) - 1)] - rows[0]
    return np.append(rows[0], change[1:] / (change[0] or 1))


def _stints(tracks: Sequence[Sampled]) -> Iterator[Stint]:
    for number, track in enumerate(tracks):
        for rows in np.split(
            track.rows, np.flatnonzero(np.diff(track.rows[:, 0]) > STINT_GAP_S) + 1
        ):
            yield Stint(number, _edge(rows), _edge(rows[::-1]))


def _links(stints: list[Stint], tracks: Sequence[Sampled]) -> Iterator[tuple[float, int, int]]:
    """Log odds, an earlier stint and a later one. `stints` are in order of their start."""
    firsts, owners = np.array([s.first for s in stints]), np.array([s.track for s in stints])
    starts_s = firsts[:, 0].copy()
    teams = np.array([tracks[owner].team or "" for owner in owners.tolist()])
    for earlier, (owner, _, last) in enumerate(stints):
        low, high = np.searchsorted(starts_s, last[0] + np.array([-OVERLAP_S, LONGEST_GAP_S]))
        later = np.arange(max(low, earlier + 1), min(high, low + MOST_CANDIDATES))
        gap_s = np.maximum(firsts[later, :1] - last[0], 0)
        carried_m = (last[3:] + firsts[later, 3:]) / 2 * np.minimum(gap_s, 2 * MOMENTUM_S)
        moved_m = firsts[later, 1:3] - last[1:3]
        spread_m = WANDER_M + WANDER_M_S * gap_s[:, 0] ** 0.8
        misses = np.hypot(*(moved_m - carried_m).T) / spread_m
        possible = (misses < MOST_DEVIATIONS) & (
            np.hypot(*moved_m.T) < 2 + SPRINT_M_S * gap_s[:, 0]
        )
        possible &= (teams[later] == teams[earlier]) | (teams[later] == "") | (not teams[earlier])
        odds = SAME_TRACK_ODDS * (owners[later] == owner) - misses**2 / 2 - 2 * np.log(spread_m)
        yield from (
            (o, earlier, i)
            for o, i in zip(odds[possible].tolist(), later[possible].tolist(), strict=True)
        )


def _clear(links: list[tuple[float, int, int]]) -> Iterator[tuple[int, int]]:
    """The likeliest first. Each one made takes its rivals away, which can make the next clear."""
    links.sort(reverse=True)
    by_end, by_start = (defaultdict[int, list[tuple[float, int, int]]](list) for _ in range(2))
    for link in links:
        by_end[link[1]].append(link)
        by_start[link[2]].append(link)
    ended, started = set[int](), set[int]()
    for link in links:
        odds, earlier, later = link
        if earlier in ended or later in started:
            continue
        rivals = (r for r in by_end[earlier] + by_start[later] if r is not link)
        if all(o < odds - CLEAR_LEAD or a in ended or b in started for o, a, b in rivals):
            ended.add(earlier)
            started.add(later)
            yield earlier, later


class Groups:
    """Tracks that are one player. Two who were in view at once are never put together."""

    def __init__(self, tracks: Sequence[Sampled]) -> None:
        self._tracks = tracks
        self._stints = sorted(_stints(tracks), key=lambda stint: stint.first[0])
        self._leader = list(range(len(tracks)))
        self._spans: list[list[tuple[float, float]]] = [[] for _ in tracks]
        self._teams = [track.team for track in tracks]
        self.names: dict[int, str] = {}  # by leader
        for stint in self._stints:
            self._spans[stint.track].append((stint.first[0], stint.last[0]))

    def leader(self, track: int) -> int:
        while self._leader[track] != track:
            track = self._leader[track]
        return track

    def merge(self, one: int, other: int, overlap_s: float = OVERLAP_S) -> bool:
        small, large = sorted(map(self.leader, (one, other)), key=lambda g: len(self._spans[g]))
        if small == large:
            return True
        spans = self._spans[large]
        for start_s, end_s in self._spans[small]:
            near = spans[max(bisect_left(spans, (start_s,)) - 1, 0) : bisect_left(spans, (end_s,))]
            if any(
                min(end_s, until_s) - max(start_s, from_s) > overlap_s for from_s, until_s in near
            ):
                return False
        for span in self._spans[small]:
            insort(spans, span)
        self._leader[small], self._spans[small] = large, []
        self._teams[large] = self._teams[large] or self._teams[small]
        if small in self.names:
            self.names[large] = self.names.pop(small)
        return True

    def join_by_hindsight(self) -> None:
        if not self._stints:
            return
        for earlier, later in _clear(list(_links(self._stints, self._tracks))):
            a, b = (self.leader(self._stints[i].track) for i in (earlier, later))
            teams = {self._teams[a], self._teams[b]} - {None}
            if len(teams) < 2 and not (a in self.names and b in self.names):
                self.merge(a, b)
