"""Courts as data. Metres from the centre: x along the length, y towards the camera's side."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from edge.arrays import Floats

CIRCLE_RADIUS_M = 1.8
RIM_HEIGHT_M = 3.05
Landmarks = dict[str, tuple[float, float]]


class Marking(IntEnum):
    """The kinds of line on every basketball court. Far and near are as the camera sees them."""

    FAR_SIDELINE = 0
    NEAR_SIDELINE = 1
    HALFWAY = 2
    CENTRE_CIRCLE = 3
    BASELINE = 4
    THREE_POINT = 5
    LANE_FAR = 6
    LANE_NEAR = 7
    FREE_THROW = 8
    FREE_THROW_CIRCLE = 9


def arc(
    centre: tuple[float, float], radius: float, start: float = 0, end: float = 2 * np.pi
) -> Floats:
    angles = np.linspace(start, end, 49)
    return np.array(centre) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def rectangle(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]])


def resampled(line: Floats, points: int) -> Floats:
    """A polyline with its points evenly spaced."""
    along = np.concatenate([[0], np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()])
    stops = np.linspace(0, along[-1], points)
    return np.column_stack([np.interp(stops, along, axis) for axis in line.T])


def _either_side(name: str, x: float, y: float) -> Landmarks:
    return {f"far {name}": (x, -y), f"near {name}": (x, y)}


def _either_end(right: Landmarks) -> Landmarks:
    ends = (("left", -1), ("right", 1))
    return {f"{name}, {end}": (x * s, y) for end, s in ends for name, (x, y) in right.items()}


@dataclass(frozen=True)
class Court:
    name: str
    length_m: float
    width_m: float

    def outline(self, margin_m: float = 0) -> Floats:
        x, y = self.length_m / 2 + margin_m, self.width_m / 2 + margin_m
        return rectangle(-x, -y, x, y)

    def outside_m(self, points_m: Floats) -> Floats:
        """How far beyond the lines each point is; negative inside."""
        return (np.abs(points_m) - (self.length_m / 2, self.width_m / 2)).max(axis=-1)

    def lines(self) -> list[Floats]:
        """Everything painted, as polylines."""
        return [self.outline()]

    def landmarks(self) -> Landmarks:
        """Where lines meet, by the names that a person calibrating is shown."""
        return _either_end(_either_side("corner", self.length_m / 2, self.width_m / 2))

    def _middle(self, radius_m: float) -> Landmarks:
        return _either_side("end of the halfway line", 0, self.width_m / 2) | _either_side(
            "edge of the centre circle", 0, radius_m
        )


@dataclass(frozen=True)
class BasketballCourt(Court):
    lane_length_m: float
    lane_width_m: float
    three_radius_m: float
    three_corner_m: float
    basket_inset_m: float

    @property
    def basket_x_m(self) -> float:
        return self.length_m / 2 - self.basket_inset_m

    @property
    def free_throw_x_m(self) -> float:
        return self.length_m / 2 - self.lane_length_m

    def lane(self) -> Floats:
        """At the right-hand end; the other is its mirror image."""
        y = self.lane_width_m / 2
        return rectangle(self.free_throw_x_m, -y, self.length_m / 2, y)

    def three_point_line(self) -> Floats:
        baseline, corner = self.length_m / 2, self.three_corner_m
        sweep = np.arcsin(corner / self.three_radius_m)
        curve = arc((self.basket_x_m, 0), self.three_radius_m, np.pi - sweep, np.pi + sweep)
        return np.vstack([[baseline, corner], curve, [baseline, -corner]])

    def markings(self) -> dict[Marking, Floats]:
        """The right-hand half of each; the other is its mirror image."""
        x, y, lane = self.length_m / 2, self.width_m / 2, self.lane()
        return {
            Marking.FAR_SIDELINE: np.array([[0, -y], [x, -y]]),
            Marking.NEAR_SIDELINE: np.array([[0, y], [x, y]]),
            Marking.HALFWAY: np.array([[0, -y], [0, y]]),
            Marking.CENTRE_CIRCLE: arc((0, 0), CIRCLE_RADIUS_M, -np.pi / 2, np.pi / 2),
            Marking.BASELINE: np.array([[x, -y], [x, y]]),
            Marking.THREE_POINT: self.three_point_line(),
            Marking.LANE_FAR: lane[0:2],
            Marking.LANE_NEAR: lane[2:4],
            Marking.FREE_THROW: lane[3:5],
            Marking.FREE_THROW_CIRCLE: arc(
                (self.free_throw_x_m, 0), CIRCLE_RADIUS_M, np.pi / 2, 3 * np.pi / 2
            ),
        }

    def lines(self) -> list[Floats]:
        return [line * (end, 1) for line in self.markings().values() for end in (1, -1)]

    def end_landmarks(self) -> Landmarks:
        x, lane_y = self.length_m / 2, self.lane_width_m / 2
        return (
            _either_side("corner", x, self.width_m / 2)
            | _either_side("foot of the three-point line", x, self.three_corner_m)
            | _either_side("foot of the lane", x, lane_y)
            | _either_side("end of the free-throw line", self.free_throw_x_m, lane_y)
            | {"top of the three-point line": (self.basket_x_m - self.three_radius_m, 0)}
        )

    def landmarks(self) -> Landmarks:
        return _either_end(self.end_landmarks()) | self._middle(CIRCLE_RADIUS_M)


FIBA = BasketballCourt("fiba", 28, 15, 5.8, 4.9, 6.75, 6.6, 1.575)
NBA = BasketballCourt("nba", 28.65, 15.24, 5.79, 4.88, 7.24, 6.71, 1.6)
NCAA = BasketballCourt("ncaa", 28.65, 15.24, 5.79, 3.66, 6.75, 6.6, 1.6)
HIGH_SCHOOL = BasketballCourt("high-school", 25.6, 15.24, 5.79, 3.66, 6.02, 6.02, 1.6)
BASKETBALL = (FIBA, NBA, NCAA, HIGH_SCHOOL)


@dataclass(frozen=True)
class HalfCourt(Court):
    """One end of a FIBA court, with the basket towards positive x."""

    @property
    def centre_on_fiba_m(self) -> float:
        return (FIBA.length_m - self.length_m) / 2

    def lines(self) -> list[Floats]:
        end = [line for kind, line in FIBA.markings().items() if kind >= Marking.THREE_POINT]
        return [self.outline(), *(line - (self.centre_on_fiba_m, 0) for line in end)]

    def landmarks(self) -> Landmarks:
        end = {k: (x - self.centre_on_fiba_m, y) for k, (x, y) in FIBA.end_landmarks().items()}
        return end | _either_side("end of the end line", -self.length_m / 2, self.width_m / 2)


PITCH_CIRCLE_M, PENALTY_SPOT_M = 9.15, 11.0
PITCH_AREAS_M = {"penalty area": (16.5, 20.16), "goal area": (5.5, 9.16)}
"""Each area's depth and half its width. They are the same on a pitch of any size."""


