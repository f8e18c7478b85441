"""Reading recordings: single files or folders of them, a line at a time."""

import logging
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from edge.errors import UserError
from edge.publish.messages import LARGEST_MESSAGE_BYTES, PAYLOADS, TOPIC_ROOT

log = logging.getLogger(__name__)

SUFFIX = ".jsonl"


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


def files_of(path: Path) -> list[Path]:
    """A folder's files are named so that they sort in order of recording."""
    files = sorted(path.glob(f"*{SUFFIX}")) if path.is_dir() else [path]
    if not files or not files[0].exists():
        raise UserError(f"There is no recording at {path}. Give a file or folder made by --record.")
    return files


def decode_line(line: bytes, kinds: Collection[str]) -> Entry | None:
    """None for another kind of message. Raises one of `UNREADABLE`."""
    parsed = _LINE.decode(line)
    root, name, kind = parsed.topic.split("/")
    if root != TOPIC_ROOT or kind not in kinds:
        return None
    return Entry(name, kind, DECODERS[kind].decode(parsed.payload))


def read(
    files: Sequence[Path], kinds: Collection[str] = PAYLOADS, warn: bool = True
) -> Iterator[Entry]:
    """Damaged lines, such as a last one torn by a power cut, are skipped."""
    for path in files:
        good = damaged = 0
        with path.open("rb", 1 << 20) as file:
            for line in iter(lambda: file.readline(LARGEST_MESSAGE_BYTES), b""):
                try:
                    entry = decode_line(line.removeprefix(b"\xef\xbb\xbf"), kinds)
                except UNREADABLE:
                    damaged += line.endswith(b"\n") and not line.isspace()
                    if damaged > 100 and not good:
                        break
                    continue
                good += 1
                if entry:
                    yield entry
        if damaged and not good:
            raise UserError(f"{path} is not a recording. Give a file made by --record.")
        if damaged and warn:
            log.warning("Skipped %d damaged lines of %s.", damaged, path)
