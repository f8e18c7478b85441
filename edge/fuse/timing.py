"""Lining up cameras that differ in rate and delay, and that come and go.

The fastest camera leads: each of its frames is a tick. Every other camera's frame joins the tick
nearest to its capture time. A tick waits for a camera only as long as that one usually takes.
"""

import statistics
from collections import deque
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

Content = TypeVar("Content")

MOST_WAITING = 3000
GRACE_S = 0.08
"""Beyond a camera's usual delay."""
STRETCH = 0.5
"""The wait grows by at most this share of real time, so that output slows but never pauses."""
DELAY_MEMORY = 0.02
SILENT_FRAMES, LEAST_SILENT_S = 2.5, 0.15
FASTER = 0.85
"""Another camera takes the lead when its interval is this share of the leader's."""
UNKNOWN_INTERVAL_S = 1.0


class Stamped(NamedTuple):
    time_s: float
    frame: int
    arrived_s: float


@dataclass
class _Camera(Generic[Content]):
    waiting: deque[tuple[Stamped, Content]] = field(default_factory=deque)
    last: Stamped | None = None
    intervals_s: deque[float] = field(default_factory=lambda: deque(maxlen=9))
    interval_s: float = UNKNOWN_INTERVAL_S
    delay_s: float = 0.0  # from capture to arrival, its clock's error included; near the worst

    def is_silent(self, now_s: float) -> bool:
        assert self.last
        patience_s = max(SILENT_FRAMES * self.interval_s, LEAST_SILENT_S)
        return not self.waiting and now_s - self.last.arrived_s > patience_s


@dataclass(frozen=True)
class Tick(Generic[Content]):
    time_s: float
    frame: int  # the leader's
    arrived_s: float
    views: dict[str, tuple[float, Content]]  # each with its own time
    slowest_interval_s: float


class Aligner(Generic[Content]):
    def __init__(self, most_wait_s: float) -> None:
        self.late = 0
        self._most_wait_s = most_wait_s
        self._cameras: dict[str, _Camera[Content]] = {}
        self._leader = ""
        self._ticked_s = -float("inf")
        self._wait_s = most_wait_s  # at first, so that cameras which start together all count

    def add(self, name: str, stamp: Stamped, content: Content) -> None:
        camera = self._cameras.setdefault(name, _Camera())
        delay_s = stamp.arrived_s - stamp.time_s
        if camera.last and stamp.time_s <= camera.last.time_s:
            self.late += 1
            return
        if camera.last:
            camera.intervals_s.append(stamp.time_s - camera.last.time_s)
            camera.interval_s = sorted(camera.intervals_s)[(len(camera.intervals_s) - 1) // 2]
            camera.delay_s += (delay_s - camera.delay_s) * (
                0.5 if delay_s > camera.delay_s else DELAY_MEMORY
            )
        else:
            camera.delay_s = delay_s
        camera.last = stamp
        if stamp.time_s < self._ticked_s - camera.interval_s or len(camera.waiting) >= MOST_WAITING:
            self.late += 1
        else:
            camera.waiting.append((stamp, content))

    def remove(self, name: str) -> None:
        self._cameras.pop(name, None)

    def take(self, now_s: float) -> Tick[Content] | None:
        """The next tick, if it is complete or has waited long enough."""
        heard = {name: c for name, c in self._cameras.items() if not c.is_silent(now_s)}
        if not heard:
            return None
        usual_s = statistics.median_low(camera.delay_s for camera in heard.values())
        prompt = [n for n, c in heard.items() if c.delay_s <= usual_s + self._most_wait_s]
        fastest = min(prompt, key=lambda name: (round(heard[name].interval_s, 3), name))
        starting = self._ticked_s == -float("inf")
        if (
            starting
            or self._leader not in prompt
            or heard[fastest].interval_s < FASTER * heard[self._leader].interval_s
        ):
            self._leader = fastest
        leader = heard[self._leader]
        while leader.waiting and leader.waiting[0][0].time_s <= self._ticked_s:
            leader.waiting.popleft()
        if not leader.waiting:
            return None
        stamp = leader.waiting[0][0]
        until_s = stamp.time_s + min(leader.interval_s, UNKNOWN_INTERVAL_S / 4) / 2
        awaited = [
            c.delay_s
            for c in map(heard.__getitem__, prompt)
            if c.last and c.last.time_s + c.interval_s < until_s
        ]
        if starting or awaited:
            due_s = until_s + max(awaited, default=0) + GRACE_S - stamp.arrived_s
            if now_s - stamp.arrived_s < (self._wait_s if starting else min(due_s, self._wait_s)):
                return None
        waited_s = min(now_s - stamp.arrived_s, self._most_wait_s)
        stretched_s = waited_s + STRETCH * min(leader.interval_s, 0.2)
        self._wait_s, self._ticked_s = (
            min(max(stretched_s, GRACE_S), self._most_wait_s),
            stamp.time_s,
        )
        views = {}
        for name, camera in sorted(heard.items()):
            while camera.waiting and camera.waiting[0][0].time_s < until_s:
                own, content = camera.waiting.popleft()
                if own.time_s > stamp.time_s - camera.interval_s:
                    views[name] = own.time_s, content
                if camera is leader:
                    break
        slowest_s = max((c.interval_s for c in heard.values() if c.intervals_s), default=0.2)
        return Tick(
            stamp.time_s, stamp.frame, stamp.arrived_s, views, min(slowest_s, UNKNOWN_INTERVAL_S)
        )