@dataclass(frozen=True)
class Pitch(Court):
    def lines(self) -> list[Floats]:
        x, y = self.length_m / 2, self.width_m / 2
        sweep = np.arccos((PITCH_AREAS_M["penalty area"][0] - PENALTY_SPOT_M) / PITCH_CIRCLE_M)
        end = [rectangle(x - depth, -half, x, half) for depth, half in PITCH_AREAS_M.values()]
        end.append(arc((x - PENALTY_SPOT_M, 0), PITCH_CIRCLE_M, np.pi - sweep, np.pi + sweep))
        middle = [np.array([[0, -y], [0, y]]), arc((0, 0), PITCH_CIRCLE_M)]
        return [self.outline(), *middle, *end, *(line * (-1, 1) for line in end)]

    def landmarks(self) -> Landmarks:
        x = self.length_m / 2
        end = {"penalty spot": (x - PENALTY_SPOT_M, 0.0)}
        for area, (depth, half) in PITCH_AREAS_M.items():
            end |= _either_side(f"foot of the {area}", x, half)
            end |= _either_side(f"corner of the {area}", x - depth, half)
        middle = self._middle(PITCH_CIRCLE_M) | {"centre spot": (0, 0)}
        return super().landmarks() | _either_end(end) | middle


THREE_ON_THREE = HalfCourt("3x3", 11, 15)
FOOTBALL = Pitch("football", 105, 68)
COURTS = {court.name: court for court in (*BASKETBALL, THREE_ON_THREE, FOOTBALL)}


def named(name: str, size_m: tuple[float, float] | None = None) -> Court:
    """Only a football pitch's size is free."""
    return Pitch(name, *size_m) if name == FOOTBALL.name and size_m else COURTS[name]
