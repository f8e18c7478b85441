"""A recorded game: its players, and the paths that they ran."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge import layouts
from edge.arrays import Floats, Ints
from edge.errors import UserError
from edge.publish.recordings import Entry
from edge.review.after.joining import Groups
from edge.review.after.names import Named
from edge.review.after.paths import BRIDGED_S, paths
from edge.review.after.samples import STEP_S, Key, Sampled, in_steps, sample
from edge.review.after.timeline import Timeline
from edge.values import Team

NAMED_OVERLAP_S = 2.0
KINDS = ("info", "events", "tracks")


@dataclass(frozen=True)
class Player:
    number: int  # the id of their first track, where no earlier player has that
    name: str | None
    team: Team | None
    tracks: list[Key]
    stints: Ints  # rows of the first step in view, and one past the last
    paths: list[tuple[int, Floats]]  # from the court's centre

    @property
    def side(self) -> str | None:
        return self.team and self.team.removeprefix("keeper-")

    @cached_property
    def time_s(self) -> float:
        return float(np.diff(self.stints).sum() * STEP_S)


@dataclass(frozen=True)
class Game:
    timeline: Timeline
    court: layouts.Court
    centre_m: tuple[float, float]
    players: list[Player]

    @property
    def steps(self) -> int:
        return int(in_steps(self.timeline.duration_s)) + 1

    @property
    def has_metres(self) -> bool:
        return any(player.paths for player in self.players)


def _apply_names(groups: Groups, tracks: Sequence[Sampled], names: Sequence[Named]) -> None:
    numbers, first = {track.key: i for i, track in enumerate(tracks)}, dict[str, Named]()
    for row in names:
        if row.key not in numbers:
            raise UserError(f"{row.where}: session {row.key[0]} has no track {row.key[1]}.")
        earlier = first.setdefault(row.name.casefold(), row)
        if groups.names.get(groups.leader(numbers[row.key]), earlier.name) != earlier.name:
            raise UserError(f"{row.where}: track {row.key[1]} already has another name. Keep one.")
        if not groups.merge(numbers[earlier.key], numbers[row.key], NAMED_OVERLAP_S):
            raise UserError(
                f"{row.where}: track {row.key[1]} is in view together with {row.name}, "
                "so they are two people. Take one out."
            )
        groups.names[groups.leader(numbers[row.key])] = earlier.name


def _stints(times_s: Floats) -> Ints:
    steps = in_steps(times_s).astype(int)
    (breaks,) = (np.diff(times_s) > BRIDGED_S).nonzero()
    return np.column_stack([steps[np.append(0, breaks + 1)], steps[np.append(breaks, -1)] + 1])


def _court(
    timeline: Timeline, tracks: Sequence[Sampled]
) -> tuple[layouts.Court, tuple[float, float]]:
    for info in reversed(timeline.infos):
        if info.court in layouts.COURTS and min(info.court_size or (1,)) >= 1:
            return layouts.named(info.court, info.court_size), info.court_centre or (0, 0)
    places = np.vstack(
        [np.zeros((0, 2)), *(track.rows[:: len(track.rows) // 50 + 1, 1:] for track in tracks)]
    )
    if not len(places := places[np.isfinite(places[:, 0])]):
        return layouts.FIBA, (0, 0)
    low, high = np.floor(places.min(axis=0)) - 1, np.ceil(places.max(axis=0)) + 1
    x, y = ((low + high) / 2).tolist()
    return layouts.Court("none", *(high - low).tolist()), (x, y)


def read_game(entries: Iterable[Entry], names: Sequence[Named] = ()) -> Game:
    timeline = Timeline()
    tracks = sample(timeline.moments(entries))
    court, centre_m = _court(timeline, tracks)
    groups = Groups(tracks)
    _apply_names(groups, tracks, names)
    groups.join_by_hindsight()
    members = defaultdict[int, list[Sampled]](list)
    for number, track in enumerate(tracks):
        members[groups.leader(number)].append(track)
    told = {row.key: row.team for row in names if row.team}
    players, taken, cuts_s = [], set[int](), np.array(timeline.cuts_s)
    spare = max((track.key[1] for track in tracks), default=0)
    for leader, own in members.items():
        rows = np.vstack([track.rows for track in own]) - (0, *centre_m)
        rows = rows[np.unique(in_steps(rows[:, 0]).astype(int), return_index=True)[1]]
        keys, votes = [track.key for track in own], Counter[Team | None]()
        for track in own:
            votes.update(track.votes)
            track.rows = rows[:0].copy()  # no longer needed, and most of the memory
        team = next((told[key] for key in keys if key in told), Sampled(keys[0], rows, votes).team)
        number = keys[0][1] if keys[0][1] not in taken else (spare := spare + 1)
        taken.add(number)
        players.append(
            Player(
                number,
                groups.names.get(leader),
                team,
                keys,
                _stints(rows[:, 0]),
                list(paths(rows, cuts_s)),
            )
        )
    return Game(timeline, court, centre_m, players)
