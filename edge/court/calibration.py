"""The calibration file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from edge import layouts
from edge.court.scenery import DESCRIPTOR_BYTES, Scenery
from edge.errors import UserError
from edge.projection import Lens, Projection
from edge.storage import write_whole

LARGEST_FILE_BYTES = 1_000_000
SAME_SHAPE = 0.012
"""How far two aspect ratios may differ: 1920x1088 and 854x480 are both 16:9."""
Side = Annotated[int, Meta(ge=1)]
Row = tuple[float, float, float]


class _File(msgspec.Struct, kw_only=True):
    version: Literal[1]
    image_size: tuple[Side, Side]
    court: str
    court_size: tuple[float, float] | None = None
    court_centre: tuple[float, float] = (0, 0)
    image_to_court: tuple[Row, Row, Row]
    lens: Lens | None = None
    error_m: float | None = None
    scenery: bytes = b""


_CORNER = np.dtype([("at", "<f4", 2), ("descriptor", "u1", DESCRIPTOR_BYTES)])


@dataclass(frozen=True)
class Calibration:
    projection: Projection
    error_m: float | None
    scenery: Scenery | None  # of the picture that was calibrated

    def projection_for(self, size_px: tuple[int, int]) -> Projection | None:
        """None for another aspect ratio, which is another view."""
        width, height = self.projection.size_px
        same = abs(size_px[0] * height / (size_px[1] * width) - 1) < SAME_SHAPE
        return self.projection.resized(size_px) if same else None

    def save(self, path: Path) -> None:
        projection, court = self.projection, self.projection.court
        corners = np.zeros(len(self.scenery.corners) if self.scenery else 0, _CORNER)
        if self.scenery:
            corners["at"], corners["descriptor"] = self.scenery.corners, self.scenery.descriptors
        file = _File(
            version=1,
            image_size=projection.size_px,
            court=court.name if court else "none",
            court_size=(court.length_m, court.width_m) if court else None,
            court_centre=projection.centre_m,
            image_to_court=projection.image_to_court.tolist(),
            lens=projection.lens,
            error_m=None if self.error_m is None else round(self.error_m, 3),
            scenery=corners.tobytes(),
        )
        write_whole(path, msgspec.json.format(msgspec.json.encode(file)) + b"\n")

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        with path.open(encoding="utf-8-sig", errors="replace") as text:
            start = text.read(LARGEST_FILE_BYTES)
        try:
            file = msgspec.json.decode(start, type=_File)
            matrix, corners = np.array(file.image_to_court), np.frombuffer(file.scenery, _CORNER)
            if np.linalg.matrix_rank(matrix) < 3 or (file.lens and file.lens.radius_px <= 0):
                raise ValueError("it maps the picture to no floor")
            if file.court not in ("none", "auto", *layouts.COURTS):
                raise ValueError(f"there is no court called {file.court[:40]!r}")
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise UserError(
                f"{path} is not a calibration: {error}. Make one with courtside calibrate."
            ) from None
        # A homography has no sign of its own, but the bottom of a picture is below the horizon.
        matrix *= np.sign(matrix[2] @ (file.image_size[0] / 2, file.image_size[1], 1)) or 1
        court = layouts.named(file.court, file.court_size) if file.court in layouts.COURTS else None
        projection = Projection(matrix, file.image_size, court, file.lens, file.court_centre)
        scenery = Scenery(corners["at"].astype(float), corners["descriptor"].copy())
        return cls(projection, file.error_m, scenery if scenery.is_telling else None)
