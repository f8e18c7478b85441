"""Reading frames in another thread: ahead of the loop for files, or at a live source's pace."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from edge.values import Frame

READ_AHEAD = 3


def read_ahead(frames: Iterator[Frame]) -> Generator[Frame, None, None]:
    """Decode beside inference. Every frame arrives, in order."""
    with ThreadPoolExecutor(1, "capture") as reader:
        pending = deque(reader.submit(next, frames, None) for _ in range(READ_AHEAD))
        while frame := pending.popleft().result():
            pending.append(reader.submit(next, frames, None))
            yield frame


def as_live(frames: Iterator[Frame]) -> Generator[Frame, None, None]:
    """Play frames at their own pace. A slow reader gets the newest, never a queue of old ones."""
    newest: deque[Frame] = deque(maxlen=1)
    changed, stop = threading.Condition(), threading.Event()

    def play() -> None:
        start_s = None
        for frame in frames:
            start_s = start_s or time.monotonic() - frame.time_s
            due_s = start_s + frame.time_s
            if stop.wait(due_s - time.monotonic()):
                return
            with changed:
                newest.append(replace(frame, captured_s=due_s))
                changed.notify()

    def wake(_: object) -> None:
        with changed:
            changed.notify()

    with ThreadPoolExecutor(1, "capture") as reader:
        playing = reader.submit(play)
        playing.add_done_callback(wake)
        try:
            while True:
                with changed:
                    changed.wait_for(lambda: newest or playing.done())
                    if not newest:
                        return playing.result()
                    frame = newest.pop()
                yield frame
        finally:
            stop.set()
