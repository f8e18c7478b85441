"""The annotated video: exactly what was published, drawn over the source."""

import colorsys
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from edge.arrays import Image
from edge.body import LIMBS
from edge.brush import stroke
from edge.errors import UserError
from edge.projection import Projection
from edge.publish.messages import Track, Tracks
from edge.values import Frame, Team

SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 90_000)
EMPTY_FLOOR = 40
LINE_COLOUR = (60, 255, 120)
TEAM_COLOURS: dict[Team | None, tuple[int, int, int]] = {
    "a": (0, 200, 255),
    "b": (240, 40, 110),
    "keeper-a": (170, 240, 255),
    "keeper-b": (255, 170, 200),
    "referee": (255, 214, 10),
}
"""Not the shirts' own, which are often too pale or dark to see against a floor."""


def _colour(track: Track) -> tuple[int, ...]:
    if track.team in TEAM_COLOURS:
        return TEAM_COLOURS[track.team]
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb(track.id * 0.618 % 1, 0.7, 1))


def _scaled(values: Sequence[int], scale: float) -> tuple[int, ...]:
    return tuple(round(value * scale) for value in values)


def drawn(frame: Frame, message: Tracks, projection: Projection | None, scale: float = 1) -> Image:
    """The frame in RGB, at an even size, under the court's lines and the tracks."""
    width, height = (max(int(side * scale) // 2 * 2, 2) for side in frame.size_px)
    if frame.picture:
        image = frame.picture.rgb(frame.picture.whole, (width, height))
    else:
        image = np.full((height, width, 3), EMPTY_FLOOR, np.uint8)
    unit = max(len(image) / 720, 0.7)
    for line in projection.lines_px() if projection else ():
        stroke(image, line * scale, LINE_COLOUR, unit)
    weight, font = max(round(2 * unit), 1), cv2.FONT_HERSHEY_DUPLEX
    for track in message.tracks:
        assert track.box
        left, top, *_ = box = _scaled(track.box, scale)
        colour = _colour(track)
        ink = (20, 20, 20) if sum(colour) > 420 else (255, 255, 255)
        cv2.rectangle(image, box, colour, 1 if track.predicted else weight)
        for a, b in LIMBS if track.keypoints else ():
            if track.keypoints and (start := track.keypoints[a]) and (end := track.keypoints[b]):
                cv2.line(
                    image,
                    _scaled(start, scale),
                    _scaled(end, scale),
                    (60, 255, 160),
                    1,
                    cv2.LINE_AA,
                )
        label = f"{track.id} {(track.team or '').replace('referee', 'ref')}".strip()
        (text_width, text_height), _ = cv2.getTextSize(label, font, 0.5 * unit, 1)
        top = max(top, text_height + 8)
        cv2.rectangle(
            image,
            (left - weight // 2, top - text_height - 8),
            (left + text_width + 8, top),
            colour,
            -1,
        )
        cv2.putText(image, label, (left + 4, top - 4), font, 0.5 * unit, ink, 1, cv2.LINE_AA)
    return image


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(
            f"--render cannot write {path}. End the name in one of {' '.join(SUFFIXES)}."
        )


class Renderer:
    def __init__(self, path: Path) -> None:
        self._container = av.open(f"file:{path}", "w")
        self._stream: av.VideoStream | None = None
        self._last_pts = -1

    def _start(self, size_px: tuple[int, int]) -> av.VideoStream:
        stream = self._container.add_stream(
            "libx264", options={"preset": "veryfast", "crf": "20", "bf": "0"}
        )
        stream.width, stream.height = (side // 2 * 2 for side in size_px)
        stream.time_base = stream.codec_context.time_base = TICK
        stream.codec_context.thread_count = 1  # the loop's own, so --threads holds
        return stream

    def write(self, frame: Frame, message: Tracks, projection: Projection | None) -> None:
        self._stream = self._stream or self._start(frame.size_px)
        planes: Image = cv2.cvtColor(drawn(frame, message, projection), cv2.COLOR_RGB2YUV_I420)
        out = av.VideoFrame.from_ndarray(planes, "yuv420p")
        out.pts = self._last_pts = max(round(frame.time_s / TICK), self._last_pts + 1)
        out.time_base = TICK
        self._container.mux(self._stream.encode(out))

    def close(self) -> None:
        if self._stream:
            self._container.mux(self._stream.encode(None))
        self._container.close()
