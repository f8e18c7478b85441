"""Between a camera's pixels and the floor: a lens, then a homography."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Bools, Floats
from edge.geometry import clipped, inverted, scaling, transform_points
from edge.layouts import Court, resampled

PROBE_PX = np.array([[[0, 0]], [[0.5, 0]], [[0, 0.5]]])
COURT_GRID = np.mgrid[-0.5:0.5:11j, -0.5:0.5:7j].reshape(2, -1).T
VIEW_GRID = np.mgrid[-0.5:0.5:29j, -0.5:0.5:17j].reshape(2, -1).T
USUAL_STATURE_M = 1.8
FURTHEST_M = 300.0
"""Stands for everything at or above the horizon."""
LEAST_DEPTH = np.array([[1], [1], [1e-9]]) / FURTHEST_M


@dataclass(frozen=True)
class Lens:
    """The division model: an offset from the centre is divided by 1 + k1 r^2 + k2 r^4."""

    centre_px: tuple[float, float]
    radius_px: float  # the unit of r
    k1: float
    k2: float = 0.0

    def _divisor(self, square: Floats) -> Floats:
        return np.maximum(1 + square * (self.k1 + self.k2 * square), 0.05)

    def undistort(self, points_px: Floats) -> Floats:
        offsets = points_px - self.centre_px
        square = (offsets**2).sum(axis=-1, keepdims=True) / self.radius_px**2
        return offsets / self._divisor(square) + self.centre_px

    def distort(self, points_px: Floats) -> Floats:
        """NaN for what the lens cannot see."""
        seen = np.linspace(0, 1.5, 600)
        ideal = np.maximum.accumulate(seen / self._divisor(seen**2))
        offsets = points_px - self.centre_px
        radii = np.linalg.norm(offsets, axis=-1, keepdims=True) / self.radius_px + 1e-9
        return offsets * np.interp(radii, ideal, seen, right=np.nan) / radii + self.centre_px


@dataclass(frozen=True)
class Projection:
    """Metres are in the user's axes, in which the court's centre is at `centre_m`."""

    image_to_court: Floats  # for undistorted pixels; its third coordinate is positive on the floor
    size_px: tuple[int, int]
    court: Court | None
    lens: Lens | None = None
    centre_m: tuple[float, float] = (0, 0)

    def undistort(self, points_px: Floats) -> Floats:
        return self.lens.undistort(points_px) if self.lens else points_px

    def to_court(self, points_px: Floats) -> Floats:
        rays = self.undistort(points_px) @ self.image_to_court[:, :2].T + self.image_to_court[:, 2]
        return rays[..., :2] / np.maximum(rays[..., 2:], np.abs(rays) @ LEAST_DEPTH)

    @cached_property
    def _court_to_image(self) -> Floats:
        return inverted(self.image_to_court)

    def to_image(self, points_m: Floats) -> Floats:
        """NaN for what is behind the camera."""
        rays = points_m @ self._court_to_image[:, :2].T + self._court_to_image[:, 2]
        points_px = rays[..., :2] / np.where(rays[..., 2:] > 0, rays[..., 2:], np.nan)
        return self.lens.distort(points_px) if self.lens else points_px

    def linearised(self, points_px: Floats) -> tuple[Floats, Floats]:
        """Each point in metres, and the Jacobian there."""
        probes = self.to_court(points_px + PROBE_PX)
        return probes[0], (probes[1:] - probes[0]).transpose(1, 2, 0) * 2

    def outside_m(self, points_m: Floats) -> Floats:
        """How far beyond the court's lines each point is; negative inside."""
        if self.court is None:
            return np.abs(points_m).sum(axis=-1) - FURTHEST_M * 0.99
        return self.court.outside_m(points_m - self.centre_m)

    def shows(self, points_px: Floats) -> Bools:
        return np.asarray(((points_px >= 0) & (points_px < self.size_px)).all(axis=-1))

    @cached_property
    def extent(self) -> tuple[Floats, float] | None:
        """The box around the court in view, and the pixels in an upright metre on its far part."""
        if self.court is None:
            return None
        points = self.to_image(
            COURT_GRID * (self.court.length_m, self.court.width_m) + self.centre_m
        )
        shown = self.shows(points)
        if shown.sum() < 3:
            return None
        metre_px = np.sort(upright_px(self.linearised(points[shown])[1]))
        ahead = clipped(points[np.isfinite(points[:, 0])], self.size_px)
        return np.append(ahead.min(axis=0), ahead.max(axis=0)), float(metre_px[len(metre_px) // 3])

    def shown_m(self) -> Floats:
        """Points all over the part of the court that is in the picture."""
        size_m = (self.court.length_m, self.court.width_m) if self.court else (0, 0)
        grid_m = VIEW_GRID * size_m + self.centre_m
        return grid_m[self.shows(self.to_image(grid_m))]

    def view_m(self) -> Floats:
        """The same part, as a convex polygon of positive area."""
        shown_m = self.shown_m().astype(np.float32)
        return cv2.convexHull(shown_m).reshape(-1, 2) if len(shown_m) else shown_m

    def lines_px(self) -> list[Floats]:
        """The painted lines, as far as they are in the picture or near it."""
        parts = []
        for line in self.court.lines() if self.court else ():
            points = self.to_image(_subdivided(line) + self.centre_m)
            near = np.abs(points / self.size_px - 0.5).max(axis=1) < 0.8
            pieces = np.split(np.arange(len(near)), np.flatnonzero(np.diff(near)) + 1)
            parts += [points[piece] for piece in pieces if near[piece[0]] and len(piece) > 1]
        return parts

    def after(self, now_to_before: Floats) -> "Projection":
        """Once the camera has turned or zoomed, by a homography of undistorted pixels."""
        matrix = self.image_to_court @ now_to_before
        return Projection(matrix, self.size_px, self.court, self.lens, self.centre_m)

    def zoomed(self, now_to_before: Floats) -> "Projection":
        """Once the picture itself, curve and all, has been scaled, rolled or shifted."""
        before_to_now, lens = inverted(now_to_before), self.lens
        if lens:
            x, y = transform_points(before_to_now, np.array(lens.centre_px)).tolist()
            radius_px = lens.radius_px * float(np.hypot(*before_to_now[:2, 0]))
            lens = replace(lens, centre_px=(x, y), radius_px=radius_px)
        return replace(self.after(now_to_before), lens=lens)

    def resized(self, size_px: tuple[int, int]) -> "Projection":
        return replace(self.zoomed(scaling(*np.divide(self.size_px, size_px))), size_px=size_px)


def _subdivided(line: Floats) -> Floats:
    """A lens bends straight lines, so they need points all along."""
    if len(line) > 8:
        return line
    return np.vstack([resampled(line[i : i + 2], 40) for i in range(len(line) - 1)])


def upright_px(jacobians: Floats) -> Floats:
    """How tall a metre stands at each place, with no need of the focal length.

    Across the line of sight the floor is seen at full scale. Along it, the floor is shortened by
    the sine of the camera's elevation, and an upright by the cosine.
    """
    squares = (jacobians**2).sum(axis=(1, 2))
    area = jacobians[:, 0, 0] * jacobians[:, 1, 1] - jacobians[:, 0, 1] * jacobians[:, 1, 0]
    spread = np.sqrt(np.maximum(squares**2 - 4 * area**2, 0))
    across, along = np.maximum(squares - spread, 1e-12) / 2, (squares + spread) / 2 + 1e-12
    return np.sqrt(np.maximum(1 - across / along, 0.1) / across)
