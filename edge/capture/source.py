"""What every kind of source offers."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from edge.values import Frame


@dataclass(frozen=True)
class Source:
    frames: Iterator[Frame]
    length: int | None = None  # in frames, where known
    files: tuple[Path, ...] = ()  # which no output may overwrite
    live: bool = False
    stop: threading.Event = field(default_factory=threading.Event)  # ends a live one's retries
