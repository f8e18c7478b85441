"""The site's clock: the one that most cameras share, judged by when their messages arrive."""

import math
import statistics
from dataclasses import dataclass

OTHER_CLOCK_S = 2.0
"""Messages that seem this much older than the rest's are from another clock, and not just late."""
LEAST_ODD = 3
"""Messages in a row, before that is believed."""
PRESENT_S, REPORT_S = 2.0, 2.0
SAME_S = 0.5


@dataclass
class _Camera:
    heard_s: float
    delay_s: float  # from its `t` to its arrival
    shift_s: float = 0.0  # added to its `t`
    odd: int = 0
    agreed_s: float = -math.inf
    reported: bool = False


class Clocks:
    def __init__(self, most_wait_s: float) -> None:
        self.jumped_s = 0.0
        """The site's clock less the tracker's, which never jumps."""
        self.faults: list[tuple[str, float]] = []  # for the caller to take: who, and how far ahead
        self._tolerance_s = min(max(most_wait_s, SAME_S) + 0.1, OTHER_CLOCK_S)
        self._slowest_s = max(most_wait_s + 0.1, OTHER_CLOCK_S)
        self._cameras: dict[str, _Camera] = {}

    def forget(self, name: str) -> None:
        self._cameras.pop(name, None)

    def steady_s(self, name: str, t: float, now_s: float) -> float | None:
        """A capture time on the tracker's clock; None while that camera's own is in doubt."""
        delay_s = now_s - t
        camera = self._cameras.setdefault(name, _Camera(now_s, delay_s, agreed_s=now_s))
        camera.heard_s = now_s
        heard = [c for c in self._cameras.values() if now_s - c.heard_s < PRESENT_S]
        others = [c.delay_s - c.shift_s for c in heard if c is not camera and not c.odd]
        usual_s = statistics.median_low(others or [camera.delay_s - camera.shift_s])
        lead_s = usual_s - (delay_s - camera.shift_s)
        # Of two, the later is blamed: one message cannot come early, but several can come late.
        early = lead_s > (self._tolerance_s if len(others) > 1 else self._slowest_s)
        if early or -lead_s > (self._tolerance_s if camera.shift_s else self._slowest_s):
            camera.odd += 1
            if camera.odd < LEAST_ODD:
                return None
            camera.shift_s, lead_s = _significant(delay_s - usual_s), 0
        camera.delay_s, camera.odd = delay_s, 0
        allies = sum(abs(c.shift_s - camera.shift_s) < SAME_S for c in heard)
        if camera.shift_s and allies > sum(not c.shift_s for c in heard):  # a tie changes nothing
            self._adopt(camera.shift_s)
        too_late = -lead_s > self._tolerance_s and all(delay_s - d > SAME_S for d in others)
        if not (camera.shift_s or too_late):
            camera.agreed_s, camera.reported = now_s, False
        elif now_s - camera.agreed_s > REPORT_S and not camera.reported:
            camera.reported = True
            self.faults.append((name, lead_s - camera.shift_s))
        return t + camera.shift_s - self.jumped_s

    def _adopt(self, shift_s: float) -> None:
        self.jumped_s -= shift_s
        for camera in self._cameras.values():
            camera.shift_s = _significant(camera.shift_s - shift_s)


def _significant(shift_s: float) -> float:
    return shift_s if abs(shift_s) > SAME_S else 0.0
