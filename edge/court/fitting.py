"""Laying a court's lines on the marks that were seen of them, by robust least squares."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from edge.arrays import Floats
from edge.court.sighting import COURT_INPUT_PX, Marks, Places, Sighting
from edge.layouts import CIRCLE_RADIUS_M, BasketballCourt, Marking

UNIT_PX = COURT_INPUT_PX[0] / 2
TO_UNIT = np.array([[1, 0, -UNIT_PX], [0, 1, -COURT_INPUT_PX[1] / 2], [0, 0, UNIT_PX]]) / UNIT_PX
LEAST_ERROR_PX = 0.35
WIDENINGS = (8, 4, 2, 1, 1, 1)
"""Of what counts as a near miss, step by step, so that a rough start finds its lines."""
NEAR_MISS = 1.5
"""In expected errors."""
PLACE_WEIGHT = 0.025
"""The rough places err together, so all of them count as about one."""
MARKS_ERRING_TOGETHER = 9
LEAST_PLACES, LEAST_MARKS = 20, 80
LEAST_AGREEMENT, MOST_COST, MOST_DOUBT_M, MOST_BLUR_PX = 0.88, 0.62, 0.2, 1.55
"""A fisheye, a close-up or a view from the end of the court fails at least one of these."""


@dataclass(frozen=True)
class Fit:
    court: BasketballCourt
    image_to_court: Floats  # from the network's pixels
    agreement: float  # share of the marks that lie on their lines
    cost: float  # the mean robust loss of the marks; lower is the better layout
    doubt_m: float  # the median deviation to be expected over the floor in view
    blur_px: float  # the median error that the network expects of its own marks

    @property
    def is_sure(self) -> bool:
        return (
            self.agreement >= LEAST_AGREEMENT
            and self.cost <= MOST_COST
            and self.doubt_m <= MOST_DOUBT_M
            and self.blur_px <= MOST_BLUR_PX
        )


@cache
def _shapes(court: BasketballCourt) -> Floats:
    """For each kind of line: a x + b y + c, or a circle's x and radius, on the right-hand half."""
    x, y, lane_y = court.length_m / 2, court.width_m / 2, court.lane_width_m / 2
    shapes = {
        Marking.FAR_SIDELINE: (0, 1, y, 0, 0),
        Marking.NEAR_SIDELINE: (0, 1, -y, 0, 0),
        Marking.HALFWAY: (1, 0, 0, 0, 0),
        Marking.CENTRE_CIRCLE: (0, 0, 0, 0, CIRCLE_RADIUS_M),
        Marking.BASELINE: (1, 0, -x, 0, 0),
        Marking.THREE_POINT: (0, 0, 0, court.basket_x_m, court.three_radius_m),
        Marking.LANE_FAR: (0, 1, lane_y, 0, 0),
        Marking.LANE_NEAR: (0, 1, -lane_y, 0, 0),
        Marking.FREE_THROW: (1, 0, -court.free_throw_x_m, 0, 0),
        Marking.FREE_THROW_CIRCLE: (0, 0, 0, court.free_throw_x_m, CIRCLE_RADIUS_M),
    }
    return np.array([shapes[kind] for kind in Marking], float).T


def _off_line(court: BasketballCourt, marks: Marks, points_m: Floats) -> tuple[Floats, Floats]:
    """Each point's signed distance from its mark's line, and the direction in which that grows."""
    a, b, c, centre_x, radius = _shapes(court)[:, marks.kinds]
    x, y = np.abs(points_m[:, 0]), points_m[:, 1]
    reach = np.hypot(x - centre_x, y) + 1e-9
    corner_x = court.basket_x_m - (court.three_radius_m**2 - court.three_corner_m**2) ** 0.5
    in_corner = (marks.kinds == Marking.THREE_POINT) & (x > corner_x)
    curved = (radius > 0) & ~in_corner
    a = np.where(curved, (x - centre_x) / reach, a)
    b = np.where(curved, y / reach, np.where(in_corner, np.sign(y), b))
    straight = a * x + b * y + c - in_corner * court.three_corner_m
    return np.where(curved, reach - radius, straight), np.column_stack(
        [a * np.sign(points_m[:, 0]), b]
    )


def _rays(points_px: Floats) -> Floats:
    return points_px @ TO_UNIT[:, :2].T + TO_UNIT[:, 2]


