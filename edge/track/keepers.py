"""Football's keepers: in neither kit, and by a goal. They belong to the side that defends it."""

import numpy as np

from edge.arrays import Floats, Ints
from edge.layouts import Pitch
from edge.projection import Projection
from edge.values import CLASSES

KEEPER_A = CLASSES.index("keeper-a")
GOAL_AREA_M = (17.0, 14.0)
"""From the goal line, and to either side of the goal's middle."""
SIDES_MEMORY = 0.99
"""For each look. The sides change ends at half time."""


class Ends:
    def __init__(self) -> None:
        self._a_lead_m = 0.0  # how much further towards positive x team a stands than team b

    def keepers(self, positions_m: Floats, teams: Ints, projection: Projection | None) -> Ints:
        """For each person, the keeper that they would be where they stand, or -1.

        `teams` is 0 for a and 1 for b. Defenders stand nearer their own goal than attackers do.
        """
        if projection is None or not isinstance(projection.court, Pitch):
            return np.full(len(teams), -1)
        x, y = (positions_m - projection.centre_m).T
        a, b = (x[(teams == team) & np.isfinite(x)] for team in (0, 1))
        if len(a) and len(b):
            self._a_lead_m = SIDES_MEMORY * self._a_lead_m + float(a.mean() - b.mean())
        by_goal = (projection.court.length_m / 2 - np.abs(x) < GOAL_AREA_M[0]) & (
            np.abs(y) < GOAL_AREA_M[1]
        )
        return np.where(by_goal, KEEPER_A + (x * self._a_lead_m < 0), -1)
