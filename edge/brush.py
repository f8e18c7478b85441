"""Smooth shapes at fractional pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Floats, Image

Colour = Sequence[float]
FRACTION_BITS = 4


def _fixed(points_px: Floats) -> Floats:
    return np.rint((points_px - 0.5) * 2**FRACTION_BITS).astype(np.int32)


def shade(colour: Colour, light: float) -> Colour:
    return [min(channel * light, 255) for channel in colour]


def fill(image: Image, points_px: Floats, colour: Colour) -> None:
    cv2.fillPoly(image, [_fixed(points_px)], colour, cv2.LINE_AA, FRACTION_BITS)


def stroke(image: Image, points_px: Floats, colour: Colour, width_px: float) -> None:
    width = max(1, round(width_px))
    cv2.polylines(image, [_fixed(points_px)], False, colour, width, cv2.LINE_AA, FRACTION_BITS)


def disc(image: Image, centre_px: Floats, radius_px: float, colour: Colour) -> None:
    radius = round(max(radius_px - 0.5, 0) * 2**FRACTION_BITS)
    cv2.circle(image, _fixed(centre_px).tolist(), radius, colour, -1, cv2.LINE_AA, FRACTION_BITS)


def lettering(image: Image, text: str, centre_px: Floats, height_px: float, colour: Colour) -> None:
    font, weight = cv2.FONT_HERSHEY_DUPLEX, max(1, round(height_px / 8))
    scale = height_px / cv2.getTextSize("H", font, 1, weight)[0][1]
    (width, height), _ = cv2.getTextSize(text, font, scale, weight)
    corner = (round(centre_px[0] - width / 2), round(centre_px[1] + height / 2))
    cv2.putText(image, text, corner, font, scale, colour, weight, cv2.LINE_AA)