def _project(matrix: Floats, rays: Floats) -> tuple[Floats, Floats]:
    """Metres, and each point's third coordinate."""
    mapped = rays @ matrix.T
    depth = np.maximum(mapped[:, 2:], 1e-3)
    return mapped[:, :2] / depth, depth


def _slopes(rays: Floats, points_m: Floats, depth: Floats, directions: Floats) -> Floats:
    """How each point moves in its direction, with each of the matrix's nine entries."""
    pull = np.column_stack([directions, -(directions * points_m).sum(axis=1)]) / depth
    return (pull[:, :, None] * rays[:, None]).reshape(-1, 9)


def _start(places: Places, half_m: Floats) -> Floats | None:
    rays = _rays(places.points_px)
    matrix, _ = cv2.findHomography(rays[:, :2], places.places * half_m, cv2.LMEDS)
    return None if matrix is None else matrix / (matrix[2] @ rays.mean(axis=0))


def fit_court(
    sighting: Sighting,
    court: BasketballCourt,
    expected: tuple[Floats, float] | None = None,
) -> Fit | None:
    """`expected` is a homography from earlier frames, and how many pixels it may be out by."""
    marks, places, half_m = sighting.marks, sighting.places, court.outline()[2]
    if len(places) < LEAST_PLACES or len(marks) < LEAST_MARKS:
        return None
    mark_rays, place_rays = _rays(marks.points_px), _rays(places.points_px.repeat(2, axis=0))
    rays, axes = np.vstack([mark_rays, place_rays]), np.tile(np.eye(2), (len(places), 1))
    if expected:
        matrix = expected[0] @ np.linalg.inv(TO_UNIT)
        matrix /= matrix[2] @ place_rays.mean(axis=0)
        wanted_m = _project(matrix, place_rays[::2])[0].ravel()
    elif (start := _start(places, half_m)) is not None:
        matrix, wanted_m = start, (places.places * half_m).ravel()
    else:
        return None
    count, errors_px = len(marks), np.hypot(marks.errors_px, LEAST_ERROR_PX)
    weights = np.repeat([1 / MARKS_ERRING_TOGETHER, PLACE_WEIGHT], [count, len(axes)])
    # The matrix has no scale of its own, so its depth at the floor's middle is held.
    gauge = np.concatenate([np.zeros(6), place_rays.mean(axis=0)]) * 1e3
    for widening in WIDENINGS[2:] if expected else WIDENINGS:
        points_m, depth = _project(matrix, rays)
        off_m, directions = _off_line(court, marks, points_m[:count])
        off_m = np.append(off_m, (points_m[count:] * axes).sum(axis=1) - wanted_m)
        directions = np.vstack([directions, axes])
        across = (
            directions @ matrix[:2, :2] - (directions * points_m).sum(1)[:, None] * matrix[2, :2]
        )
        metres_a_px = np.hypot(*across.T) / depth[:, 0] / UNIT_PX + 1e-9
        rough_m = expected[1] * metres_a_px[count:] if expected else np.outer(places.errors, half_m)
        errors_m = np.append(errors_px * metres_a_px[:count], rough_m)
        misses = off_m / errors_m
        slopes = _slopes(rays, points_m, depth, directions) / errors_m[:, None]
        trust = weights / (1 + (misses / (NEAR_MISS * widening)) ** 2)
        information = (slopes.T * trust) @ slopes + np.outer(gauge, gauge) + 1e-9 * np.eye(9)
        matrix = matrix - np.linalg.solve(information, (misses * trust) @ slopes).reshape(3, 3)
    floor_slopes = slopes[count:] * errors_m[count:, None]
    variances = (floor_slopes * np.linalg.solve(information, floor_slopes.T).T).sum(axis=1)
    if not np.isfinite(matrix).all() or np.linalg.det(matrix) <= 0:
        return None
    return Fit(
        court,
        matrix @ TO_UNIT,
        float(np.mean(np.abs(misses[:count]) < 2 * NEAR_MISS)),
        float(np.log1p((misses[:count] / NEAR_MISS) ** 2).mean()),
        float(np.sqrt(np.median(np.abs(variances.reshape(-1, 2).sum(axis=1))))),
        float(np.median(marks.errors_px)),
    )
