"""What a coach wants to know, from the players' paths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Ints
from edge.layouts import Court, Pitch
from edge.review.after.game import Game, Player
from edge.review.after.samples import STEP_S

BANDS = ("Walk", "Jog", "Run", "Sprint")
BASKETBALL_BANDS_M_S, FOOTBALL_BANDS_M_S = (2.0, 3.5, 5.0), (2.0, 4.0, 7.0)
TOP_SPEED_STEPS = 5
"""Top speed is held for a second, so that one bad position cannot set it."""
HEAT_CELLS, HEAT_MARGIN = 64, 0.05
LEAST_FOR_SPACING = 3


@dataclass(frozen=True)
class Effort:
    time_s: float
    placed_s: float  # the part of that with metres
    bands_m: Floats
    top_m_s: float
    heat: Floats

    @property
    def distance_m(self) -> float:
        return float(self.bands_m.sum())


def band_limits(court: Court) -> tuple[float, ...]:
    return FOOTBALL_BANDS_M_S if isinstance(court, Pitch) else BASKETBALL_BANDS_M_S


def heat_extent_m(court: Court) -> Floats:
    return court.outline(HEAT_MARGIN * court.length_m)[2]


def effort(players: Iterable[Player], court: Court) -> Effort:
    x, y = heat_extent_m(court)
    shape = (min(max(round(HEAT_CELLS * y / x), 1), 4 * HEAT_CELLS), HEAT_CELLS)
    time_s, top_m, bands_m, places = 0.0, 0.0, np.zeros(len(BANDS)), [np.zeros((0, 2), np.float32)]
    for player in players:
        time_s += player.time_s
        for _, path in player.paths:
            steps_m = np.hypot(*np.diff(path, axis=0).T)
            bands_m += np.bincount(
                np.searchsorted(band_limits(court), steps_m / STEP_S), steps_m, len(BANDS)
            )
            held_m = path[TOP_SPEED_STEPS:] - path[:-TOP_SPEED_STEPS]
            top_m = max(top_m, float(np.hypot(*held_m.T).max(initial=0)))
            places.append(path)
    points = np.vstack(places)
    heat = np.histogram2d(points[:, 1], points[:, 0], shape, ((-y, y), (-x, x)))[0]
    return Effort(time_s, len(points) * STEP_S, bands_m, top_m / (TOP_SPEED_STEPS * STEP_S), heat)


def in_view(game: Game, players: Iterable[Player]) -> Ints:
    """How many at each step."""
    changes = np.zeros(game.steps + 1, int)
    for player in players:
        changes[player.stints[:, 0]] += 1
        changes[player.stints[:, 1]] -= 1
    return changes.cumsum()[:-1]


def _moments(game: Game, players: Sequence[Player]) -> Floats:
    sums = np.zeros((game.steps, 4))
    for player in players:
        for first, path in player.paths:
            sums[first : first + len(path)] += np.column_stack(
                [np.ones(len(path)), path, (path**2).sum(axis=1)]
            )
    return sums


def placed_share(game: Game) -> float:
    return float(np.mean(_moments(game, game.players)[: max(game.steps - 1, 1), 0] > 0))


def spacing_m(game: Game, side: str) -> Floats:
    """At each step, the RMS distance of a team's outfield players from their middle."""
    count, x, y, squares = _moments(game, [p for p in game.players if p.team == side]).T
    count = np.where(count >= LEAST_FOR_SPACING, count, np.nan)
    return np.sqrt(np.maximum(squares / count - (x**2 + y**2) / count**2, 0))
