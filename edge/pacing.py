"""The budget on a live source: whatever the machine, as it is now, keeps up with."""

import math

from edge.values import Frame

TARGET_LOAD = 0.7
"""Share of the time between frames. The rest absorbs a slow frame without dropping the next."""
LEAST_BUDGET, MOST_BUDGET = 0.15, 5.0
RESPONSE_S = 0.4


class Pacer:
    def __init__(self, start: float, ceiling: float | None) -> None:
        self._ceiling = ceiling or MOST_BUDGET
        self.budget = min(start, self._ceiling)
        self._last: tuple[int, float] | None = None

    def finished(self, frame: Frame, busy_s: float) -> None:
        last, self._last = self._last, (frame.number, frame.time_s)
        if last:
            interval_s = (frame.time_s - last[1]) / (frame.number - last[0])
            spare = max(TARGET_LOAD - busy_s / interval_s, -2)
            budget = self.budget * math.exp(spare * min(interval_s / RESPONSE_S, 0.5))
            self.budget = min(max(budget, LEAST_BUDGET), self._ceiling)
