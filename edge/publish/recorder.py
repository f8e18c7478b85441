"""Recording, in a thread of its own so that a slow or full disk never holds up tracking."""

import errno
import os
import queue
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from edge.publish.recordings import ROTATED, SUFFIX

SYNC_S = 0.5
"""What a power cut can lose, besides what the disk itself holds back."""
ROTATE_S, ROTATE_BYTES, FILES_IN_QUOTA = 3600.0, 64_000_000, 8
RESERVE_BYTES = 50_000_000
"""Left free on the disk, for the system's own sake."""
MOST_WAITING = 20_000
RETRY_S, LIVE_STOP_S = 30.0, 0.7


class _Sink:
    """One file, appended to; or in a folder, numbered files of which the oldest give way."""

    def __init__(self, path: Path, name: str, quota_bytes: float) -> None:
        self._path, self._name, self._quota_bytes = path, name, quota_bytes
        self._rotates = path.is_dir()
        self._rotate_bytes = min(ROTATE_BYTES, quota_bytes / FILES_IN_QUOTA)
        self._file: BinaryIO | None = None
        self._opened_s = 0.0

    def _own_files(self) -> list[tuple[int, Path]]:
        matches = ((ROTATED.fullmatch(path.name), path) for path in self._path.iterdir())
        return sorted(
            (int(m["number"]), path) for m, path in matches if m and m["name"] == self._name
        )

    def _next_file(self) -> BinaryIO:
        """Numbered, since a box's clock can go back."""
        self._path.mkdir(exist_ok=True)
        files = self._own_files()
        used = sum(path.stat().st_size for _, path in files)
        for _, oldest in files:
            if used + self._rotate_bytes <= self._quota_bytes:
                break
            used -= oldest.stat().st_size
            oldest.unlink()
        self._check_room()
        number, stamp = (
            files[-1][0] + 1 if files else 1,
            time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
        )
        file = (self._path / f"{self._name}.{number:06}.{stamp}{SUFFIX}").open("xb", 0)
        os.fsync(folder := os.open(self._path, os.O_RDONLY))
        os.close(folder)
        return file

    def _appending(self) -> BinaryIO:
        self._check_room()
        file = self._path.open("ab", 0)
        if self._path.is_file() and self._path.stat().st_size:
            with self._path.open("rb") as earlier:
                earlier.seek(-1, os.SEEK_END)
                if earlier.read() != b"\n":  # a torn line must not swallow the next one
                    file.write(b"\n")
        return file

    def write(self, line: bytes, opening: bytes) -> None:
        """`opening` starts each new file, so that it can be read alone."""
        if self._file and self._rotates:
            full = self._file.tell() + len(line) > self._rotate_bytes
            if full or time.monotonic() - self._opened_s > ROTATE_S:
                self.close()
        if not self._file:
            self._file = self._next_file() if self._rotates else self._appending()
            self._opened_s, line = time.monotonic(), opening + line
        while line:
            line = line[self._file.write(line) :]

    def _check_room(self) -> None:
        on_disk = self._path.is_dir() or self._path.is_file()
        if on_disk and shutil.disk_usage(self._path).free < RESERVE_BYTES:
            raise OSError(errno.ENOSPC, "the disk is full")

    def sync(self) -> None:
        if self._file and not os.fstat(self._file.fileno()).st_nlink:
            self.close()  # someone has deleted it, so start another
        elif self._file and (self._rotates or self._path.is_file()):
            os.fsync(self._file.fileno())
            self._check_room()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                os.fsync(file.fileno())
            file.close()


class Recorder:
    """A file's run waits for the disk. A live one drops what the disk cannot take, and says so."""

    def __init__(self, path: Path, name: str, quota_gb: float, live: bool) -> None:
        self.trouble: str | None = None
        self._sink, self._live = _Sink(path, name, quota_gb * 1e9), live
        self._lines: queue.Queue[tuple[bytes, bool] | None] = queue.Queue(MOST_WAITING)
        self._thread = threading.Thread(target=self._drain, name="record", daemon=True)
        self._thread.start()

    def write(self, topic: str, payload: object) -> None:
        line = msgspec.json.encode({"topic": topic, "payload": payload}) + b"\n"
        try:
            self._lines.put((line, topic.endswith("/info")), block=not self._live)
        except queue.Full:
            self.trouble = "the disk is too slow"

    def _drain(self) -> None:
        info, synced_s, retry_s = b"", time.monotonic(), 0.0
        while True:
            try:
                item = self._lines.get(timeout=SYNC_S / 2)
            except queue.Empty:
                item = b"", False
            if item is None:
                return self._sink.close()
            line, is_info = item
            try:
                if line and time.monotonic() >= retry_s:
                    self._sink.write(line, b"" if is_info else info)
                    self.trouble = None if self._lines.qsize() < MOST_WAITING / 2 else self.trouble
                if time.monotonic() - synced_s >= SYNC_S:
                    synced_s = time.monotonic()
                    self._sink.sync()
            except OSError as error:
                self.trouble, retry_s = str(error.strerror).lower(), time.monotonic() + RETRY_S
                self._sink.close()
            info = line if is_info else info

    def close(self) -> None:
        with suppress(queue.Full):
            self._lines.put(None, block=not self._live)
        self._thread.join(LIVE_STOP_S if self._live else None)
