"""Reading frames in another thread: ahead of the loop for files, or at a live source's pace."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace

from edge.capture.source import Source
from edge.values import Frame

READ_AHEAD = 3
HEARTBEAT_S = 0.25
STOP_S = 0.3


def read_ahead(frames: Iterator[Frame]) -> Generator[Frame, None, None]:
    """Decode beside inference. Every frame arrives, in order."""
    with ThreadPoolExecutor(1, "capture") as reader:
        pending = deque(reader.submit(next, frames, None) for _ in range(READ_AHEAD))
        while frame := pending.popleft().result():
            pending.append(reader.submit(next, frames, None))
            yield frame


class Newest:
    """A slow reader gets the newest frame, never a queue of old ones; and None while none comes.

    Frames that are not stamped as captured are a file's, and are played at their own pace.
    """

    def __init__(self, frames: Iterator[Frame]) -> None:
        self._newest: deque[Frame] = deque(maxlen=1)
        self._changed, self._stop = threading.Condition(), threading.Event()
        self._outcome: list[Exception | None] = []
        # A daemon, because a camera's read cannot be interrupted, and must not hold up the exit.
        self._thread = threading.Thread(
            target=self._read, args=[frames], name="capture", daemon=True
        )

    def _read(self, frames: Iterator[Frame]) -> None:
        start_s, failure = None, None
        try:
            for frame in frames:
                start_s = start_s or time.monotonic() - frame.time_s
                due_s = frame.captured_s or start_s + frame.time_s
                if self._stop.wait(due_s - time.monotonic()):
                    break
                with self._changed:
                    self._newest.append(replace(frame, captured_s=due_s))
                    self._changed.notify()
            if isinstance(frames, Generator):
                frames.close()
        except Exception as error:
            failure = error
        with self._changed:
            self._outcome.append(failure)
            self._changed.notify()

    def __iter__(self) -> Iterator[Frame | None]:
        self._thread.start()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._outcome, HEARTBEAT_S)
                frame = self._newest.pop() if self._newest else None
                if self._outcome and not frame:
                    break
            yield frame
        if failure := self._outcome[0]:
            raise failure

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(STOP_S)


def handed_over(
    source: Source, realtime: bool, threads: int, stack: ExitStack
) -> Iterator[Frame | None]:
    if source.live or realtime:
        newest = stack.enter_context(closing(Newest(source.frames)))
        stack.callback(source.stop.set)
        return iter(newest)
    return stack.enter_context(closing(read_ahead(source.frames))) if threads > 1 else source.frames
