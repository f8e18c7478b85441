"""A bank of Kalman filters, one a person, in seconds and with noise in body heights.

They follow the feet, which say how far away someone is when bodies overlap.
Velocity is an Ornstein-Uhlenbeck process: it fades, so a player unseen for long is somewhere
around where they were, not far down a straight line. The x and y axes are independent.
"""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.columns import Columns
from edge.geometry import bottom_centres, centres, clipped, sizes, transform_boxes
from edge.track.pace import Pace

TAIL = 4.1
"""Degrees of freedom of the Student's t that scores a miss: fewer forgives a sharper turn."""
FOOT_TO_CORNERS = np.array([[-0.5, 0, 0.5, 0], [0, -1, 0, 0]])
WIDEST_SPREAD, WIDEST_SIZE_SPREAD = 5.0, np.array([0.8, 0.36])


@dataclass
class Filters(Columns):
    foot_px: Floats
    velocity_px_s: Floats
    log_size: Floats
    # Variances, in heights: of the feet, between feet and velocity, and of the velocity.
    pp: Floats
    pv: Floats
    vv: Floats
    size_variance: Floats

    @classmethod
    def start(cls, boxes_px: Floats, pace: Pace) -> "Filters":
        ones = np.ones((len(boxes_px), 2))
        return cls(
            bottom_centres(boxes_px),
            ones * 0,
            np.log(sizes(boxes_px)),
            ones * pace.foot_noise,
            ones * 0,
            ones * pace.speed,
            ones * pace.size_noise,
        )

    @property
    def height_px(self) -> Floats:
        return np.exp(self.log_size[:, 1:])

    @property
    def boxes_px(self) -> Floats:
        return np.concatenate([self.foot_px] * 2, axis=1) + np.exp(self.log_size) @ FOOT_TO_CORNERS

    def advance(self, elapsed_s: float, pace: Pace) -> None:
        memory_s = pace.speed_memory_s
        fade = np.exp(-elapsed_s / memory_s)
        reach, power = memory_s * (1 - fade), pace.speed
        wander = memory_s**2 * (2 * elapsed_s / memory_s - 3 + 4 * fade - fade**2)
        self.foot_px += reach * self.velocity_px_s
        self.velocity_px_s *= fade
        self.pp += 2 * reach * self.pv + reach**2 * self.vv + power * wander
        self.pv = fade * (self.pv + reach * self.vv) + power * (reach * (1 - fade))
        self.vv = fade**2 * self.vv + power * (1 - fade**2)
        self.size_variance += pace.size_drift * elapsed_s

    def follow_camera(self, previous_to_current: Floats, size_px: tuple[int, int]) -> None:
        # Far outside the picture a homography soon diverges, so people there move with its edge.
        anchor = clipped(self.foot_px, size_px)
        moved = transform_boxes(previous_to_current, np.hstack([anchor - 1, anchor + 1]))
        self.foot_px += centres(moved) - anchor
        self.log_size += np.log(np.maximum(moved[:, 3:] - moved[:, 1:2], 0.1) / 2)

    def log_likelihood(self, boxes_px: Floats, pace: Pace) -> Floats:
        """Of each box under each filter, as a density per square height."""
        variance = np.minimum(self.pp, WIDEST_SPREAD**2) + pace.foot_noise
        size_variance = np.minimum(self.size_variance, WIDEST_SIZE_SPREAD**2) + pace.size_noise
        miss = (bottom_centres(boxes_px) - self.foot_px[:, None]) ** 2 @ (
            1 / (variance * self.height_px**2)
        )[..., None]
        size_miss = (np.log(sizes(boxes_px)) - self.log_size[:, None]) ** 2 @ (1 / size_variance)[
            ..., None
        ]
        spread = np.log(variance * size_variance / pace.size_noise).sum(axis=1, keepdims=True) / 2
        return (
            -(TAIL / 2 + 1) * np.log((1 + miss[..., 0] / TAIL) * (1 + size_miss[..., 0] / TAIL))
            - spread
            - np.log(2 * np.pi)
        )

    def correct(self, rows: Ints | Bools, boxes_px: Floats, vagueness: Floats, pace: Pace) -> None:
        """`vagueness` multiplies each box's noise variance."""
        pp, pv, size_variance = self.pp[rows], self.pv[rows], self.size_variance[rows]
        total = pp + vagueness[:, None] * pace.foot_noise
        surprise = (bottom_centres(boxes_px) - self.foot_px[rows]) / total
        self.foot_px[rows] += pp * surprise
        self.velocity_px_s[rows] += pv * surprise
        kept = 1 - pp / total
        self.vv[rows] -= pv**2 / total
        self.pp[rows], self.pv[rows] = pp * kept, pv * kept
        gain = size_variance / (size_variance + vagueness[:, None] * pace.size_noise)
        self.log_size[rows] += gain * (np.log(sizes(boxes_px)) - self.log_size[rows])
        self.size_variance[rows] = size_variance * (1 - gain)
