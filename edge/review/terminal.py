"""Live positions as text."""

import re
from dataclasses import dataclass

from rich.console import Group
from rich.table import Table
from rich.text import Text

from edge.config import NAME_PATTERN
from edge.publish.encoding import decode_tracks
from edge.publish.messages import Track, Tracks

MOST_CAMERAS = 64


def _foot_px(track: Track) -> str:
    return f"{track.box[0] + track.box[2] // 2},{track.box[1] + track.box[3]}" if track.box else ""


def _place(track: Track) -> str:
    return f"{track.xy[0]:.1f},{track.xy[1]:.1f}m" if track.xy else _foot_px(track)


def as_line(camera: str, message: Tracks) -> str:
    people = (f"#{t.id}{'/' + t.team if t.team else ''}@{_place(t)}" for t in message.tracks)
    heading = f"{camera} frame {message.frame} t={message.t:.2f} {len(message.tracks)} tracks"
    return " ".join([heading, *people])


@dataclass
class CameraState:
    online: bool = True
    latest: Tracks | None = None


class Board:
    """The last word from each camera. Whatever else is on the broker is ignored."""

    def __init__(self) -> None:
        self._cameras: dict[str, CameraState] = {}

    def receive(self, camera: str, kind: str, payload: bytes) -> Tracks | None:
        full = camera not in self._cameras and len(self._cameras) >= MOST_CAMERAS
        if full or not re.match(NAME_PATTERN, camera):
            return None
        if kind == "status":
            self._cameras[camera] = CameraState(online=payload == b"online")
            return None
        if message := decode_tracks(payload):
            self._cameras[camera] = CameraState(latest=message)
        return message

    def __rich__(self) -> Group:
        parts: list[Table | Text] = []
        for camera, state in sorted(self._cameras.items()):
            if state.latest is None:
                parts.append(Text(f"{camera}: {'online' if state.online else 'offline'}"))
                continue
            title = f"{camera}: frame {state.latest.frame}, t = {state.latest.t:.2f}"
            table = Table("id", "team", "x (m)", "y (m)", "feet (px)", "score", title=title)
            for track in sorted(
                state.latest.tracks, key=lambda track: (track.team or "z", track.id)
            ):
                score = "predicted" if track.predicted else f"{track.score or 0:.2f}"
                x, y = (f"{metres:6.2f}" for metres in track.xy) if track.xy else ("", "")
                table.add_row(str(track.id), track.team or "", x, y, _foot_px(track), score)
            parts.append(table)
        return Group(*parts or [Text("Waiting for a camera. Ctrl-C stops.")])
