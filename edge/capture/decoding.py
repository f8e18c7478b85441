"""PyAV's frames as `Picture`s: upright, progressive and with square pixels."""

from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange

from edge.arrays import Image
from edge.errors import UserError
from edge.picture import Picture

LEAST_SIDE_PX, MOST_SIDE_PX = 32, 8192


def check_size(width: int, height: int, least: int = LEAST_SIDE_PX) -> None:
    most = MOST_SIDE_PX
    if not (least <= width <= most and least <= height <= most):
        raise UserError(
            f"The picture is {width}x{height}, and each side must be from {least} to {most} "
            "pixels. "
            "Scale the source."
        )


def _view(plane: Any) -> Image:
    return np.ndarray((plane.height, plane.width), np.uint8, plane, 0, (plane.line_size, 1))


def to_picture(
    frame: av.VideoFrame, pixel_aspect: Fraction | None = None, least_px: int = LEAST_SIDE_PX
) -> Picture:
    """Ordinary video is not copied: the picture's planes are views of the decoder's."""
    check_size(frame.width, frame.height, least_px)
    size = (round(frame.width * (pixel_aspect or 1)), frame.height)
    turns = round(frame.rotation / 90) % 4
    one_field = 2 if frame.interlaced_frame else 1  # two fields are two moments: keep the top one
    if (
        frame.format.name not in ("yuv420p", "yuv422p", "yuv444p")
        or frame.color_range == ColorRange.JPEG
    ):
        frame = frame.reformat(
            format="yuv420p",
            src_color_range=ColorRange(frame.color_range),
            dst_color_range=ColorRange.MPEG,
        )
    y, u, v = (_view(plane)[::one_field] for plane in frame.planes)
    if turns:
        y, u, v = (np.ascontiguousarray(np.rot90(plane, turns)) for plane in (y, u, v))
    return Picture(y, u, v, (size[1], size[0]) if turns % 2 else size)
