"""Network streams, and programs that write video to a pipe."""

import atexit
import os
import re
import select
import shutil
import ssl
import subprocess
from collections.abc import Mapping, Sequence
from functools import partial
from typing import IO, Any
from urllib.parse import quote, unquote, urlsplit

import av

from edge.capture.decoding import to_picture
from edge.capture.live import OPEN_S, READ_S, Shots, SourceDown, live_source
from edge.capture.source import Source
from edge.capture.video import LENIENT_TAGS, best_stream, decode
from edge.errors import UserError

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https", "udp", "tcp", "srt")
QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "0"}
VERIFIED = {"tls_verify": "1", "ca_file": ssl.get_default_verify_paths().cafile or ""}
OPTIONS = {
    "rtsp": {"rtsp_transport": "tcp"},
    "rtsps": {"rtsp_transport": "tcp", **VERIFIED},
    "rtmps": VERIFIED,
    "https": VERIFIED,
    "udp": {"overrun_nonfatal": "1", "buffer_size": "4000000"},
}
AMBIGUOUS_LOGIN = re.compile(r"^[^/?#]*(:\d+|@[^@/]*[.:][^@/]*)[/?]|\?.*=")
"""What stands before the last @ has a host and a path in it already."""
SEGMENT_S = 15.0
"""An HLS server has nothing new for as long as a segment lasts."""
PROTOCOLS = "rtsp,rtsps,rtp,rtmp,rtmps,http,https,udp,tcp,tls,crypto,pipe"
"""Not `file`, which a playlist could otherwise name."""


class _Pipe:
    """A program's output, on which every read has a deadline."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._patience_s = file, OPEN_S

    def read(self, count: int) -> bytes:
        ready, _, _ = select.select([self._file], [], [], self._patience_s)
        self._patience_s = READ_S * bool(ready)
        return os.read(self._file.fileno(), count) if ready else b""


def _shots(url: Any, options: Mapping[str, str], **opening: Any) -> Shots:
    settings = {**QUICK_START, "protocol_whitelist": PROTOCOLS, **options}
    try:
        with av.open(url, "r", options=settings, **opening, **LENIENT_TAGS) as container:
            if not (stream := best_stream(container)):
                raise SourceDown("it holds no video")
            for frame in filter(None, decode(container, stream)):
                yield to_picture(frame, stream.sample_aspect_ratio), frame.time
    except av.ExitError:
        raise SourceDown("it does not answer") from None
    except (av.FFmpegError, OSError) as error:  # whose own text holds the whole URL
        raise SourceDown(str(error.strerror).lower()) from None


def program(name: str, needed_for: str, cure: str) -> str:
    if path := shutil.which(name):
        return path
    raise UserError(f"{needed_for} needs the {name} program. {cure}")


def piped(command: Sequence[str], container: str, name: str) -> Shots:
    quiet = subprocess.DEVNULL  # it would print the URL
    with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet) as child:
        assert child.stdout
        atexit.register(child.kill)
        try:
            yield from _shots(_Pipe(child.stdout), {}, format=container)
        except SourceDown:
            raise SourceDown(f"{name} delivers none") from None
        finally:
            child.kill()
            atexit.unregister(child.kill)


def _tidied(url: str) -> tuple[str, str]:
    """The URL with its login percent-encoded once, and a name for it that is safe to show."""
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower()
    login, at, place = rest.rpartition("@")
    if scheme in ("udp", "tcp", "srt") or "/" in login.partition(":")[0]:  # no login here
        login, at, place = "", "", rest.removeprefix("@")
    if AMBIGUOUS_LOGIN.search(login):
        raise UserError(
            "It is unclear which @ in the stream's URL ends the login. Write any other as %40, "
            "and / ? # in a password as %2F %3F %23."
        )
    try:
        parts = urlsplit(f"{scheme}://{place}")
        label = f"{scheme}://{parts.hostname or ''}{f':{parts.port}' if parts.port else ''}"
        if scheme not in SCHEMES or not (parts.hostname or parts.port):
            raise ValueError
    except ValueError:
        raise UserError(
            "That is not a stream's address. Give one such as rtsp://user:password@host/path, "
            f"starting with one of {', '.join(SCHEMES)}."
        ) from None
    encoded = ":".join(quote(unquote(part), safe="") for part in login.split(":", 1))
    return f"{scheme}://{encoded}{at}{place}", label


def open_stream(given: str) -> Source:
    url, label = _tidied(given)
    scheme = url.partition(":")[0]
    if scheme == "srt":
        ffmpeg = program("ffmpeg", "SRT", "Install it: sudo apt install ffmpeg")  # PyAV has no SRT
        command = [ffmpeg, "-analyzeduration", "500000", "-i", url, "-map", "0:v:0", "-c", "copy"]
        command += ["-flush_packets", "1", "-f", "mpegts", "-"]
        return live_source(label, partial(piped, command, "mpegts", "ffmpeg"))
    in_bursts = ".m3u" in url.lower()
    read_s = SEGMENT_S if in_bursts else READ_S / 2 if scheme.startswith("rtsp") else READ_S
    options = OPTIONS.get(scheme, {}) | ({"live_start_index": "-2"} if in_bursts else {})
    return live_source(
        label, partial(_shots, url, options, timeout=(max(OPEN_S / 2, read_s), read_s)), in_bursts
    )
