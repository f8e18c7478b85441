"""Made-up floors from above, in every colour scheme, and the lines that other sports add."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.brush import Colour, fill, lettering, shade
from edge.geometry import transform_points
from edge.layouts import CIRCLE_RADIUS_M, BasketballCourt, arc, rectangle
from tools.training.colours import log_uniform

PX_PER_M = 30
WOODS = np.array([[228, 184, 128], [238, 212, 168], [196, 136, 78], [170, 150, 115]])


@dataclass(frozen=True)
class Floor:
    court: BasketballCourt
    image: Image
    court_to_image: Floats
    edge_m: Floats  # half its length and width, out to the walls
    lane: Colour


def any_colour(rng: Generator) -> Colour:
    if rng.random() < 0.3:
        return [rng.choice([20.0, 45, 130, 235])] * 3
    return rng.uniform(0, 255, 3).tolist()


def any_words(rng: Generator) -> str:
    return "".join(rng.choice(list(string.ascii_uppercase + "  "), rng.integers(3, 11)))


def any_part(photos: Sequence[Image], size: tuple[int, int], rng: Generator) -> Image:
    photo = photos[int(rng.integers(len(photos)))]
    height, width = (np.array(photo.shape[:2]) * rng.uniform(0.5, 1, 2)).astype(int)
    top, left = rng.integers(len(photo) - height + 1), rng.integers(photo.shape[1] - width + 1)
    return cv2.resize(photo[top : top + height, left : left + width], size)


def _logo(image: Image, at_px: Floats, radius_px: float, photo: Image, rng: Generator) -> None:
    """A photo in flat colours, a jagged badge or a name."""
    angles = np.linspace(0, 2 * np.pi, rng.integers(5, 30), endpoint=False)
    reach = radius_px * (1 - rng.uniform(0, rng.uniform(0, 0.7), (len(angles), 1)))
    badge = at_px + reach * np.column_stack([np.cos(angles), np.sin(angles) * rng.uniform(0.5, 1)])
    if rng.random() < 0.7:
        mask = np.zeros(image.shape[:2], np.uint8)
        fill(mask, badge, [255])
        left, top, width, height = cv2.boundingRect(mask)
        if width:
            tones = np.array([any_colour(rng) for _ in range(3)], np.uint8)
            flat = tones[cv2.resize(photo[..., 1], (width, height)).astype(int) // 86]
            part = np.s_[top : top + height, left : left + width]
            cv2.copyTo(flat, mask[part], image[part])
    if rng.random() < 0.7:
        lettering(image, any_words(rng), at_px, radius_px * rng.uniform(0.2, 0.5), any_colour(rng))


def _grain(size: tuple[int, int], rng: Generator) -> Floats:
    """Planks or parquet, under uneven lamps."""
    across, along = (
        (rng.integers(60, 300), 25) if rng.random() < 0.8 else (size[1] // 45, size[0] // 45)
    )
    planks = rng.normal(1, rng.uniform(0, 0.07), (across, along)).astype(np.float32)
    lamps = rng.normal(1, rng.uniform(0.01, 0.08), (5, 8)).astype(np.float32)
    return cv2.resize(planks, size, interpolation=cv2.INTER_NEAREST) * cv2.resize(lamps, size)


def make_floor(court: BasketballCourt, photos: Sequence[Image], rng: Generator) -> Floor:
    edge_m = court.outline()[2] + [log_uniform(rng, 1, 7), log_uniform(rng, 0.8, 5)]
    size = (2 * edge_m * PX_PER_M).astype(int).tolist()
    to_px = np.array([[PX_PER_M, 0, size[0] / 2], [0, PX_PER_M, size[1] / 2], [0, 0, 1]])
    wood = (rng.dirichlet([0.6] * len(WOODS)) @ WOODS).tolist()
    wood = any_colour(rng) if rng.random() < 0.15 else wood
    paints = [any_colour(rng), any_colour(rng), shade(wood, rng.uniform(0.7, 1.15))]
    image = np.empty((size[1], size[0], 3), np.uint8)
    cv2.rectangle(image, (0, 0), size, wood if rng.random() < 0.5 else any_colour(rng), -1)

    def paint(shape_m: Floats, colour: Colour) -> None:
        for end in (1, -1):
            fill(image, transform_points(to_px, shape_m * (end, 1)), colour)

    def perhaps(chance: float, shape_m: Floats, odds: Sequence[float]) -> Colour:
        colour = paints[rng.choice(3, p=odds)] if rng.random() < chance else None
        if colour:
            paint(shape_m, colour)
        return colour or wood

    perhaps(0.75, court.outline(log_uniform(rng, 0.4, 4)), (0.7, 0.2, 0.1))
    paint(court.outline(), wood)
    perhaps(0.35, court.three_point_line(), (0.05, 0.15, 0.8))
    lane = perhaps(0.72, court.lane(), (0.7, 0.2, 0.1))
    perhaps(0.15 * (court.lane_width_m > 4), court.lane() * (1, 0.75), (0.2, 0.4, 0.4))
    circle = arc((court.free_throw_x_m, 0), CIRCLE_RADIUS_M)
    perhaps(0.35, circle[12:37] if rng.random() < 0.6 else circle, (0.4, 0.4, 0.2))
    perhaps(0.5, arc((0, 0), CIRCLE_RADIUS_M), (0.6, 0.3, 0.1))
    x, y = court.outline()[2]
    spots = [(0.7, (0.0, 0.0), log_uniform(rng, 1.2, 5.5))]
    for end in (1, -1):
        spots += [(0.3, (end * court.free_throw_x_m, 0), 1.7)]
        spots += [(0.4, (end * rng.uniform(2, 9), s * rng.uniform(4, 7)), 1.6) for s in (1, -1)]
        spots += [(0.4, (end * rng.uniform(0, 12), s * (y + 0.9)), 1.3) for s in (1, -1)]
        spots += [(0.4, (end * (x + 1.1), rng.uniform(-6, 6)), 1.0) for _ in range(4)]
    for chance, spot_m, radius_m in spots:
        if rng.random() < chance:
            at_px, photo = (
                transform_points(to_px, np.array(spot_m)),
                any_part(photos, (64, 64), rng),
            )
            _logo(image, at_px, radius_m * PX_PER_M, photo, rng)
    image = cv2.multiply(image, cv2.merge([_grain(size, rng)] * 3), dtype=cv2.CV_8U)
    return Floor(court, image, to_px, edge_m, lane)


def minor_lines(court: BasketballCourt, rng: Generator) -> list[Floats]:
    """Basketball's own lines that the layout leaves out, at both ends."""
    dashed = arc((court.free_throw_x_m, 0), CIRCLE_RADIUS_M, -np.pi / 2, np.pi / 2)
    lines = [arc((court.basket_x_m, 0), 1.25, np.pi / 2, 3 * np.pi / 2)]
    lines += [dashed[i : i + 4] for i in range(0, 48, 7)] * (rng.random() < 0.4)
    for side in (1, -1):
        y, lane_y = side * court.width_m / 2, side * court.lane_width_m / 2
        lines += [np.array([[5.8, y], [5.8, y - side * rng.uniform(0.1, 0.9)]])]
        lines += [
            np.add([[0, lane_y], [0, lane_y + side * 0.2]], (court.free_throw_x_m + step, 0))
            for step in (0.9, 1.8, 2.7, 3.6)
        ]
    return [line * (end, 1) for line in lines for end in (1, -1)]


