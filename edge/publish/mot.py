"""What was published, as MOTChallenge rows."""

from pathlib import Path

from edge.publish.messages import Tracks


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
