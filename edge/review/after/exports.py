"""Files for analysts' tools. Kinexon's and Metrica's hold the report's smoothed paths."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

import msgspec
import numpy as np

from edge.arrays import Floats
from edge.review.after.game import Game, Player
from edge.review.after.samples import STEP_S
from edge.review.after.timeline import Moment

log = logging.getLogger(__name__)

KINEXON_HZ, METRICA_HZ = 10, 25
"""floodlight needs a step that divides a second, and kloppy assumes 25."""
CHUNK_STEPS = 500
MOST_METRICA_PLAYERS = 100
"""In each team, since each is a column on every row."""
NO_XY, NO_BOX = (None,) * 2, (None,) * 4
CSV_HEADER = "session,frame,t,id,player,name,team,x_m,y_m,left,top,width,height,score,predicted"


def _as_text(name: str) -> str:
    """Quoted. A spreadsheet would run a cell that starts as a formula does."""
    inert = f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
    return '"{}"'.format(inert.replace('"', '""')) if name else ""


def write_csv(file: TextIO, game: Game, moments: Iterable[Moment]) -> None:
    """Every track of every frame as it was published, with the player that it turned out to be."""
    who = {
        key: f"{key[1]},{player.number},{_as_text(player.name or '')},{player.team or ''},".encode()
        for player in game.players
        for key in player.tracks
    }
    file.write(f"{CSV_HEADER}\r\n")
    for _, session, message in moments:
        start = f"{session},{message.frame},{message.t},".encode()
        # JSON's numbers are CSV's too, and msgspec writes them far faster than Python does.
        numbers = [
            (*(t.xy or NO_XY), *(t.box or NO_BOX), t.score, int(t.predicted))
            for t in message.tracks
        ]
        cells = msgspec.json.encode(numbers)[2:-2].replace(b"null", b"").split(b"],[")
        rows = (
            start + who[key] + own + b"\r\n"
            for track, own in zip(message.tracks, cells, strict=False)
            if (key := (session, track.id)) in who  # it may have grown since it was first read
        )
        file.write(b"".join(rows).decode())


def _resampled(
    game: Game, players: Sequence[Player], hz: int
) -> Iterator[tuple[int, dict[int, Floats]]]:
    """In chunks: the first frame's number, and by index those players' places; NaN out of view."""
    per_step = round(hz * STEP_S)
    frames = max(round(game.timeline.duration_s * hz), 1)
    chunks: dict[int, list[tuple[int, int, Floats]]] = {}
    for index, player in enumerate(players):
        for first, path in player.paths:
            for chunk in range(first // CHUNK_STEPS, (first + len(path) - 1) // CHUNK_STEPS + 1):
                chunks.setdefault(chunk, []).append((index, first, path))
    for chunk, start in enumerate(range(0, frames, CHUNK_STEPS * per_step)):
        numbers = np.arange(start, min(start + CHUNK_STEPS * per_step, frames))
        places: dict[int, Floats] = {}
        for index, first, path in chunks.get(chunk, ()):
            own = numbers - first * per_step
            inside = (own >= 0) & (own < len(path) * per_step)
            at = own[inside] * (len(path) - 1) / max(len(path) * per_step - 1, 1)
            low = at.astype(int)
            track = places.setdefault(index, np.full((len(numbers), 2), np.nan))
            track[inside] = (
                path[low]
                + (path[np.minimum(low + 1, len(path) - 1)] - path[low]) * (at - low)[:, None]
            )
        yield start, places or {0: np.full((len(numbers), 2), np.nan)}


def write_kinexon(file: TextIO, game: Game) -> None:
    file.write("ts in ms,number,group name,x in m,y in m,\n")
    began_ms = round((game.timeline.began or 0) * KINEXON_HZ) * 1000 // KINEXON_HZ
    labels = [f"{player.number},{player.side or 'none'}" for player in game.players]
    for start, places in _resampled(game, game.players, KINEXON_HZ):
        indices, table = list(places), np.stack(list(places.values()), axis=1) + game.centre_m
        frames, columns = np.isfinite(table[..., 0]).nonzero()
        stamps = began_ms + (start + frames) * (1000 // KINEXON_HZ)
        rows = zip(stamps.tolist(), columns.tolist(), table[frames, columns].tolist(), strict=True)
        file.writelines(f"{ms},{labels[indices[c]]},{x:.3f},{y:.3f},\n" for ms, c, (x, y) in rows)


def metrica_sides(game: Game) -> dict[str, list[Player]]:
    placed = sorted((p for p in game.players if p.paths), key=lambda player: -player.time_s)
    home, away = ([player for player in placed if player.side == side] for side in "ab")
    sides = {
        "Home": (home if home or away else placed)[:MOST_METRICA_PLAYERS],
        "Away": away[:MOST_METRICA_PLAYERS],
    }
    left_out = sum(p.side != "referee" for p in placed) - sum(map(len, sides.values()))
    if left_out > 0:
        log.warning(
            "%d brief or teamless tracks are left out. --names can give them a team.", left_out
        )
    return {title: sorted(players, key=lambda p: p.number) for title, players in sides.items()}


def write_metrica(file: TextIO, game: Game, title: str, players: Sequence[Player]) -> None:
    file.write(f",,,{f'{title},,' * len(players)},\n")
    file.write(f",,,{''.join(f'{player.number},,' for player in players)},\n")
    file.write(
        f"Period,Frame,Time [s],{''.join(f'Player{player.number},,' for player in players)}Ball,\n"
    )
    row = f"1,%d,%.2f,{'%.6f,' * 2 * len(players)}NaN,NaN\n"
    for start, places in _resampled(game, players, METRICA_HZ):
        numbers = start + 1 + np.arange(len(next(iter(places.values()))))
        table = np.full((len(numbers), max(len(players), 1), 2), np.nan)
        for index, track in places.items():
            table[:, index] = track / (game.court.length_m, game.court.width_m) + 0.5
        cells = np.column_stack(
            [numbers, numbers / METRICA_HZ, table.reshape(len(numbers), -1)[:, : 2 * len(players)]]
        )
        file.write("".join(row % tuple(values) for values in cells.tolist()).replace("nan", "NaN"))