def other_sport(court: BasketballCourt, rng: Generator) -> list[Floats]:
    """Volleyball, handball, badminton, a cross court or another league's three-point line."""
    x, sport = court.length_m / 2, rng.integers(5)
    if sport == 0:
        lines = [rectangle(0, -4.5, 9, 4.5), rectangle(0, -4.5, 3, 4.5)]
    elif sport == 1:
        goal = (x + rng.uniform(0, 6), 0)
        lines = [arc(goal, radius, np.pi / 2, 3 * np.pi / 2) for radius in (7, 10)]
    elif sport == 2:
        left = rng.uniform(0, 7)
        lines = [rectangle(left + i, -j, left + 6.1 - i, j) for i, j in ((0, 6.7), (0.46, 2))]
    elif sport == 3:
        middle = rng.uniform(5, 9)
        lines = [rectangle(middle - 5, -8, middle + 5, 8), arc((middle, 0), 1.8)]
        lines += [rectangle(middle - 1.8, side * 3, middle + 1.8, side * 8) for side in (1, -1)]
    else:
        radius = court.three_radius_m - rng.uniform(0.5, 0.9)
        lines = [arc((court.basket_x_m, 0), radius, np.pi / 2 - 0.2, 3 * np.pi / 2 + 0.2)]
    return [line * (end, 1) for line in lines for end in (1, -1)]
