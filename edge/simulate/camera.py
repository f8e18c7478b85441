"""A pinhole camera on a tripod. The world is the court's x and y, and z up, in metres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Floats


@dataclass(frozen=True)
class Camera:
    position_m: tuple[float, float, float]
    aim_m: tuple[float, float, float]
    focal_px: float
    size_px: tuple[int, int]
    roll: float = 0

    @cached_property
    def ray_to_image(self) -> Floats:
        forward = np.subtract(self.aim_m, self.position_m)
        forward = forward / np.linalg.norm(forward)
        right = np.array([-forward[1], forward[0], 0]) / np.hypot(*forward[:2])
        down = np.cross(right, forward)
        cos, sin = np.cos(self.roll), np.sin(self.roll)
        right, down = cos * right + sin * down, cos * down - sin * right
        width, height = self.size_px
        lens = np.array([[self.focal_px, 0, width / 2], [0, self.focal_px, height / 2], [0, 0, 1]])
        return lens @ np.array([right, down, forward])

    def plane_to_image(self, origin_m: Floats, u_m: Floats, v_m: Floats) -> Floats:
        """The homography from (u, v) on the plane through `origin_m`."""
        return self.ray_to_image @ np.column_stack([u_m, v_m, origin_m - self.position_m])

    @property
    def court_to_image(self) -> Floats:
        return self.plane_to_image(np.zeros(3), *np.eye(3)[:2])

    def project(self, points_m: Floats) -> tuple[Floats, Floats]:
        """Pixels, and how many pixels a metre spans at each point."""
        rays = (points_m - self.position_m) @ self.ray_to_image.T
        return rays[..., :2] / rays[..., 2:], self.focal_px / rays[..., 2]
