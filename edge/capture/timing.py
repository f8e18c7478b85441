"""A frame's number and time, from timestamps that may start late, jump or be out of order."""

LONGEST_GAP_S = 3600
"""A timestamp that leaps further ahead marks a splice, and not time passing."""
MOST_DISORDER_S = 1.0
AFTER_DAMAGE_S = 2.0


class Timeline:
    def __init__(self, step_s: float) -> None:
        self.number, self.time_s = 0, -step_s
        self.first_damage: int | None = None
        self._step_s = step_s
        self._origin_s: float | None = None
        self._damaged_s = -AFTER_DAMAGE_S - 1 - step_s

    def damage(self) -> None:
        self.first_damage = self.first_damage or self.number + 1
        self._damaged_s = self.time_s

    def advance(self, stamp_s: float | None, key_frame: bool) -> None:
        gap_s = None
        if stamp_s is not None and self._origin_s is not None:
            gap_s = stamp_s - self._origin_s - self.time_s
        if gap_s is not None and 0 < gap_s < LONGEST_GAP_S:
            # Soon after damage, a gap is frames lost. Otherwise it is a variable rate.
            lost_some = self.time_s - self._damaged_s < AFTER_DAMAGE_S
            self.number += max(round(gap_s / self._step_s), 1) if lost_some else 1
            self.time_s += gap_s
        elif gap_s is not None and -MOST_DISORDER_S < gap_s <= 0 and not key_frame:
            self.number += 1  # a straggler: squeezed in, so that later times stay true
            self.time_s += self._step_s / 20
        else:
            self.number += 1
            self.time_s += self._step_s
            self._origin_s = None if stamp_s is None else stamp_s - self.time_s
