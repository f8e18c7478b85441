"""What every kind of source offers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from edge.values import Frame


@dataclass(frozen=True)
class Source:
    frames: Iterator[Frame]
    length: int | None = None  # in frames, where known
    files: tuple[Path, ...] = ()  # which no output may overwrite
