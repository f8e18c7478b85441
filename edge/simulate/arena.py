"""Everything that stands still: floor, paint, boards, crowd and baskets."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.brush import Colour, disc, fill, lettering, shade, stroke
from edge.geometry import transform_points
from edge.layouts import CIRCLE_RADIUS_M, RIM_HEIGHT_M, BasketballCourt, arc
from edge.simulate.camera import Camera
from edge.simulate.figure import SKIN_TONES

FLOOR_PX_PER_M, STAND_PX_PER_M = 60, 50
APRON_M = 2.6
BOARD_HEIGHT_M, STAND_LENGTH_M = 0.9, 14


@dataclass(frozen=True)
class Decor:
    wood: Colour = (226, 180, 124)
    paint: Colour = (26, 58, 112)
    lines: Colour = (250, 250, 246)
    accent: Colour = (244, 128, 36)


def paint_floor(court: BasketballCourt, decor: Decor, rng: Generator) -> tuple[Image, Floats]:
    """The floor from above, and the homography from metres to its pixels."""
    half_px = court.outline(APRON_M)[2] * FLOOR_PX_PER_M
    width, height = (2 * half_px).astype(int).tolist()
    to_px = np.array([[FLOOR_PX_PER_M, 0, half_px[0]], [0, FLOOR_PX_PER_M, half_px[1]], [0, 0, 1]])
    planks = rng.normal(1, 0.035, (height // 6, 14)).repeat(8, axis=1)
    planks = np.array([np.roll(row, rng.integers(8)) for row in planks], np.float32)
    light = cv2.resize(planks, (width, height), interpolation=cv2.INTER_NEAREST)
    floor = np.full((height, width, 3), shade(decor.paint, 0.8), np.uint8)
    fill(floor, transform_points(to_px, court.outline()), decor.wood)
    for end in (1, -1):
        fill(
            floor,
            transform_points(to_px, court.three_point_line() * (end, 1)),
            shade(decor.wood, 0.9),
        )
        fill(floor, transform_points(to_px, court.lane() * (end, 1)), decor.paint)
        name_px = transform_points(to_px, np.array([end * 7.5, -court.width_m / 2 - 1.2]))
        lettering(floor, "COURTSIDE", name_px, FLOOR_PX_PER_M, shade(decor.lines, 0.8))
    disc(floor, half_px, CIRCLE_RADIUS_M * FLOOR_PX_PER_M, decor.paint)
    disc(floor, half_px, 1.1 * FLOOR_PX_PER_M, decor.accent)
    for line in court.lines():
        stroke(floor, transform_points(to_px, line), decor.lines, 0.05 * FLOOR_PX_PER_M)
    lamps = cv2.resize(
        rng.uniform(0.93, 1.06, (4, 7)).astype(np.float32),
        (width, height),
        interpolation=cv2.INTER_CUBIC,
    )
    return cv2.multiply(floor, cv2.merge([light * lamps] * 3), dtype=cv2.CV_8U), to_px


def _paint_crowd(width_m: float, decor: Decor, rng: Generator) -> Image:
    unit = STAND_PX_PER_M
    stand = np.full((STAND_LENGTH_M * unit, int(width_m * unit), 3), (16, 17, 24), np.uint8)
    for row_px in np.arange(0, len(stand) + unit / 2, 0.62 * unit):
        light = 0.2 + 0.5 * (row_px / len(stand)) ** 2
        for seat, x_px in enumerate(np.arange(0, stand.shape[1], 0.58 * unit)):
            if seat % 15 == 7 or rng.random() < 0.08:
                continue
            favourite = (decor.paint, decor.accent, decor.lines, (70, 70, 80))[rng.integers(4)]
            shirt = favourite if rng.random() < 0.7 else rng.uniform(30, 200, 3).tolist()
            head = np.array([x_px, row_px - 0.6 * unit]) + rng.normal(0, 2, 2)
            stroke(
                stand,
                head + np.array([[0, 0.33], [0, 0.7]]) * unit,
                shade(shirt, light),
                0.42 * unit,
            )
            disc(stand, head - (0, 2), 0.12 * unit, shade((50, 38, 30), light))
            disc(stand, head, 0.1 * unit, shade(SKIN_TONES[rng.integers(len(SKIN_TONES))], light))
    return cv2.GaussianBlur(stand, (0, 0), 1.2)


def _paint_boards(width_m: float, decor: Decor) -> Image:
    height = round(BOARD_HEIGHT_M * STAND_PX_PER_M)
    boards = np.zeros((height, int(width_m * STAND_PX_PER_M), 3), np.uint8)
    for i, left in enumerate(range(0, boards.shape[1], 6 * height)):
        boards[3:-3, left:] = (decor.accent, (20, 24, 36))[i % 2]
        centre = np.array([left + 3 * height, height / 2])
        lettering(boards, ("COURTSIDE", "LIVE TRACKS")[i % 2], centre, height * 0.45, decor.lines)
    return boards


def lay(view: Image, texture: Image, texture_to_view: Floats) -> None:
    centred = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV counts from pixel centres
    matrix = np.linalg.inv(centred) @ texture_to_view @ centred
    cv2.warpPerspective(texture, matrix, view.shape[1::-1], view, borderMode=cv2.BORDER_TRANSPARENT)


def draw_basket(
    view: Image, camera: Camera, court: BasketballCourt, end: int, decor: Decor
) -> None:
    def at(*points_m: tuple[float, float, float]) -> Floats:
        return camera.project(
            (np.array(points_m) + np.array([court.basket_x_m, 0, 0])) * (end, 1, 1)
        )[0]

    metre = float(camera.project(np.array([end * court.basket_x_m, 0, 2]))[1])
    stroke(view, at((3.2, 0, 0.3), (3.0, 0, 2.6), (0.5, 0, 3.35)), (205, 208, 214), 0.16 * metre)
    stroke(view, at((3.3, 0, 0.3), (3.1, 0, 1.6)), shade(decor.accent, 0.85), 0.6 * metre)
    for half_width, low, high in ((0.9, 2.9, 3.95), (0.3, 3.05, 3.5)):
        corners = [
            (0.38, half_width * s, z)
            for s, z in ((1, low), (1, high), (-1, high), (-1, low), (1, low))
        ]
        stroke(view, at(*corners), (245, 245, 250), 0.04 * metre)
    rim = arc((0, 0), 0.23)
    for x, y in rim[::6]:
        stroke(
            view,
            at((x, y, RIM_HEIGHT_M), (x * 0.5, y * 0.5, RIM_HEIGHT_M - 0.42)),
            (235, 235, 235),
            1,
        )
    stroke(view, at(*((x, y, RIM_HEIGHT_M) for x, y in rim)), (235, 84, 30), 0.04 * metre)


def draw_arena(camera: Camera, court: BasketballCourt, decor: Decor, rng: Generator) -> Image:
    view = np.full((*camera.size_px[::-1], 3), (14, 15, 20), np.uint8)
    floor, court_to_floor = paint_floor(court, decor, rng)
    lay(view, floor, camera.court_to_image @ np.linalg.inv(court_to_floor))
    x, y = court.outline(APRON_M)[2]
    up = np.array([0, 0, 1.0])
    sides = [((-x, y), (-x, -y)), ((x, -y), (x, y)), ((-x, -y), (x, -y))]
    walls = [(np.array([*a, 0]), np.array([*b, 0])) for a, b in sides]
    for stands in (True, False):
        for start, end in walls:
            length = float(np.linalg.norm(end - start))
            along = (end - start) / length
            if stands:  # raked away from the court, and overlapping at the corners
                rise = np.array([along[1], -along[0], 0]) * 0.6 + up * 0.8
                texture, corner = (
                    _paint_crowd(length + 8, decor, rng),
                    start - along * 8 * (along[1] >= 0) * (1 - along[0] / 2),
                )
            else:
                rise, texture, corner = up, _paint_boards(length, decor), start
            top = corner + rise * len(texture) / STAND_PX_PER_M
            lay(
                view,
                texture,
                camera.plane_to_image(top, along / STAND_PX_PER_M, -rise / STAND_PX_PER_M),
            )
    for side in (1, -1):
        draw_basket(view, camera, court, side, decor)
    return view
