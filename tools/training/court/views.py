"""Made-up views of a made-up floor: a camera anywhere, walls, lines, people and graphics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.brush import Colour, lettering, stroke
from edge.court.sighting import COURT_INPUT_PX
from edge.layouts import Marking, resampled
from edge.simulate.arena import Decor, draw_basket, lay
from edge.simulate.camera import Camera
from tools.training.colours import log_uniform
from tools.training.court.floors import (
    Floor,
    any_colour,
    any_part,
    any_words,
    minor_lines,
    other_sport,
)

FINE_PX = (2 * COURT_INPUT_PX[0], 2 * COURT_INPUT_PX[1])
"""Drawn at twice the size, since most lines are thinner than a pixel."""
LEAST_DEPTH_M = 1.5


@dataclass(frozen=True)
class Props:
    photos: Sequence[Image]
    stands: Sequence[Image]  # what real stills show above their floors
    people: Sequence[Image]  # RGBA


def any_camera(floor: Floor, rng: Generator) -> Camera:
    """A broadcast's, high and far, or a gym's, low and close."""
    if rng.random() < 0.55:
        y = rng.uniform(14, 36)
        position = (rng.normal(0, 1.5), y, y * rng.uniform(0.17, 0.55))
        aim = (rng.uniform(-11.5, 11.5), rng.uniform(-3.5, 2.5), rng.uniform(0.3, 2))
        span_m = rng.uniform(13, 25) if rng.random() < 0.85 else rng.uniform(25, 42)
        focal, roll = np.linalg.norm(np.subtract(aim, position)) / span_m, 0.008
    else:
        x = rng.normal(0, 3) if rng.random() < 0.6 else rng.uniform(-17, 17)
        position = (
            x,
            floor.court.width_m / 2 + log_uniform(rng, 0.5, 12),
            log_uniform(rng, 1.7, 8),
        )
        aim = (rng.uniform(-12.5, 12.5), rng.uniform(-3, 3), rng.uniform(-0.5, 2.2))
        focal, roll = log_uniform(rng, 0.5, 1.7), 0.025
    return Camera(position, aim, float(focal) * FINE_PX[0], FINE_PX, rng.normal(0, roll))


def draw_lines(
    image: Image, court_to_image: Floats, lines: Sequence[Floats], colour: Colour, width_px: float
) -> None:
    for line in lines:
        rays = (resampled(line, 12) if len(line) == 2 else line) @ court_to_image[:, :2].T
        rays += court_to_image[:, 2]
        ahead = rays[:, 2] > LEAST_DEPTH_M
        for part in np.split(rays, np.flatnonzero(np.diff(ahead)) + 1):
            if part[0, 2] > LEAST_DEPTH_M:
                stroke(image, part[:, :2] / part[:, 2:], colour, width_px)


def _paint_lines(image: Image, camera: Camera, floor: Floor, rng: Generator) -> Image:
    painted, court, to_image = image.copy(), floor.court, camera.court_to_image
    width_px = float(camera.project(np.array(camera.aim_m))[1]) * rng.uniform(0.015, 0.045)
    for _ in range(rng.choice([0, 0, 0, 1, 2, 3])):
        draw_lines(painted, to_image, other_sport(court, rng), any_colour(rng), width_px)
    colour = [[250] * 3, [20] * 3, any_colour(rng)][rng.integers(3)]
    in_lane = [250] * 3 if sum(floor.lane) < 380 and rng.random() < 0.7 else colour
    draw_lines(painted, to_image, minor_lines(court, rng), in_lane, width_px)
    for kind, line in court.markings().items():
        if rng.random() > (0.3 if kind == Marking.CENTRE_CIRCLE else 0.02):
            own = in_lane if Marking.LANE_FAR <= kind <= Marking.FREE_THROW else colour
            draw_lines(painted, to_image, [line, line * (-1, 1)], own, width_px)
    strength = rng.uniform(0.35, 1)
    return cv2.addWeighted(painted, strength, image, 1 - strength, 0)


def _put_up_boards(
    image: Image, camera: Camera, floor: Floor, props: Props, rng: Generator
) -> None:
    x, y = floor.edge_m
    for start, end in (((-x, -y), (x, -y)), ((-x, y / 2), (-x, -y)), ((x, -y), (x, y / 2))):
        corners = np.array([[*start, 0], [*end, 0]])
        if rng.random() < 0.4 or (camera.project(corners)[1] < 0).any():
            continue
        board, height_m = any_part(props.photos, (512, 32), rng), log_uniform(rng, 0.7, 3)
        if rng.random() < 0.7:
            board[:] = any_colour(rng)
            lettering(board, any_words(rng) * 4, np.array([256, 16]), 16, any_colour(rng))
        down = np.array([0, 0, -height_m])
        along = corners[1] - corners[0]
        lay(image, board, camera.plane_to_image(corners[0] - down, along / 512, down / 32))


def paste(image: Image, person: Image, foot_px: Floats, height_px: float, rng: Generator) -> None:
    if not 8 < height_px < len(image):
        return
    size = np.array([person.shape[1] * height_px / len(person), height_px]).astype(int)
    left, top = (foot_px - size * (0.5, 0.91)).astype(int)
    area = image[max(top, 0) : max(top + size[1], 0), max(left, 0) : max(left + size[0], 0)]
    if area.size:
        patch = cv2.resize(person, size.tolist())[max(-top, 0) :, max(-left, 0) :]
        patch = patch[: area.shape[0], : area.shape[1]]
        cv2.copyTo(patch[..., rng.permutation(3)], (patch[..., 3] > 127).view(np.uint8), area)


def _add_people(image: Image, camera: Camera, floor: Floor, props: Props, rng: Generator) -> None:
    x, y = floor.court.outline()[2]
    spots = [rng.normal(camera.aim_m[:2], (4, 3.5), (rng.integers(14), 2)).clip((-x, -y), (x, y))]
    for side in (1, -1):
        for low, high in (((-x, y), (x, y)), ((x, -y), (x, y))):
            if rng.random() < 0.45:
                row = rng.uniform(low, high, (rng.integers(5, 35), 2))
                spots.append(side * row * (1 + rng.uniform(0.05, 0.3)))
    feet_px, metre_px = camera.project(np.insert(np.vstack(spots), 2, 0, axis=1))
    for i in np.argsort(metre_px):
        person = props.people[int(rng.integers(len(props.people)))]
        paste(image, person, feet_px[i] / 2, metre_px[i] / 2 * rng.uniform(1.6, 2.4), rng)


def add_graphics(image: Image, rng: Generator) -> None:
    """A score graphic, a railing and black bars, each now and then."""
    size = np.array(image.shape[1::-1])
    if rng.random() < 0.4:
        corner = size * rng.uniform((0, 0.75), (0.6, 0.9))
        span = size * rng.uniform((0.2, 0.06), (0.7, 0.14))
        box = [int(v) for v in (*corner, *span)]
        cv2.rectangle(image, box, any_colour(rng), -1)
        lettering(image, any_words(rng), corner + span / 2, span[1] / 3, any_colour(rng))
    if rng.random() < 0.12:
        rail, colour = (
            size * np.array([[0, 1], [1, 1]]) * rng.uniform(0.65, 1.1, (2, 1)),
            any_colour(rng),
        )
        stroke(image, rail, colour, rng.uniform(1, 5))
        for post in resampled(rail, int(rng.integers(3, 12))):
            stroke(image, post + np.array([[0, 0], [0, size[1]]]), colour, 2)


def make_view(floor: Floor, props: Props, rng: Generator) -> tuple[Image, Floats]:
    """A picture, and the homography from the court to it."""
    camera = any_camera(floor, rng)
    backdrop = any_part(props.stands if rng.random() < 0.6 else props.photos, (512, 200), rng)
    image = cv2.resize(backdrop, FINE_PX)
    # Floor behind the camera would be drawn upside down above the horizon.
    a, b, c = np.linalg.inv(camera.court_to_image)[2]
    sky = int(np.clip(max(-c / b, -(c + a * FINE_PX[0]) / b) + 1, 0, FINE_PX[1] - 8))
    lowered = np.array([[1, 0, 0], [0, 1, -sky], [0, 0, 1]]) @ camera.court_to_image
    lay(image[sky:], floor.image, lowered @ np.linalg.inv(floor.court_to_image))
    image = _paint_lines(image, camera, floor, rng)
    _put_up_boards(image, camera, floor, props, rng)
    for end in (1, -1):
        ahead = 0 < camera.project(np.array([end * floor.court.basket_x_m, 0, 2]))[1] < 200
        if ahead and rng.random() < 0.8:
            draw_basket(image, camera, floor.court, end, Decor(accent=any_colour(rng)))
    image = cv2.resize(image, COURT_INPUT_PX, interpolation=cv2.INTER_AREA)
    shine = rng.uniform(0, 0.22)  # varnish mirrors the hall, smeared downwards
    mirrored = cv2.resize(
        cv2.resize(backdrop[::-1], (96, 6), interpolation=cv2.INTER_AREA), COURT_INPUT_PX
    )
    image = cv2.addWeighted(image, 1 - shine / 2, mirrored, shine, 0)
    _add_people(image, camera, floor, props, rng)
    return image, replace(
        camera, focal_px=camera.focal_px / 2, size_px=COURT_INPUT_PX
    ).court_to_image
