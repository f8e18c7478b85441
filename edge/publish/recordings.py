"""Reading recordings: single files or folders of them, a line at a time."""

import logging
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from edge.errors import UserError
from edge.publish.messages import LARGEST_MESSAGE_BYTES, PAYLOADS, TOPIC_ROOT

log = logging.getLogger(__name__)

SUFFIX = ".jsonl"
ROTATED = re.compile(r"(?P<name>[\w-]+)\.(?P<number>\d+)\.\d{8}T\d{6}Z\.jsonl")
GIVE_UP_LINES = 100


class _Line(msgspec.Struct):
    topic: str
    payload: msgspec.Raw


_LINE = msgspec.json.Decoder(_Line)
DECODERS = {kind: msgspec.json.Decoder[Any](payload) for kind, payload in PAYLOADS.items()}
UNREADABLE = (msgspec.MsgspecError, ValueError, RecursionError)


class Entry(NamedTuple):
    name: str
    kind: str
    message: Any


class Part(NamedTuple):
    """The lines of a file that start between two offsets."""

    path: Path
    start: int = 0
    end: float = math.inf


def by_name(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """Rotated files under their names, in order; any others under "", as they were given."""
    groups: dict[str, list[tuple[int, Path]]] = {}
    for path in dict.fromkeys(paths):
        files = sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
        if not files or not files[0].is_file():
            raise UserError(
                f"There is no recording at {path}. Give a file or folder made by --record."
            )
        for file in files:
            match = ROTATED.fullmatch(file.name)
            groups.setdefault(match["name"] if match else "", []).append(
                (int(match["number"]) if match else 0, file)
            )
    return {
        name: [file for _, file in sorted(files, key=lambda f: f[0])]
        for name, files in groups.items()
    }


def one_name(paths: Iterable[Path], name: str | None) -> list[Path]:
    """Where a folder holds several names and none is chosen, it is the one that fuses the rest."""
    groups = by_name(paths)
    if name in groups or (len(groups) == 1 and (name is None or "" in groups)):
        return groups.get(name or "") or groups.popitem()[1]
    if name is None:
        firsts = {n: next(read([Part(files[-1])], ["info"]), None) for n, files in groups.items()}
        if len(fused := [n for n, info in firsts.items() if info and info.message.cameras]) == 1:
            return groups[fused[0]]
    names = ", ".join(n or "an unnamed one" for n in groups)
    raise UserError(f"The recordings are of {names}. Choose one with --camera.")


def lines(part: Part) -> Iterator[tuple[int, bytes]]:
    """Each with its offset."""
    with part.path.open("rb", 1 << 18) as file:
        at = file.seek(part.start)
        while at < part.end and (line := file.readline(LARGEST_MESSAGE_BYTES)):
            yield at, line
            at += len(line)


def decode_line(line: bytes, kinds: Collection[str]) -> Entry | None:
    """None for another kind of message. Raises one of `UNREADABLE`."""
    parsed = _LINE.decode(
        line.lstrip(b"\0\xef\xbb\xbf")
    )  # a power cut's zeros, or an editor's mark
    root, name, kind = parsed.topic.split("/")
    if root != TOPIC_ROOT or kind not in kinds:
        return None
    return Entry(name, kind, DECODERS[kind].decode(parsed.payload))


def read(
    parts: Sequence[Part], kinds: Collection[str] = PAYLOADS, name: str | None = None
) -> Iterator[Entry]:
    """Damaged lines, such as a last one torn by a power cut, are skipped."""
    for part in parts:
        good, damaged, cause = 0, 0, ""
        for _, line in lines(part):
            try:
                entry = decode_line(line, kinds)
            except UNREADABLE as error:
                cause = cause or str(error)[:100]
                damaged += line.endswith(b"\n") and not line.isspace()
                if damaged > GIVE_UP_LINES and not good:
                    break
                continue
            good += 1
            if entry and name in (None, entry.name):
                yield entry
        if damaged and not good and len(parts) == 1:
            raise UserError(
                f"{part.path} is not a recording ({cause}). Give a file made by --record."
            )
        if damaged:
            log.warning("Skipped %d damaged lines of %s (%s).", damaged, part.path, cause)
