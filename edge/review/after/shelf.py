"""The games in a recording: the stretches between which the court stood empty."""

import hashlib
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import msgspec

from edge.errors import UserError
from edge.publish import recordings
from edge.publish.recordings import UNREADABLE, Part
from edge.storage import state_folder, write_whole

EMPTY_S, SHORTEST_S = 300.0, 10.0
LEAST_PEOPLE = 2
INDEX_VERSION = 1


class Stretch(msgspec.Struct):
    """Within one file and one session. Offsets are in bytes."""

    name: str
    session: str
    dated: bool
    info_at: int
    start: int
    end: int
    from_t: float
    to_t: float
    seconds: float = 0


class _Index(msgspec.Struct):
    """Kept between calls, so that only what is new in a file is read."""

    opening: bytes
    scanned: int = 0
    stretches: list[Stretch] = []
    current: dict[str, tuple[str, bool, int]] = {}  # by name: the session, `dated` and `info_at`


class Shelved(msgspec.Struct):
    key: str  # stays the same when older games are deleted
    began: float | None  # Unix seconds
    seconds: float
    parts: list[Part]


def _goes_on(last: Stretch, new: Stretch) -> bool:
    """Within a live session, time that goes back is only the clock being set."""
    gap_s, live = new.from_t - last.to_t, last.dated and new.dated
    same = last.session == new.session
    return (
        last.name == new.name
        and gap_s < EMPTY_S
        and ((same and live) or (gap_s >= 0 and (same or live)))
    )


def _scan(path: Path, index: _Index) -> None:
    for at, line in recordings.lines(Part(path, index.scanned)):
        if not line.endswith(b"\n"):
            continue
        index.scanned = at + len(line)
        if line.count(b'"id"') < LEAST_PEOPLE and b'/info"' not in line:
            continue
        with suppress(*UNREADABLE):
            entry = recordings.decode_line(line, ("info", "tracks"))
            if entry and entry.kind == "info":
                index.current[entry.name] = entry.message.session, entry.message.clock == "unix", at
            elif entry:
                t, last = entry.message.t, index.stretches[-1] if index.stretches else None
                new = Stretch(
                    entry.name,
                    *index.current.get(entry.name, ("", False, at)),
                    at,
                    index.scanned,
                    t,
                    t,
                )
                if last and last.session == new.session and _goes_on(last, new):
                    last.seconds += max(t - last.to_t, 0)
                    last.end, last.to_t = index.scanned, t
                else:
                    index.stretches.append(new)


def _stretches(path: Path) -> list[Stretch]:
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:20]
    kept = state_folder() / "index" / f"{name}.{INDEX_VERSION}"
    with path.open("rb") as file:
        index = _Index(file.read(400))
    with suppress(OSError, *UNREADABLE):
        earlier = msgspec.json.decode(kept.read_bytes(), type=_Index)
        if earlier.opening == index.opening and earlier.scanned <= path.stat().st_size:
            index = earlier
    if index.scanned < path.stat().st_size:
        _scan(path, index)
        with suppress(OSError):  # it only saves time
            kept.parent.mkdir(parents=True, exist_ok=True)
            write_whole(kept, msgspec.json.encode(index))
    return index.stretches


def _runs(files: Sequence[Path], camera: str | None) -> Iterator[list[tuple[Path, Stretch]]]:
    run: list[tuple[Path, Stretch]] = []
    for path in files:
        for stretch in _stretches(path):
            if camera not in (None, stretch.name):
                continue
            if run and not _goes_on(run[-1][1], stretch):
                yield run
                run = []
            run.append((path, stretch))
    yield from [run] * bool(run)


def games(files: Sequence[Path], camera: str | None) -> list[Shelved]:
    found = []
    for run in _runs(files, camera):
        path, first = run[0]
        gaps_s = (max(b.from_t - a.to_t, 0) for (_, a), (_, b) in pairwise(run))
        seconds = sum(stretch.seconds for _, stretch in run) + sum(gaps_s)
        parts = [
            part
            for p, s in run
            for part in (Part(p, s.info_at, min(s.info_at + 1, s.start)), Part(p, s.start, s.end))
        ]
        key = f"g{zlib.crc32(os.fsencode(path.name)):08x}{first.start:x}"
        found.append(Shelved(key, first.from_t if first.dated else None, seconds, parts))
    return [game for game in found if game.seconds >= SHORTEST_S]


def choose(paths: Sequence[Path], camera: str | None, game: str | None) -> list[Part]:
    """What a command's RECORDING, --camera and --game select."""
    files = recordings.one_name(paths, camera)
    if game is None:
        return [Part(file) for file in files]
    shelved = games(files, camera)
    for number, candidate in enumerate(shelved, 1):
        if game in (candidate.key, str(number)):
            return candidate.parts
    raise UserError(
        f"There is no game {game}; the recording has {len(shelved)}. courtside games lists them."
    )
