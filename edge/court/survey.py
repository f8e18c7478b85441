"""A projection from clicked points and lines, as in the football paper, with a lens if need be.

A point is a row of u, v, x and y. Each known x or y is one equation, so a point somewhere on a
line gives one, and a landmark two. Misses are weighed in pixels, where the clicking erred.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from edge.arrays import Bools, Floats
from edge.errors import UserError
from edge.layouts import BASKETBALL, THREE_ON_THREE, Court, named
from edge.projection import Lens, Projection

MOST_POINTS = 200
LONGEST_HALL_M = 32
FLAT_EQUATIONS = 8
LENS_TERMS = (0, 1, 3, 4)
"""The models tried: no lens; k1; k1 and the centre; and k2 as well."""
EQUATIONS_A_TERM = 3
PLAINLY_BETTER = 0.8
"""A richer model must cut the leave-one-out miss to this share."""
FINE_CLICK, MISCLICK, HOPELESS = 0.0012, 0.01, 0.02
"""Misses, as shares of the picture's width."""
MOST_ERROR = 0.025
"""Of the court's length: 0.7 m in basketball. A worse fit is refused."""
MISCLICK_TIMES_USUAL = 7
LEAST_SPREAD = 2e-3
"""The least singular value that the equations may have, with both planes scaled to unit size."""


@dataclass(frozen=True)
class Survey:
    projection: Projection
    error_m: float | None  # the mean, each point left out in turn; None if none can be spared
    misclicks: dict[int, float]  # rows that were left out, and by how many pixels they miss


def _normalising(points: Floats) -> Floats:
    known = [axis[np.isfinite(axis)] for axis in points.T]
    middle = [axis.mean() if len(axis) else 0 for axis in known]
    scale = 1 / (np.sqrt(np.nanmean((points - middle) ** 2)) + 1e-9)
    return np.array([[scale, 0, -scale * middle[0]], [0, scale, -scale * middle[1]], [0, 0, 1]])


class _Model:
    """Parameters are eight of a normalised homography, then k1, the centre's shift, and k2."""

    def __init__(self, points: Floats, size_px: tuple[int, int]) -> None:
        self.size_px = size_px
        self._from_image, self._from_court = (_normalising(p) for p in np.hsplit(points, 2))

    def projection(self, parameters: Floats) -> Projection:
        k1, x, y, k2 = np.pad(parameters[8:], (0, 12 - len(parameters))).tolist()
        (width, height), radius = self.size_px, float(np.hypot(*self.size_px)) / 2
        lens = Lens((width / 2 + x * radius, height / 2 + y * radius), radius, k1, k2)
        matrix = np.append(parameters[:8], 1).reshape(3, 3) @ self._from_image
        matrix = np.linalg.solve(self._from_court, matrix)
        return Projection(matrix, self.size_px, None, lens if len(parameters) > 8 else None)

    def equations(self, points: Floats, k1: float = 0) -> Floats:
        straight = self.projection(np.append(np.zeros(8), k1)).undistort(points[:, :2])
        image = straight @ self._from_image[:, :2].T + self._from_image[:, 2]
        court = points[:, 2:] * self._from_court[0, 0] + self._from_court[:2, 2]
        rows = np.concatenate([np.tile(np.eye(2), (len(points), 1, 1)), -court[..., None]], axis=2)
        return (rows[..., None] * image[:, None, None]).reshape(-1, 2, 9)[np.isfinite(court)]

    def is_determined(self, points: Floats) -> bool:
        """Judged on exact clicks, since their noise would hide that points are in a line."""
        known = np.isfinite(points[:, 2:])
        if known.sum() < FLAT_EQUATIONS:
            return False
        exact = points.copy()
        if known.all():
            court = points[:, 2:] * self._from_court[0, 0] + self._from_court[:2, 2]
            exact[:, :2] = (court - self._from_image[:2, 2]) / self._from_image[0, 0]
        values = (np.linalg.svd(self.equations(p), compute_uv=False) for p in (points, exact))
        return all(value[7] > LEAST_SPREAD * value[0] for value in values)

    def linear(self, points: Floats, k1: float = 0) -> Floats:
        equations = self.equations(points, k1)
        return np.append(np.linalg.lstsq(equations[:, :8], -equations[:, 8], rcond=None)[0], k1)

    def misses(self, parameters: Floats, points: Floats) -> Floats:
        """In picture widths: towards the landmark, or straight towards the line."""
        places, jacobians = self.projection(parameters).linearised(points[:, :2])
        miss_m = places - points[:, 2:]
        to_line = np.nan_to_num(miss_m / (np.linalg.norm(jacobians, axis=2) + 1e-12))
        to_point = np.linalg.solve(jacobians + 1e-12 * np.eye(2), miss_m[..., None])[..., 0]
        return np.where(np.isnan(to_point), to_line, to_point) / self.size_px[0]

    def distances(self, parameters: Floats, points: Floats) -> Floats:
        return np.linalg.norm(self.misses(parameters, points), axis=1)

    def refined(self, start: Floats, terms: int, points: Floats, loss: str = "linear") -> Floats:
        def residuals(parameters: Floats) -> Floats:
            # A lens is nearly centred, and a weak one says nothing about where.
            leash = parameters[9:] * FINE_CLICK * 4
            return np.append(self.misses(parameters, points), leash) / (2 * FINE_CLICK)

        start = np.pad(start, (0, 4))[: 8 + terms]
        return least_squares(residuals, start, loss=loss, max_nfev=30, ftol=1e-4).x


