"""The two kits, learned from whoever is on court, and who wears which."""

import numpy as np

from edge.arrays import Floats, Ints
from edge.picture import yuv_to_rgb
from edge.track.looks import KIT, WAIST
from edge.track.roster import Roster
from edge.values import Team

NAMES: tuple[Team | None, ...] = ("a", "b", "referee", None)
REFEREE, UNKNOWN = 2, -1
KIT_SPREAD = np.array([30, 9, 9, 18, 6, 6, 20, 7, 7]) * 3.0
"""Chest, waist and shorts, scaled so that team-mates lie within about 1 of their kit."""
OUTLIER = 1.1
LEAST_APART = 0.9
LEAST_CONTRAST = 2.6
"""Distance between the kits over the spread within them. Street clothes do not reach it."""
LEAST_SIDE, LEAST_IN_KIT = 3, 0.7
MOST_CANDIDATES = 30
REFEREE_SURE, REFEREE_PERHAPS = 0.3, 0.06
FIT_EVERY_S = 0.19
LEARN_S, MOST_TRUST_S, FORGET_RATE = 0.35, 6.0, 0.2
"""Kits are published after `LEARN_S` of agreeing, and withdrawn after half a minute of not."""
KIT_MEMORY_S = 1.0
LEAN, KIT_TRUST, KIT_ODDS = 2.0, 0.95, 1.5
"""How sharply a look picks a side, how often it is right, and how much a match heeds that."""
COLOUR_STEP = 24


def fit_kits(kits: Floats) -> Floats | None:
    """The two tight groups that most of these kits fall into, if there are two."""
    if len(kits) < 2 * LEAST_SIDE:
        return None
    capped = np.minimum(((kits[:, None] - kits) ** 2).sum(axis=2), OUTLIER**2)
    seeds = np.unravel_index(np.minimum(capped[:, None], capped).sum(axis=2).argmin(), capped.shape)
    centres = kits[list(seeds)]
    for _ in range(2):
        apart = np.linalg.norm(kits - centres[:, None], axis=2)
        members = (apart == apart.min(axis=0)) & (apart < OUTLIER)
        centres = members @ kits / np.maximum(members.sum(axis=1, keepdims=True), 1)
    if members.sum(axis=1).min() < LEAST_SIDE or members.sum() < LEAST_IN_KIT * len(kits):
        return None
    spread = np.sqrt((apart[members] ** 2).mean())
    return (
        centres
        if np.linalg.norm(centres[0] - centres[1]) > max(LEAST_APART, LEAST_CONTRAST * spread)
        else None
    )


class Teams:
    def __init__(self) -> None:
        self.colours: dict[Team, str] = {}
        self._kits: Floats | None = None
        self._shown = np.full((2, 3), -np.inf)
        self._trust_s = 0.0
        self._fitted_s = -np.inf

    def update(self, roster: Roster, time_s: float) -> None:
        due = time_s - self._fitted_s >= FIT_EVERY_S
        if due:
            self._learn(roster, time_s)
        if self._kits is None or not self.colours:
            roster.team[:] = UNKNOWN
        elif due or (roster.born_s == time_s).any():
            self._assign(roster, self._kits)

    def log_odds(self, roster: Roster, seen: Floats) -> Floats | float:
        """That each seen look is on each known person's side. Half a shirt is enough to tell."""
        if self._kits is None or not self.colours:
            return 0.0
        axis = (self._kits[0] - self._kits[1]) / 2
        slope = axis * (LEAN / (axis @ axis))
        middle, per_level = (self._kits[1] + axis) @ slope, slope / KIT_SPREAD
        known = np.tanh(roster.look[:, KIT] @ per_level - middle) * (roster.team != REFEREE)
        return KIT_ODDS * np.log1p(
            KIT_TRUST * known[:, None] * np.tanh(seen[:, KIT] @ per_level - middle)
        )

    def _learn(self, roster: Roster, time_s: float) -> None:
        elapsed_s, self._fitted_s = min(time_s - self._fitted_s, 2 * FIT_EVERY_S), time_s
        present = (roster.id > 0) & (time_s - roster.seen_s < 1) & (roster.look_weight > 0.08)
        players = np.flatnonzero(present & ~(roster.referee > REFEREE_SURE / 2))
        players = players[np.argsort(-roster.score[players])[:MOST_CANDIDATES]]
        kits = fit_kits(roster.look[players, KIT] / KIT_SPREAD)
        if kits is None:
            self._trust_s = max(
                self._trust_s - FORGET_RATE * elapsed_s * (len(players) > 2 * LEAST_SIDE), 0
            )
            if not self._trust_s:
                self.colours, self._shown = {}, self._shown - np.inf
            return
        # Lighting moves both kits alike, so it is their difference that says which is which.
        # At first, a is the lighter.
        a_from_b = np.tile([1, 0, 0], 3) if self._kits is None else self._kits[0] - self._kits[1]
        if (kits[0] - kits[1]) @ a_from_b < 0:
            kits = kits[::-1]
        self._kits = (
            kits
            if self._kits is None
            else self._kits + (kits - self._kits) * elapsed_s / KIT_MEMORY_S
        )
        self._trust_s = min(self._trust_s + elapsed_s, MOST_TRUST_S)
        shirts = yuv_to_rgb((self._kits * KIT_SPREAD)[:, WAIST])
        if self._trust_s >= LEARN_S and abs(shirts - self._shown).max() > COLOUR_STEP:
            self._shown = shirts.astype(float)
            self.colours = {
                "a": f"#{shirts[0].tobytes().hex()}",
                "b": f"#{shirts[1].tobytes().hex()}",
            }

    @staticmethod
    def _assign(roster: Roster, kits: Floats) -> None:
        apart = np.linalg.norm(roster.look[:, None, KIT] / KIT_SPREAD - kits, axis=2)
        stands_out = apart.min(axis=1) > max(
            OUTLIER, 0.6 * float(np.linalg.norm(kits[0] - kits[1]))
        )
        team = np.where(
            stands_out & (apart.min(axis=1) > 0.75 * apart.max(axis=1)),
            UNKNOWN,
            apart.argmin(axis=1),
        )
        # Where the detector has no opinion (NaN), wearing neither kit is enough.
        team[
            (roster.referee > REFEREE_SURE) | (stands_out & ~(roster.referee < REFEREE_PERHAPS))
        ] = REFEREE
        roster.team[:] = np.where(roster.look_weight > 0.02, team, UNKNOWN)

    @staticmethod
    def names(teams: Ints) -> list[Team | None]:
        return [NAMES[team] for team in teams.tolist()]
