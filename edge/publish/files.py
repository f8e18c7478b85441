"""What was published, kept on disk: the recording and MOTChallenge rows."""

import os
from pathlib import Path

import msgspec

from edge.publish.messages import Tracks


class Recorder:
    """Appends, so that an earlier session in the same file is kept."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("ab")
        if path.is_file() and path.stat().st_size:
            with path.open("rb") as earlier:
                earlier.seek(-1, os.SEEK_END)
                if earlier.read() != b"\n":  # a torn line must not swallow the next one
                    self._file.write(b"\n")

    def write(self, topic: str, payload: object) -> None:
        self._file.write(msgspec.json.encode({"topic": topic, "payload": payload}) + b"\n")
        self._file.flush()

    def close(self) -> None:
        self._file.close()


class MotWriter:
    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="ascii")

    def write(self, message: Tracks) -> None:
        for track in message.tracks:
            assert track.box
            left, top, width, height = track.box
            self._file.write(
                f"{message.frame},{track.id},{left},{top},{width},{height},{track.score},-1,-1,-1\n"
            )

    def close(self) -> None:
        self._file.close()
