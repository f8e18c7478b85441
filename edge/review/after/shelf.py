"""The games in a recording: the stretches between which the court stood empty."""

import hashlib
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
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

    session: str
    dated: bool
    info_at: int
    start: int
    end: int
    from_t: float
    to_t: float


class _Index(msgspec.Struct):
    """Kept between calls, so that only what is new in a file is read."""

    opening: bytes
    scanned: int = 0
    stretches: list[Stretch] = []
    current: tuple[str, bool, int] = ("", False, 0)


class Shelved(msgspec.Struct):
    key: str  # stays the same when older games are deleted
    began: float | None  # Unix seconds
    seconds: float
    parts: list[Part]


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
                index.current = entry.message.session, entry.message.clock == "unix", at
            elif entry:
                t, last = entry.message.t, index.stretches[-1] if index.stretches else None
                if last and last.session == index.current[0] and 0 <= t - last.to_t < EMPTY_S:
                    last.end, last.to_t = index.scanned, t
                else:
                    index.stretches.append(Stretch(*index.current, at, index.scanned, t, t))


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


def _runs(files: Sequence[Path]) -> Iterator[list[tuple[Path, Stretch]]]:
    run: list[tuple[Path, Stretch]] = []
    for path in files:
        for stretch in _stretches(path):
            last = run[-1][1] if run else stretch
            comparable = last.session == stretch.session or (last.dated and stretch.dated)
            if run and not (comparable and 0 <= stretch.from_t - last.to_t < EMPTY_S):
                yield run
                run = []
            run.append((path, stretch))
    yield from [run] * bool(run)


def games(files: Sequence[Path]) -> list[Shelved]:
    found = []
    for run in _runs(files):
        (path, first), last = run[0], run[-1][1]
        parts = [
            part
            for p, s in run
            for part in (Part(p, s.info_at, min(s.info_at + 1, s.start)), Part(p, s.start, s.end))
        ]
        key = f"g{zlib.crc32(os.fsencode(path.name)):08x}{first.start:x}"
        found.append(
            Shelved(key, first.from_t if first.dated else None, last.to_t - first.from_t, parts)
        )
    return [game for game in found if game.seconds >= SHORTEST_S]


def choose(paths: Sequence[Path], camera: str | None, game: str | None) -> list[Part]:
    """What a command's RECORDING, --camera and --game select."""
    files = recordings.one_name(paths, camera)
    if game is None:
        return [Part(file) for file in files]
    shelved = games(files)
    for number, candidate in enumerate(shelved, 1):
        if game in (candidate.key, str(number)):
            return candidate.parts
    raise UserError(
        f"There is no game {game}; the recording has {len(shelved)}. courtside games lists them."
    )
