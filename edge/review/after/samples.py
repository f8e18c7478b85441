"""Each track's positions, averaged to five a second as the recording streams past."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from edge.arrays import Floats
from edge.errors import UserError
from edge.review.after.timeline import Moment
from edge.values import Team

STEP_S = 0.2
CHUNK_ROWS = 50_000
MOST_TRACKS = 200_000
NOWHERE = (np.nan, np.nan)
Times = TypeVar("Times", float, Floats)
Key = tuple[int, int]
"""A session's number, and an id in it."""


@dataclass
class Sampled:
    """One track. `rows` are time, x and y; NaN where it was in view without metres."""

    key: Key
    rows: Floats
    votes: Counter[Team | None] = field(default_factory=Counter)

    @property
    def team(self) -> Team | None:
        known = [team for team, _ in self.votes.most_common() if team]
        return known[0] if known else None


def in_steps(time_s: Times) -> Times:
    """Nudged up, so that a time on a step's edge, such as 0.6 s, rounds down to that step."""
    return time_s / STEP_S + 1e-6


def _averaged(table: Floats) -> Floats:
    """Rows of track, time, x, y and a weight, to one for each track and step."""
    steps = in_steps(table[:, 1]).astype(np.int64)
    keys, groups = np.unique(table[:, 0].astype(np.int64) << 32 | steps, return_inverse=True)
    placed = np.isfinite(table[:, 2])
    # A predicted place, or none, counts only in a step that has nothing better.
    weights = np.where(placed, table[:, 4], 1e-9)
    total = np.bincount(groups, weights)
    means = [
        np.bincount(groups, weights * np.nan_to_num(column)) / total for column in table.T[1:4]
    ]
    rows = np.column_stack([keys >> 32, *means])
    rows[np.bincount(groups, placed) == 0, 2:] = np.nan
    return rows


def sample(moments: Iterable[Moment]) -> list[Sampled]:
    numbers: dict[Key, int] = {}
    parts, votes = (
        defaultdict[int, list[Floats]](list),
        defaultdict[int, Counter[Team | None]](Counter),
    )
    table: list[float] = []
    teams: list[tuple[int, Team | None]] = []

    def flush() -> None:
        rows = _averaged(np.reshape(table, (-1, 5)))
        for own in np.split(rows, np.flatnonzero(np.diff(rows[:, 0])) + 1) if table else ():
            parts[int(own[0, 0])].append(own[:, 1:].copy())
        for (number, team), count in Counter(teams).items():
            votes[number][team] += count
        table.clear()
        teams.clear()
        if len(numbers) > MOST_TRACKS:
            raise UserError(f"The recording has over {MOST_TRACKS} tracks. Choose one --game.")

    step = -1
    for time_s, session, message in moments:
        before, step = step, int(in_steps(time_s))
        if step != before and len(table) > 5 * CHUNK_ROWS:
            flush()
        for track in message.tracks:
            number = numbers.setdefault((session, track.id), len(numbers))
            table += (number, time_s, *(track.xy or NOWHERE), 1e-3 if track.predicted else 1)
            if step != before:
                teams.append((number, track.team))
    flush()
    return [
        Sampled(key, np.vstack(parts.pop(number)), votes[number]) for key, number in numbers.items()
    ]
