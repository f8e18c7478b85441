"""Courts as data. Metres from the centre: x along the length, y towards the camera's side."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats

CIRCLE_RADIUS_M = 1.8
RIM_HEIGHT_M = 3.05


def arc(
    centre: tuple[float, float], radius: float, start: float = 0, end: float = 2 * np.pi
) -> Floats:
    angles = np.linspace(start, end, 49)
    return np.array(centre) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def rectangle(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])


@dataclass(frozen=True)
class BasketballCourt:
    length_m: float
    width_m: float
    lane_length_m: float
    lane_width_m: float
    three_radius_m: float
    three_corner_m: float
    basket_inset_m: float

    @property
    def basket_x_m(self) -> float:
        return self.length_m / 2 - self.basket_inset_m

    def outline(self, margin_m: float = 0) -> Floats:
        x, y = self.length_m / 2 + margin_m, self.width_m / 2 + margin_m
        return rectangle(-x, -y, x, y)

    def lane(self) -> Floats:
        """At the right-hand end; the other is its mirror image."""
        x, y = self.length_m / 2, self.lane_width_m / 2
        return rectangle(x - self.lane_length_m, -y, x, y)

    def three_point_line(self) -> Floats:
        baseline, corner = self.length_m / 2, self.three_corner_m
        sweep = np.arcsin(corner / self.three_radius_m)
        curve = arc((self.basket_x_m, 0), self.three_radius_m, np.pi - sweep, np.pi + sweep)
        return np.vstack([[baseline, corner], curve, [baseline, -corner]])

    def lines(self) -> list[Floats]:
        """Everything painted, as polylines."""
        free_throw = (self.length_m / 2 - self.lane_length_m, 0)
        end = [
            self.lane(),
            self.three_point_line(),
            arc(free_throw, CIRCLE_RADIUS_M, np.pi / 2, 3 * np.pi / 2),
        ]
        halfway = np.array([[0, -self.width_m / 2], [0, self.width_m / 2]])
        mirrored = [line * (-1, 1) for line in end]
        return [self.outline(), halfway, arc((0, 0), CIRCLE_RADIUS_M), *end, *mirrored]


FIBA = BasketballCourt(28, 15, 5.8, 4.9, 6.75, 6.6, 1.575)
NBA = BasketballCourt(28.65, 15.24, 5.79, 4.88, 7.24, 6.71, 1.6)

SIZES_M = {
    "fiba": (FIBA.length_m, FIBA.width_m),
    "nba": (NBA.length_m, NBA.width_m),
    "ncaa": (NBA.length_m, NBA.width_m),
    "high-school": (25.6, 15.24),
    "3x3": (11.0, 15.0),
    "football": (105.0, 68.0),
}
