"""How people move: in a game, or going about their business."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats


@dataclass(frozen=True)
class Pace:
    """Pairs are across and down the picture, as variances."""

    speed: Floats
    """In heights a second."""
    speed_memory_s: float
    foot_noise: Floats
    """In heights. A walker's stride moves the box far more than the walker."""
    size_noise: Floats
    """Of the logs of width and height, which arms and crouching change at once."""
    size_drift: Floats
    """The same, for each second."""
    still_score: float
    """What has not moved needs this much more score, as it may be furniture."""
    most_doubt: float
    """The log odds, from its look, at which a track is let go. Street clothes tell less."""


PLAYING = Pace(
    speed=np.square([0.95, 0.44]),
    speed_memory_s=1.2,
    foot_noise=np.square([0.042, 0.05]),
    size_noise=np.square([0.17, 0.11]),
    size_drift=np.square([0.4, 0.18]),
    still_score=0.16,
    most_doubt=5,
)
WALKING = Pace(
    speed=np.square([0.52, 0.24]),
    speed_memory_s=2.2,
    foot_noise=np.square([0.075, 0.09]),
    size_noise=np.square([0.3, 0.2]),
    size_drift=np.square([0.2, 0.08]),
    still_score=0.45,
    most_doubt=40,
)
