"""Calibrating on the page: a frozen frame, and the landmarks clicked in it."""

import uuid
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from edge import layouts
from edge.arrays import Image
from edge.court.calibration import Calibration
from edge.court.scenery import Scenery
from edge.court.survey import survey
from edge.errors import UserError
from edge.picture import Picture
from edge.publish.board import Noticeboard

MOST_FROZEN = 3


class Clicks(msgspec.Struct):
    frozen: str
    court: str
    points: Annotated[dict[str, tuple[float, float]], Meta(max_length=100)]
    """By landmark, as shares of the picture's width and height."""


class Clicking:
    def __init__(self, pitch_size_m: tuple[float, float]) -> None:
        self._pitch_size_m = pitch_size_m
        self._frozen: dict[tuple[str, str], Picture] = {}

    def freeze(self, board: Noticeboard) -> tuple[str, Image]:
        if not board.scene or not (picture := board.scene[0].picture):
            raise UserError("There is no picture yet. Check the camera.")
        key = uuid.uuid4().hex
        self._frozen = dict([*self._frozen.items(), ((board.name, key), picture)][-MOST_FROZEN:])
        width, height = picture.size_px
        return key, picture.rgb(picture.whole, (width // 2 * 2, height // 2 * 2))

    def fit(self, board: Noticeboard, clicks: Clicks, saving: bool) -> dict[str, object]:
        if not (picture := self._frozen.get((board.name, clicks.frozen))):
            raise UserError("That picture is no longer kept. Freeze a new one.")
        if clicks.court not in layouts.COURTS or board.court not in ("auto", "none", clicks.court):
            raise UserError(f"This camera is set to the {board.court} court.")
        court, names = layouts.named(clicks.court, self._pitch_size_m), list(clicks.points)
        landmarks = court.landmarks()
        if not landmarks.keys() >= set(names):
            raise UserError("Not all of those landmarks are on this court.")
        points = np.reshape([(*clicks.points[n], *landmarks[n]) for n in names], (-1, 4))
        points = points * (*picture.size_px, 1, 1)
        found = survey(points, [f"the {name}" for name in names], picture.size_px, [court])
        if saving and board.recalibrate:
            board.recalibrate(Calibration(found.projection, found.error_m, Scenery.of(picture)))
        return {
            "lines": [
                (line / picture.size_px).round(5).tolist() for line in found.projection.lines_px()
            ],
            "error": found.error_m,
            "lens": found.projection.lens is not None,
            "misclicks": [names[row] for row in found.misclicks],
        }
