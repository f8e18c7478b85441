"""Who deserves an id, and whether it is a missing person's or a new one."""

from collections.abc import Callable

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.geometry import distances
from edge.matching import best_pairs
from edge.track.footing import too_fast
from edge.track.pace import Pace
from edge.track.roster import FIRST_LOOK_S, Roster

SURE_SCORE = 0.48
"""Published at first sight. Anyone weaker must keep `CONFIRM_SCORE` for `CONFIRM_S`."""
CONFIRM_SCORE, CONFIRM_S = 0.42, 0.15
PUBLISH_SCORE = 0.29
"""Keeps someone who already has an id published."""
STILL_S, ROAMED = 2.8, 0.52
"""Whatever has not moved `ROAMED` heights in this time is still."""
LINESMAN_ROAMS = 2.0
"""In heights. Whoever has never been on court is a bystander, unless they run this far."""
SURPLUS_SCORE = 0.61
"""Needed by the weakest when more are in view than a game has, as in a warm-up."""
RETURN_ODDS = 4.0
"""For a missing person against a stranger, where people come and go."""
GAME_ODDS, FULL_GAME_ODDS = 5.5, 3.1
"""Added in a game, where the same few stay; and again as the known reach the game's number."""
STRANGER_ODDS = -4.7
"""A look less alike than this is a substitute, however well the place fits."""
TOP_SPEED = 5.0
"""Heights a second, which nobody outruns to come back somewhere else."""
MOMENT_S = 1.0
"""Nobody is substituted in so short a time, whatever they look like."""
EMPTY_S = 3.0
"""After this long with nobody in view, only a look can bring an id back."""

LookOdds = Callable[[Floats, Floats, Floats], Floats]


class Identities:
    def __init__(self, people_in_game: int | None, pace: Pace) -> None:
        self._people_in_game, self._pace = people_in_game, pace
        self._next_id = 1
        self._occupied_s, self._emptied_s = 0.0, -np.inf

    def update(self, roster: Roster, time_s: float, look_odds: LookOdds) -> None:
        shown = self._good_enough(roster, time_s)
        unconfirmed = roster.id == 0
        roster.shown_s[shown | unconfirmed] = time_s
        if time_s - self._occupied_s > EMPTY_S:
            self._emptied_s = time_s
        if shown.any():
            self._occupied_s = time_s
        (arrived,) = (shown & unconfirmed).nonzero()
        if not len(arrived):
            return
        (missing,) = (~shown & ~unconfirmed).nonzero()
        rows, columns = best_pairs(self._return_odds(roster, missing, arrived, time_s, look_odds))
        roster.inherit(arrived[columns], missing[rows])
        strangers = np.delete(arrived, columns)
        roster.id[strangers] = self._next_id + np.arange(len(strangers))
        self._next_id += len(strangers)

    def _good_enough(self, roster: Roster, time_s: float) -> Bools:
        age_s = time_s - roster.born_s
        stillness = np.minimum(age_s / STILL_S, 1) * np.maximum(1 - roster.roamed / ROAMED, 0)
        merit = roster.score - self._pace.still_score * stillness
        to_confirm = np.where(age_s >= CONFIRM_S, CONFIRM_SCORE, SURE_SCORE)
        margin = merit - np.where(roster.id > 0, PUBLISH_SCORE, to_confirm)
        shown = (roster.seen_s == time_s) & (margin >= 0)
        shown &= ~roster.sidelined | (roster.roamed > LINESMAN_ROAMS)
        if self._people_in_game and np.count_nonzero(shown) > self._people_in_game:
            surplus = np.argsort(np.where(shown, -margin, np.inf))[self._people_in_game :]
            shown[surplus] &= merit[surplus] >= SURPLUS_SCORE
        return shown

    def _return_odds(
        self, roster: Roster, missing: Ints, arrived: Ints, time_s: float, look_odds: LookOdds
    ) -> Floats:
        clarity = np.minimum(roster.look_weight[arrived] / FIRST_LOOK_S, 1)
        by_look = look_odds(roster.look[arrived], clarity, roster.referee[arrived])[missing]
        odds = (
            RETURN_ODDS
            + by_look
            + roster.log_likelihood(roster.boxes_px[arrived], self._pace)[missing]
        )
        if self._people_in_game:
            fullness = min(np.count_nonzero(roster.id) / self._people_in_game, 1)
            odds += GAME_ODDS + FULL_GAME_ODDS * fullness**2
        left_s = roster.shown_s[missing, None]
        apart = (
            distances(roster.foot_px[missing], roster.foot_px[arrived]) / roster.height_px[missing]
        )
        reachable = apart < 1 + TOP_SPEED * (time_s - left_s)
        reachable &= ~too_fast(
            roster.spot_m[missing], time_s - left_s[:, 0], roster.spot_m[arrived]
        )
        not_unlike = (by_look > STRANGER_ODDS) | (time_s - left_s < MOMENT_S)
        recognised = (by_look > 0) | (not_unlike & (left_s >= self._emptied_s))
        return np.where(reachable & recognised, odds, 0)
