"""Recordings made from known movement, for tests and measurements."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from edge.arrays import Floats
from edge.layouts import FIBA, Court
from edge.publish.messages import VERSION, Info, Track, Tracks, topic
from edge.values import Team

START_T = 1_798_890_000.0


def session(
    places_m: Iterable[Floats],
    fps: float = 25,
    *,
    teams: Sequence[Team | None] = (),
    ids: Iterable[Sequence[int]] | None = None,
    court: Court = FIBA,
    start_t: float = START_T,
    name: str = "cam",
) -> Iterator[bytes]:
    """Lines, from each frame's rows of x and y. NaN is out of view; a `start_t` of 0 is a file."""

    def line(kind: str, payload: object) -> bytes:
        return msgspec.json.encode({"topic": topic(name, kind), "payload": payload}) + b"\n"

    size = court.length_m, court.width_m
    yield line("status", "online")
    yield line(
        "info",
        Info(
            VERSION,
            f"{start_t:.0f}",
            (1920, 1080),
            court.name,
            size,
            {},
            "unix" if start_t else "file",
            "json",
        ),
    )
    numbering = iter(ids or ())
    for index, places in enumerate(places_m):
        own = next(numbering, range(1, len(places) + 1))
        tracks = [
            Track(
                id=own[i],
                box=(900, 500, 60, 170),
                xy=(x, y),
                team=teams[i] if teams else None,
                score=0.9,
            )
            for i, (x, y) in enumerate(places.round(2).tolist())
            if not math.isnan(x)
        ]
        yield line(
            "tracks", Tracks(VERSION, index + 1, index + 1, round(start_t + index / fps, 3), tracks)
        )


def write(path: Path, *sessions: Iterable[bytes]) -> Path:
    with path.open("wb") as file:
        for lines in sessions:
            file.writelines(lines)
    return path


def long_game(path: Path, hours: float, people: int = 13, fps: int = 25) -> Path:
    """Everyone wanders, and gets a new id every two minutes or so."""
    rng, frames = np.random.default_rng(0), range(round(hours * 3600 * fps))
    phases, rates = rng.uniform(0, 7, (people, 2)), rng.uniform(0.1, 0.3, (people, 2))
    places = (
        (13, 7) * np.sin(phases + rates * i / fps) + rng.normal(0, 0.1, phases.shape)
        for i in frames
    )
    ids = ([1 + p + people * ((i + 230 * p) // 3000) for p in range(people)] for i in frames)
    teams: list[Team | None] = [*(("a", "b")[p % 2] for p in range(people - 3)), *["referee"] * 3]  # type: ignore[list-item]
    return write(path, session(places, fps, teams=teams, ids=ids))
