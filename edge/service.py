"""systemd's notify protocol. Without systemd, none of this does anything."""

import os
import socket
import time
from contextlib import suppress


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.setblocking(False)
            systemd.sendto(message.encode(), f"\0{address[1:]}" if address[0] == "@" else address)


class Watchdog:
    """Fed by the loops themselves, and passed on only while every one of them is turning."""

    def __init__(self) -> None:
        self._period_s = int(os.environ.get("WATCHDOG_USEC") or 0) / 4e6
        self._fed_s: dict[object, float] = {}
        self._passed_s = 0.0

    def feed(self, loop: object) -> None:
        if self._period_s:
            self._fed_s[loop] = now_s = time.monotonic()
            if (
                now_s - self._passed_s > self._period_s
                and min([*self._fed_s.values()]) > self._passed_s
            ):
                self._passed_s = now_s
                notify("WATCHDOG=1")

    def release(self, loop: object) -> None:
        self._fed_s.pop(loop, None)
