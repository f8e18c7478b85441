"""Public ids for the best hypothesis's tracks. An id can outlive its tree, and move to another."""

from dataclasses import dataclass, field

import numpy as np

from edge.arrays import Floats, Ints
from edge.geometry import distances
from edge.matching import best_pairs
from edge.track.branches import SHOWN_EVIDENCE, Branches, class_odds, id_odds
from edge.track.footing import SPRINT_M_S
from edge.track.hypotheses import Hypotheses, patience
from edge.values import CLASSES, Observations, Team

HYPOTHESES = 10
COAST_S = 0.45
"""A track that is not seen is published, as predicted, for this long."""
RETURN_ODDS, WANDER_M, WANDER_M_S = 7.0, 1.0, 1.5
"""For a missing person against a stranger, and how far they are likely to have strayed."""
MOMENTUM_S = 0.7
MOST_MISSING = 64
SURE_CLASS = 0.34
REVISED_M = 0.75
"""A change of mind is reported when it moves someone further than this."""


@dataclass(frozen=True)
class FloorTracks:
    ids: Ints
    states_m: Floats
    teams: list[Team | None]
    scores: Floats
    observed: Ints  # each one's row in this frame's observations, or -1 if predicted
    ended: list[int] = field(default_factory=list)
    revised: list[tuple[int, float]] = field(default_factory=list)  # an id, and wrong since when


class FloorTracker:
    def __init__(
        self, forget_after_s: float, cameras: int = 1, hypotheses: int = HYPOTHESES
    ) -> None:
        self._forget_after_s = forget_after_s
        self._hypotheses = Hypotheses(hypotheses, Observations.none(cameras))
        self._known = Branches.born(Observations.none(cameras), 0)
        """Everyone with an id, as they were when last seen."""
        self._ids = np.zeros(0, int)
        self._next_id = 1
        self._shown: dict[int, tuple[list[int], Floats]] = {}  # by id: its lineage and state
        self._times_s: list[float] = []

    def update(self, seen: Observations, time_s: float, interval_s: float) -> FloorTracks:
        """`interval_s` is between the slowest camera's frames."""
        best = self._hypotheses.update(seen, time_s, interval_s)
        self._times_s = [time_s, *self._times_s[: best.lineage.shape[1]]]
        fresh = time_s - best.seen_s <= max(COAST_S, patience(interval_s))
        best = best[fresh & best.confirmed & (best.evidence >= SHOWN_EVIDENCE)]
        ended = self._forget(time_s)
        best, ids = self._named(best, time_s)
        best, ids = best[order := ids.argsort()], ids[order]
        teams = [
            CLASSES[likeliest] if chance > SURE_CLASS else None
            for likeliest, chance in zip(
                best.classes.argmax(axis=1).tolist(), best.classes.max(axis=1).tolist(), strict=True
            )
        ]
        revised = self._revisions(best, ids)
        return FloorTracks(ids, best.means, teams, best.score, best.observed, ended, revised)

    def end_all(self) -> list[int]:
        self._hypotheses.clear()
        ended, self._known, self._ids = self._ids.tolist(), self._known[:0], self._ids[:0]
        return list(ended)

    def forget_camera(self, column: int) -> None:
        """Its ids start again, and mean other people."""
        self._known.camera_ids[:, column] = self._hypotheses.branches.camera_ids[:, column] = 0

    def _forget(self, time_s: float) -> list[int]:
        gone = time_s - self._known.seen_s > max(self._forget_after_s, COAST_S)
        if len(gone) > MOST_MISSING:
            (missing,) = (time_s - self._known.seen_s > COAST_S).nonzero()
            gone[missing[np.argsort(-self._known.seen_s[missing])[MOST_MISSING:]]] = True
        ended = self._ids[gone].tolist()
        if ended:
            self._known, self._ids = self._known[~gone], self._ids[~gone]
        return list(ended)

    def _named(self, best: Branches, time_s: float) -> tuple[Branches, Ints]:
        row_of = {tree: row for row, tree in enumerate(self._known.tree.tolist())}
        rows = np.array([row_of.get(tree, -1) for tree in best.tree.tolist()], int)
        if (rows < 0).any():
            best, rows = best[kept := (rows >= 0) | (best.observed >= 0)], rows[kept]
            (arrived,) = (rows < 0).nonzero()
            # Whoever is only being predicted may be the one who has turned up elsewhere.
            missing = np.setdiff1d(
                np.arange(len(self._known)), rows[best.seen_s > time_s - COAST_S / 2]
            )
            returned, which = best_pairs(_return_odds(self._known[missing], best[arrived], time_s))
            kept = ~np.isin(rows, missing[returned])
            rows[arrived[which]] = missing[returned]
            best, rows = best[kept], rows[kept]
            (strangers,) = (rows < 0).nonzero()
            rows[strangers] = len(self._known) + np.arange(len(strangers))
            self._known = Branches.joined([self._known, best[strangers]])
            self._ids = np.append(self._ids, self._next_id + np.arange(len(strangers)))
            self._next_id += len(strangers)
        seen = best.observed >= 0
        self._known[rows[seen]] = best[seen]
        return best, self._ids[rows]

    def _revisions(self, best: Branches, ids: Ints) -> list[tuple[int, float]]:
        """Ids whose branch does not descend from the one published in the last frame."""
        revised, shown = [], {}
        for track_id, lineage, state in zip(
            ids.tolist(), best.lineage.tolist(), best.means, strict=True
        ):
            shown[track_id] = lineage, state
            earlier, was = self._shown.get(track_id, (lineage[1:], state))
            if lineage[1] != earlier[0]:
                expected_m = was[:2] + was[2:] * (self._times_s[0] - self._times_s[1])
                if np.hypot(*(state[:2] - expected_m)) > REVISED_M:
                    parted = sum(a != b for a, b in zip(lineage[1:], earlier, strict=False))
                    revised.append((track_id, self._times_s[min(parted, len(self._times_s) - 1)]))
        self._shown = shown
        return revised


def _return_odds(missing: Branches, arrived: Branches, time_s: float) -> Floats:
    away_s = (time_s - missing.seen_s)[:, None]
    expected_m = missing.means[:, :2] + missing.means[:, 2:] * np.minimum(away_s, MOMENTUM_S)
    apart_m, spread_m = distances(expected_m, arrived.means), WANDER_M + WANDER_M_S * away_s**0.8
    odds = RETURN_ODDS - 0.5 * (apart_m / spread_m) ** 2 - 1.5 * np.log(spread_m)
    odds += class_odds(missing.classes, arrived.classes) + id_odds(
        missing.camera_ids, arrived.camera_ids
    )
    return np.where(apart_m < 3 * WANDER_M + SPRINT_M_S * away_s, odds, 0)
