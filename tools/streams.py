"""Real stream servers on loopback, which can be killed, frozen and started again."""

import http.server
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from tools.mosquitto import free_port

FFMPEG = shutil.which("ffmpeg")
RTSP_PYTHON = "/usr/bin/python3"
"""Debian's own, which has GStreamer's RTSP server. .ci/run names the packages."""
RTSP_SERVER = Path(__file__).with_name("rtsp_server.py")
PASSWORD = "p@ss#/w%rd"
KINDS = ("tcp", "udp", "srt", "rtmp", "hls", "rtsp")


def has_rtsp_server() -> bool:
    probe = [RTSP_PYTHON, str(RTSP_SERVER), "--help"]
    return Path(RTSP_PYTHON).exists() and not subprocess.run(probe, capture_output=True).returncode


class _Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class Stream:
    def __init__(self, kind: str, video: Path, folder: Path) -> None:
        self.port = port = free_port()
        self._stack = ExitStack()
        place = f"127.0.0.1:{port}"
        self.url, output = {
            "tcp": (f"tcp://{place}", f"-f mpegts tcp://{place}?listen=1"),
            "udp": (f"udp://{place}", f"-f mpegts udp://{place}?pkt_size=1316"),
            "srt": (f"srt://{place}", f"-f mpegts srt://{place}?mode=listener"),
            "rtmp": (f"rtmp://{place}/app/live", f"-f flv -listen 1 rtmp://{place}/app/live"),
            "hls": (f"http://{place}/live.m3u8", "-f hls -hls_time 1 live.m3u8"),
            "rtsp": (f"rtsp://me:{PASSWORD}@{place}/live", ""),
        }[kind]
        play = [
            FFMPEG or "ffmpeg",
            "-re",
            "-stream_loop",
            "-1",
            "-i",
            str(video),
            "-c",
            "copy",
            *output.split(),
        ]
        serve = [RTSP_PYTHON, str(RTSP_SERVER), str(video), str(port), PASSWORD]
        self._command, self._folder = serve if kind == "rtsp" else play, folder
        self._stopped = threading.Event()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """FFmpeg serves one client and ends, so it is started again until `kill`."""

        def serve(stopped: threading.Event) -> None:
            while not stopped.is_set():
                quiet = subprocess.DEVNULL
                with subprocess.Popen(
                    self._command, cwd=self._folder, stdin=quiet, stderr=quiet
                ) as self._process:
                    while self._process.poll() is None and not stopped.wait(0.05):
                        pass
                    self._process.kill()

        self._stopped = threading.Event()
        thread = threading.Thread(target=serve, args=[self._stopped], daemon=True)
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(self._stopped.set)

    def kill(self) -> None:
        self._stack.close()

    def freeze(self, frozen: bool = True) -> None:
        assert self._process
        os.kill(self._process.pid, signal.SIGSTOP if frozen else signal.SIGCONT)


@contextmanager
def streaming(kind: str, video: Path, folder: Path) -> Iterator[Stream]:
    stream = Stream(kind, video, folder)
    with ExitStack() as stack:
        if kind == "hls":
            files = http.server.ThreadingHTTPServer(
                ("127.0.0.1", stream.port), partial(_Quiet, directory=str(folder))
            )
            threading.Thread(target=stack.enter_context(files).serve_forever, daemon=True).start()
            stack.callback(files.shutdown)
        stack.callback(stream.kill)
        stream.start()
        yield stream
