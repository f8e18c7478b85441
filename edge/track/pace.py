"""How people move: in a game, or going about their business."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Pace:
    speed: tuple[float, float]
    """Heights a second, across and down the picture."""
    size_drift: tuple[float, float]
    """Of the logs of a box's width and height, per root second."""
    still_score: float
    """What has not moved needs this much more score, as it may be furniture."""
    most_doubt: float
    """The log odds, from its look, at which a track is let go. Street clothes tell less."""


PLAYING = Pace(speed=(0.95, 0.44), size_drift=(0.4, 0.18), still_score=0.16, most_doubt=5)
WALKING = Pace(speed=(0.52, 0.24), size_drift=(0.2, 0.08), still_score=0.3, most_doubt=10)
