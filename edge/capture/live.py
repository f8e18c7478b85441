"""What every live source shares: one timeline across reconnections, and retrying for ever."""

import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing

from edge.capture.source import Source
from edge.errors import UserError
from edge.picture import Picture
from edge.values import Frame

log = logging.getLogger(__name__)

OPEN_S, READ_S = 5.0, 2.0
RETRY_S = (0.2, 1.5)
SPLICE_S, DISORDER_S = 2.0, 0.1
"""A stamp that is further ahead, or further back, has jumped or wrapped."""
SLIP = 0.002
"""How fast the source's clock may run slow against ours."""
LEAST_STEP_S = 1e-3

Shots = Generator[tuple[Picture, float | None], None, None]
"""One connection's pictures, each with the source's own time if it gives one."""


class SourceDown(Exception):
    """Says why, and never holds a URL."""


class _Clock:
    """Capture times on the monotonic clock: the source's own spacing, at its least delay."""

    def __init__(self, in_bursts: bool) -> None:
        self._in_bursts = in_bursts
        self._offset_s: float | None = None
        self._stamp_s = self._captured_s = 0.0

    def captured_s(self, stamp_s: float | None) -> float:
        now_s = time.monotonic()
        if stamp_s is None:
            return now_s
        step_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        if self._offset_s is None or not -DISORDER_S < step_s < SPLICE_S:
            self._offset_s = max(now_s, self._captured_s) - stamp_s
        elif self._in_bursts:  # a whole segment comes at once, and is played out at its own pace
            self._offset_s = max(self._offset_s, now_s - stamp_s - READ_S / 10)
        else:
            self._offset_s = min(self._offset_s + SLIP * max(step_s, 0), now_s - stamp_s)
            if now_s - stamp_s - self._offset_s > SPLICE_S:
                self._offset_s = now_s - stamp_s
        self._captured_s = stamp_s + self._offset_s
        return self._captured_s


def live_source(label: str, connect: Callable[[], Shots], in_bursts: bool = False) -> Source:
    """`label` is safe to show."""
    stop, troubles = threading.Event(), list[str]()

    def frames() -> Generator[Frame, None, None]:
        number, time_s, start_s, pause_s = 0, -1.0, None, RETRY_S[0]
        while not stop.is_set():
            clock, trouble = _Clock(in_bursts), "it ended"
            try:
                with closing(connect()) as shots:
                    for picture, stamp_s in shots:
                        if troubles:
                            log.info("%s is back.", label)
                            troubles.clear()
                        captured_s, pause_s = clock.captured_s(stamp_s), RETRY_S[0]
                        start_s = start_s or captured_s
                        number, time_s = (
                            number + 1,
                            max(captured_s - start_s, time_s + LEAST_STEP_S),
                        )
                        yield Frame(number, time_s, picture.size_px, picture, captured_s)
            except SourceDown as error:
                trouble = str(error)
            except UserError as error:
                if not number:
                    raise
                trouble = str(error).rstrip(".")
            if trouble not in troubles and not stop.is_set():
                troubles.append(trouble)
                log.warning(
                    "No pictures from %s: %s. Trying again until there are.", label, trouble
                )
            stop.wait(pause_s)
            pause_s = min(2 * pause_s, RETRY_S[1])

    return Source(frames(), live=True, stop=stop)