def _affordable(points: Floats) -> list[int]:
    spare = np.isfinite(points[:, 2:]).sum() - FLAT_EQUATIONS
    return [terms for terms in LENS_TERMS if not terms or spare > EQUATIONS_A_TERM * terms]


def _misclicks(model: _Model, points: Floats) -> tuple[Floats, Bools]:
    """A fit that the worst quarter of the points cannot pull, and those that it plainly misses."""
    rng, terms = np.random.default_rng(0), _affordable(points)[-1]
    equations = np.isfinite(points[:, 2:]).sum(axis=1)
    doubtful = min(len(points) // 4, (equations.sum() - FLAT_EQUATIONS - 2) // 2)
    starts = [model.linear(points)]
    if doubtful < 1:
        return starts[0], np.zeros(len(points), bool)
    for k1 in np.tile([0, -0.15, -0.3, -0.45] if terms else [0], 60):
        order = rng.permutation(len(points))
        starts.append(model.linear(points[order[equations[order].cumsum() < 12]], k1))
    start = min(starts, key=lambda p: np.sort(model.distances(p, points))[:-doubtful].sum())
    parameters = model.refined(start, terms, points, "cauchy")
    distances = model.distances(parameters, points)
    wrong = distances > max(MISCLICK, MISCLICK_TIMES_USUAL * np.median(distances))
    return parameters, wrong & (wrong.sum() <= doubtful)


def _left_out(model: _Model, parameters: Floats, points: Floats) -> Floats:
    """Rows of how far each point is, in metres and in widths, from a fit to the others."""
    misses = []
    for i, point in enumerate(points):
        if model.is_determined(others := np.delete(points, i, axis=0)):
            refit = model.refined(parameters, len(parameters) - 8, others)
            miss_m = np.nan_to_num(model.projection(refit).to_court(point[:2]) - point[2:])
            misses.append((np.linalg.norm(miss_m), model.distances(refit, point[None])[0]))
    return np.reshape(misses, (-1, 2))


def _check(points: Floats, names: Sequence[str], size_px: tuple[int, int]) -> None:
    if np.isfinite(points[:, 2:]).sum() < FLAT_EQUATIONS:
        raise UserError(
            f"Too few points: {len(points)}. Give at least 4 landmarks, and better 8 or more; a "
            "point on a line counts as half."
        )
    outside = np.flatnonzero(np.abs(points[:, :2] / size_px - 0.5).max(axis=1) > 0.55)
    if len(outside):
        raise UserError(
            f"The point of {names[outside[0]]} is outside the {size_px[0]}x{size_px[1]} picture. "
            "Give pixels of the source at its own size."
        )


def _placed(projection: Projection, points_m: Floats, courts: Sequence[Court]) -> Projection:
    """On the court that the points suit best, with its origin at the centre or on the lines."""

    def unsuited(choice: tuple[Court, Floats]) -> float:
        court, centre_m = choice
        own = points_m - centre_m
        marks = np.array(list(court.landmarks().values()))
        on_a_mark = np.nan_to_num(np.abs(own[:, None] - marks)).max(axis=2).min(axis=1) < 0.03
        outside = np.maximum(court.outside_m(np.nan_to_num(own)) - 1, 0)
        off_centre = np.count_nonzero(centre_m)  # the middle of a line needs landmarks to show it
        unlikely = 1e6 * (off_centre == 1 and on_a_mark.mean() < 0.3)
        return float(outside.sum() - on_a_mark.sum() + 0.5 * bool(off_centre) + unlikely)

    choices = [(c, c.outline()[2] * way) for c in courts for way in product((0, 1, -1), repeat=2)]
    if not choices:
        return projection
    court, (x, y) = min(choices, key=unsuited)
    placed = replace(projection, court=court, centre_m=(float(x), float(y)))
    spans_m = [np.ptp(axis[np.isfinite(axis)]) for axis in points_m.T]
    if spans_m[1] > 1.5 * court.width_m and spans_m[1] > spans_m[0]:
        raise UserError(
            f"The points span {spans_m[1]:.0f} m in y, but the court is {court.width_m:g} m wide. "
            "Give metres, with x along its length; or use --court none."
        )
    return placed


def _doubt_m(model: _Model, parameters: Floats, points: Floats, placed: Projection) -> float:
    """How far most of the court in view would move, were the clicks made again as carelessly."""
    spare = np.isfinite(points[:, 2:]).sum() - len(parameters)
    noise = np.sqrt(np.sum(model.misses(parameters, points) ** 2) / max(spare, 1))
    noise_px = max(noise, FINE_CLICK / 2) * model.size_px[0]
    k1, rng = np.append(parameters, 0)[8], np.random.default_rng(0)
    pixels = placed.to_image(placed.shown_m()) if placed.court else points[:, :2]
    if not len(pixels):
        return np.inf
    nudges = np.pad(rng.normal(0, noise_px, (30, len(points), 2)), ((0, 0), (0, 0), (0, 2)))
    places = np.array(
        [model.projection(model.linear(points + n, k1)).to_court(pixels) for n in nudges]
    )
    moved_m = np.median(np.linalg.norm(places - np.median(places, axis=0), axis=2), axis=0)
    return float(np.percentile(moved_m, 75))


def any_court(points_m: Floats, pitch_size_m: tuple[float, float]) -> list[Court]:
    """Those that `auto` chooses from."""
    if np.nanmax(np.abs(points_m), initial=0) > LONGEST_HALL_M:
        return [named("football", pitch_size_m)]
    return [*BASKETBALL, THREE_ON_THREE]


def survey(
    points: Floats, names: Sequence[str], size_px: tuple[int, int], courts: Sequence[Court]
) -> Survey:
    _check(points, names, size_px)
    model = _Model(points, size_px)
    if not model.is_determined(points):
        raise UserError(
            "The points are collinear, or all but one are, so they do not fix the floor. Add "
            "points away from that line."
        )
    start, wrong = _misclicks(model, points)
    if not model.is_determined(good := points[~wrong]):
        good, wrong = points, wrong & False
    best: tuple[Floats, Floats] | None = None
    for terms in _affordable(good):
        parameters = model.refined(start if terms else model.linear(good), terms, good)
        misses = _left_out(model, parameters, good)
        if best is None or misses[:, 1].mean() < PLAINLY_BETTER * best[1][:, 1].mean():
            best = parameters, misses
        if not len(misses) or best[1][:, 1].mean() < FINE_CLICK:
            break
    assert best is not None
    parameters, misses = best
    distances = model.distances(parameters, points)
    misses_px = np.minimum(distances, 1) * size_px[0]
    placed = _placed(model.projection(parameters), good[:, 2:], courts)
    most_m = MOST_ERROR * (
        placed.court.length_m if placed.court else max(np.nanmax(np.abs(good[:, 2:])), 28)
    )
    unchecked = len(misses) > 0 and np.median(misses[:, 0]) > most_m
    if (
        unchecked
        or distances[~wrong].max() > HOPELESS
        or np.median(distances[~wrong]) > MISCLICK / 2
    ):
        worst = int(np.where(wrong, 0, distances).argmax())
        raise UserError(
            f"The points do not agree on one floor; that of {names[worst]} misses most, by "
            f"{misses_px[worst]:.0f} px. Check each point, and add more: a wide lens, or telling a "
            "wrong point from the rest, takes eight or more."
        )
    if _doubt_m(model, parameters, good, placed) > most_m:
        raise UserError(
            "The points are too close together to fix the rest of the court. Add some far away."
        )
    return Survey(
        placed,
        float(misses[:, 0].mean()) if len(misses) else None,
        {int(i): float(misses_px[i]) for i in np.flatnonzero(wrong & (distances > MISCLICK / 2))},
    )
