"""Several cameras and their fusion, in one process."""

import heapq
import math
import queue
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from edge.capture.source import Source
from edge.config import Config
from edge.errors import UserError
from edge.fuse.site import KINDS, POLL_S, Site
from edge.publish.board import Noticeboard
from edge.publish.messages import Tracks
from edge.publish.outlet import Outlet
from edge.publish.paths import check_paths
from edge.publish.recordings import Entry
from edge.service import Watchdog
from edge.session import Session, inputs_of

MOST_WAITING = 1000
STOP_S = 0.7


class Ensemble:
    def __init__(
        self,
        config: Config,
        sources: Sequence[Source],
        stack: ExitStack,
        config_file: Path | None = None,
    ) -> None:
        cameras = list(zip(config.cameras, sources, strict=True))
        live = {source.live or camera.realtime for camera, source in cameras}
        if len(live) > 1:
            raise UserError(
                "Files and live cameras have different clocks. Give the files realtime = true."
            )
        self._live = live.pop()
        check_paths(
            [config, *config.cameras], [p for c, s in cameras for p in inputs_of(c, s, config_file)]
        )
        outlet = Outlet(config, stack, self._live)
        self._site = Site(config, outlet)
        self._sessions = [Session(camera, source, stack) for camera, source in cameras]
        self.boards: list[Noticeboard] = [
            outlet.board,
            *(b for s in self._sessions for b in s.boards),
        ]
        self._heard: queue.Queue[tuple[Entry, float] | Exception] = queue.Queue(MOST_WAITING)
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        stack.callback(self._halt)
        for session in self._sessions:
            session.outputs.outlet.listener = self._listen

    def _listen(self, entry: Entry) -> None:
        if entry.kind in KINDS:
            with suppress(queue.Full):
                self._heard.put_nowait((entry, time.monotonic()))

    def play(self, watchdog: Watchdog | None = None) -> Iterator[Tracks]:
        """Yields each fused message once it has been published."""
        watchdog = watchdog or Watchdog()
        yield from self._side_by_side(watchdog) if self._live else self._in_step(watchdog)
        yield from self._site.release(math.inf)

    def _pass_on(self, item: tuple[Entry, float] | Exception, now_s: float | None = None) -> None:
        if isinstance(item, Exception):
            raise item
        self._site.hear(item[0], item[1] if now_s is None else now_s)

    def _in_step(self, watchdog: Watchdog) -> Iterator[Tracks]:
        """Files take turns in one thread, so that a run repeats exactly."""
        for message in heapq.merge(*(s.play(watchdog) for s in self._sessions), key=lambda m: m.t):
            while not self._heard.empty():
                self._pass_on(self._heard.get(), message.t)
            yield from self._site.release(message.t)

    def _side_by_side(self, watchdog: Watchdog) -> Iterator[Tracks]:
        def follow(session: Session) -> None:
            try:
                for _ in session.play(watchdog, self._stop):
                    pass
            except Exception as error:
                self._heard.put(error)

        self._threads = [
            threading.Thread(target=follow, args=[s], daemon=True) for s in self._sessions
        ]
        for thread in self._threads:
            thread.start()
        while any(thread.is_alive() for thread in self._threads) or not self._heard.empty():
            with suppress(queue.Empty):
                self._pass_on(self._heard.get(timeout=POLL_S))
            if self._heard.empty():
                yield from self._site.release(time.monotonic())
            watchdog.feed(self)

    def _halt(self) -> None:
        self._stop.set()
        deadline_s = time.monotonic() + STOP_S
        for thread in self._threads:
            thread.join(max(deadline_s - time.monotonic(), 0))
