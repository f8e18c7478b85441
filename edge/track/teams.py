"""Who is on which side, and who is a referee."""

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.picture import yuv_to_rgb
from edge.projection import Projection
from edge.track.keepers import KEEPER_A, Ends
from edge.track.kits import KIT_SPREAD, OUTLIER, Kits
from edge.track.looks import KIT, SHIRT
from edge.track.roster import Roster
from edge.values import CLASSES, Team

NAMES: tuple[Team | None, ...] = (*CLASSES, None)
REFEREE, UNKNOWN = CLASSES.index("referee"), -1
REFEREE_SURE, REFEREE_PERHAPS = 0.3, 0.1
"""Of the network's referee head: enough alone, and enough further than `SNUG` from both kits."""
SNUG = 0.6
MOST_REFEREES = 3
LEAST_LOOK_S = 0.01
"""Someone who has only been seen behind others gets no team."""
UNDECIDED = 0.75
"""In neither kit, and with distances to the two in this ratio or nearer 1, a person has no team."""
LEARN_EVERY_S, PRESENT_S = 0.19, 1.0
MOST_CANDIDATES = 30
LEAN, KIT_TRUST, KIT_ODDS = 2.0, 0.95, 1.6
"""How sharply a look picks a side, how often it is right, and how much a match heeds that."""
ROLE_TRUST = 0.85
COLOUR_STEP = 24
"""A team's colour is announced again when a channel has moved this far."""


def role_odds(known: Floats, seen: Floats) -> Floats:
    """That two people have the same role, from how much each looks like a referee."""
    a, b = (np.minimum(referee * (2 / REFEREE_SURE), 2) - 1 for referee in (known, seen))
    return np.log(np.fmin((1 + ROLE_TRUST * a[:, None] * b) / (1 + ROLE_TRUST), 1))  # NaN is even


def shirt_colours(kits: Floats | None, announced: dict[Team, str]) -> dict[Team, str]:
    if kits is None:
        return {}
    shirts = yuv_to_rgb((kits * KIT_SPREAD)[:, SHIRT])
    before = [list(bytes.fromhex(colour[1:])) for colour in announced.values()]
    if before and np.abs(np.subtract(before, shirts)).max() <= COLOUR_STEP:
        return announced
    a, b = (f"#{shirt.tobytes().hex()}" for shirt in shirts)
    return {"a": a, "b": b}


class Teams:
    def __init__(self, football: bool) -> None:
        self._football = football
        self.colours: dict[Team, str] = {}
        self._kits = Kits()
        self._ends = Ends()
        self._learned_s = -np.inf

    def update(self, roster: Roster, time_s: float, projection: Projection | None) -> None:
        due = time_s - self._learned_s >= LEARN_EVERY_S
        if due:
            self._learn(roster, time_s)
        if self._kits.trusted is None:
            roster.team[:] = UNKNOWN
        elif due or (roster.born_s == time_s).any():
            present = np.where(_present(roster, time_s), roster.team, UNKNOWN)
            keepers = self._ends.keepers(roster.spot_m[:, :2], present, projection)
            roster.team[:] = _assign(roster, self._kits.trusted, keepers, time_s, self._football)

    def log_odds(self, roster: Roster, seen: Floats) -> Floats | float:
        """That each seen look is on each known person's side. Half a shirt is enough to tell."""
        if (kits := self._kits.trusted) is None:
            return 0.0
        axis = (kits[0] - kits[1]) / 2
        slope = axis * (LEAN / (axis @ axis))
        middle, per_level = (kits[1] + axis) @ slope, slope / KIT_SPREAD
        known, lean = (np.tanh(looks[:, KIT] @ per_level - middle) for looks in (roster.look, seen))
        return KIT_ODDS * np.log1p((KIT_TRUST * known * (roster.team < KEEPER_A))[:, None] * lean)

    def _learn(self, roster: Roster, time_s: float) -> None:
        elapsed_s, self._learned_s = min(time_s - self._learned_s, 2 * LEARN_EVERY_S), time_s
        present = _present(roster, time_s)
        (players,) = (
            present & (roster.look_weight > 0) & ~(roster.referee > REFEREE_SURE / 2)
        ).nonzero()
        players = players[np.argsort(-roster.score[players])[:MOST_CANDIDATES]]
        self._kits.learn(roster.look[players, KIT] / KIT_SPREAD, elapsed_s)
        self.colours = shirt_colours(self._kits.trusted, self.colours)

    @staticmethod
    def names(teams: Ints) -> list[Team | None]:
        return [NAMES[team] for team in teams.tolist()]


def _present(roster: Roster, time_s: float) -> Bools:
    return (roster.id > 0) & (time_s - roster.shown_s < PRESENT_S)


def _assign(roster: Roster, kits: Floats, keepers: Ints, time_s: float, football: bool) -> Ints:
    apart = np.linalg.norm(roster.look[:, None, KIT] / KIT_SPREAD - kits, axis=2)
    team, nearer = apart.argmin(axis=1), apart.min(axis=1)
    in_neither = nearer > max(OUTLIER, float(np.linalg.norm(kits[0] - kits[1])) / 2)
    team[in_neither & (nearer > UNDECIDED * apart.max(axis=1))] = UNKNOWN
    team[roster.look_weight < LEAST_LOOK_S] = UNKNOWN
    # Where the detector has no opinion (NaN), wearing neither kit is enough.
    perhaps = (nearer > SNUG) & (roster.referee > REFEREE_PERHAPS)
    perhaps |= in_neither & (np.isnan(roster.referee) | football)  # it knows few football referees
    was_keeper = (roster.team >= KEEPER_A) & (roster.team < REFEREE)
    keepers = np.where(keepers < 0, np.where(was_keeper, roster.team, UNKNOWN), keepers)
    in_goal = in_neither & (keepers >= 0)
    team[in_goal] = keepers[in_goal]
    (referees,) = (((roster.referee > REFEREE_SURE) | perhaps) & ~in_goal).nonzero()
    in_view = _present(roster, time_s)
    likeliest = np.lexsort((-nearer[referees], -roster.referee[referees], ~in_view[referees]))
    surplus = referees[likeliest[MOST_REFEREES:]]
    team[np.setdiff1d(referees, surplus[in_view[surplus]])] = REFEREE
    return team
