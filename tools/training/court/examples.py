"""What the court network trains on: real courts re-aimed and repainted, made-up ones, and none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.body import STRIDE_PX
from edge.brush import fill
from edge.court.sighting import COURT_INPUT_PX
from edge.geometry import scaling, transform_points
from edge.layouts import BASKETBALL, FIBA, BasketballCourt
from edge.simulate.arena import lay
from tools.training.colours import degrade, log_uniform, recolour
from tools.training.court.floors import any_colour, any_part, make_floor, other_sport
from tools.training.court.views import Props, add_graphics, draw_lines, make_view
from tools.training.cutouts import load_cutouts, stands_alone
from tools.training.stills import load, read_image, read_labels

REAL_SHARE, NO_COURT_SHARE = 0.36, 0.04
LAYOUT_ODDS = (0.4, 0.32, 0.14, 0.14)
VIEWS_OF_A_FLOOR = 24
PHOTOS = 500
TRUST_M = 3.5
EVERYWHERE = np.array([-np.inf, np.inf])
MIRROR = np.array([[-1, 0, COURT_INPUT_PX[0]], [0, 1, 0], [0, 0, 1]])
STILL_WIDTH_PX = 640


@dataclass(frozen=True)
class RealCourt:
    image: Image
    court: BasketballCourt
    court_to_image: Floats  # its third coordinate is roughly the distance in metres
    venue: str
    trusted_x_m: Floats  # the labels are a fit to these points, and stray beyond them


def _real_courts(folder: Path) -> list[RealCourt]:
    courts = []
    for row in read_labels(folder, "train"):
        if "court_points" in row:
            points, image = np.array(row["court_points"]), read_image(folder / row["file"])
            shrink = STILL_WIDTH_PX / image.shape[1]
            image = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            to_image, _ = cv2.findHomography(points[:, 2:], points[:, :2] * shrink)
            to_image *= 20 / (to_image[2] @ (*points[:, 2:].mean(axis=0), 1))
            trusted = np.array([points[:, 2].min() - TRUST_M, points[:, 2].max() + TRUST_M])
            courts.append(RealCourt(image, FIBA, to_image, row["group"], trusted))
    return courts


def _props(stills: Path, work: Path) -> Props:
    photos = [
        cv2.resize(read_image(stills / "coco" / row["file"]), (400, 300))
        for row in read_labels(stills / "coco", "train")
        if not row.get("sports")
    ][:PHOTOS]
    stands = [
        read_image(stills / "courts" / row["file"])[:top]
        for row in read_labels(stills / "courts", "train")
        if (top := int(min(y for _, y in row["floor"]))) > 80
    ]
    games = load(stills / "basketball", "train")
    cutouts = load_cutouts(games, stands_alone, work / "cutouts-basketball.pickle")
    return Props(photos, stands, [cutout.image for cutout in cutouts])


def _repainted(real: RealCourt, rng: Generator) -> Image:
    """Five venues must stand for every colour scheme."""
    image, court, to_image = real.image.copy(), real.court, real.court_to_image
    for shape_m in (court.lane(), court.three_point_line(), court.outline()):
        if rng.random() < 0.25:
            mask = np.zeros(image.shape[:2], np.uint8)
            for end in (1, -1):
                if ((shape_m * (end, 1)) @ to_image[2, :2] + to_image[2, 2]).min() > 1:
                    fill(mask, transform_points(to_image, shape_m * (end, 1)), [255])
            tinted = cv2.transform(image, np.diag(rng.uniform(0.35, 1.3, 3)))
            cv2.copyTo(tinted, (mask > 127).view(np.uint8), image)
    if rng.random() < 0.25:
        lined = image.copy()
        draw_lines(lined, to_image, other_sport(court, rng), any_colour(rng), 1)
        image = cv2.addWeighted(image, 0.6, lined, 0.4, 0)
    return image


def _reaimed(
    real: RealCourt, side: int, props: Props, rng: Generator
) -> tuple[Image, Floats, Image]:
    """Panned, zoomed and, for a `side` of -1, mirrored; also which pixels come from the still."""
    zoom = COURT_INPUT_PX[0] / STILL_WIDTH_PX * log_uniform(rng, 0.82, 1.45)
    warp = np.diag([zoom * side, zoom * log_uniform(rng, 0.85, 1.25), 1])
    warp[:2, :2] += rng.normal(0, 0.025, (2, 2))
    warp[2, :2] = rng.normal(0, 1.5e-4, 2)
    before, after = np.eye(3), np.eye(3)
    before[:2, 2] = -np.array(real.image.shape[1::-1]) * rng.normal((0.5, 0.52), (0.12, 0.08))
    after[:2, 2] = np.array(COURT_INPUT_PX) / 2
    warp = after @ warp @ before
    image = any_part(props.photos, COURT_INPUT_PX, rng) * np.uint8(rng.random() < 0.5)
    shown = np.zeros(COURT_INPUT_PX[::-1], np.uint8)
    lay(image, _repainted(real, rng), warp)
    fill(
        shown,
        transform_points(
            warp, np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * real.image.shape[1::-1]
        ),
        [1],
    )
    return image, warp @ real.court_to_image @ scaling(side, 1), shown


class Examples:
    def __init__(self, stills: Path, work: Path) -> None:
        self._real, self._props = _real_courts(stills / "courts"), _props(stills, work)
        venues = Counter(real.venue for real in self._real)
        odds = np.array([min(venues[real.venue], 25) / venues[real.venue] for real in self._real])
        self._odds = odds / odds.sum()

    def __call__(self, rng: Generator) -> Iterator[dict[str, Floats]]:
        props = self._props
        floors = [make_floor(court, props.photos, rng) for court in BASKETBALL * 3]
        views: list[tuple[BasketballCourt, Image, Floats]] = []
        while True:
            shown, trusted = np.ones(COURT_INPUT_PX[::-1], np.uint8), EVERYWHERE
            if rng.random() < REAL_SHARE:
                real, side = (
                    self._real[rng.choice(len(self._real), p=self._odds)],
                    rng.choice([-1, 1]),
                )
                court, (image, to_image, shown) = real.court, _reaimed(real, side, props, rng)
                trusted = np.sort(real.trusted_x_m * side)
            elif len(views) > 100:  # drawing is the dear part, so each view serves twice
                court, image, to_image = views.pop(rng.integers(len(views)))
            else:
                if rng.random() < 1 / VIEWS_OF_A_FLOOR:
                    court = BASKETBALL[rng.choice(len(BASKETBALL), p=LAYOUT_ODDS)]
                    floors = [*floors[1:], make_floor(court, props.photos, rng)]
                floor = floors[rng.integers(len(floors))]
                court, (image, to_image) = floor.court, make_view(floor, props, rng)
                views.append((court, cv2.flip(image, 1), MIRROR @ to_image @ scaling(-1, 1)))
            if rng.random() < NO_COURT_SHARE:
                image, shown = any_part(props.photos, COURT_INPUT_PX, rng), shown * 0
            add_graphics(image, rng)
            image = degrade(recolour(image, rng), rng)
            if rng.random() < 0.08:  # a narrower picture is padded on its right
                edge = int(COURT_INPUT_PX[0] * rng.uniform(0.7, 1))
                image[:, edge:] = shown[:, edge:] = 0
            yield {
                "image": image,
                "court_to_image": to_image.astype(np.float32),
                "trusted_x_m": trusted,
                "layout": np.array(BASKETBALL.index(court)),
                "shown": shown[STRIDE_PX // 2 :: STRIDE_PX, STRIDE_PX // 2 :: STRIDE_PX].copy(),
            }
