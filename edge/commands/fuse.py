"""`courtside fuse`: from the broker, or from recordings."""

import argparse
import heapq
import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from edge.config import Config
from edge.errors import UserError
from edge.fuse.site import KINDS, POLL_S, Site
from edge.publish import recordings
from edge.publish.address import broker_address
from edge.publish.messages import Tracks
from edge.publish.outlet import Outlet
from edge.publish.paths import check_paths
from edge.publish.recordings import DECODERS, UNREADABLE, Entry, Part
from edge.review.serving import serve_page
from edge.review.subscriber import Inbox
from edge.service import Watchdog, notify

log = logging.getLogger(__name__)


def _timed(files: Sequence[Path]) -> Iterator[tuple[float, Entry]]:
    t = -math.inf
    for entry in recordings.read([Part(file) for file in files], KINDS):
        t = entry.message.t if entry.kind == "observations" else t
        yield t, entry
    if t == -math.inf:
        raise UserError(f"{files[0]} has no observations. Record with: run --observations --record")


def _by_camera(paths: Sequence[Path]) -> list[list[Path]]:
    """Files of one camera follow each other, however they were listed."""
    cameras: dict[str, list[tuple[float, list[Path]]]] = {}
    named = recordings.by_name(paths)
    for files in [*([file] for file in named.pop("", [])), *named.values()]:
        timed = _timed(files)
        t, entry = next(timed)
        if entry.kind == "info" and entry.message.cameras:
            continue  # an earlier fusion's own recording, in the same folder
        while entry.kind != "observations":
            t, entry = next(timed)
        cameras.setdefault(entry.name, []).append((t, files))
    if paths and not cameras:
        raise UserError("Those recordings are already fused. Give the cameras' own.")
    for name, parts in cameras.items():
        if len({t for t, _ in parts}) < len(parts):
            raise UserError(
                f"Two recordings are of a camera called {name}. Give each run its own --name."
            )
    return [
        [file for _, files in sorted(cameras[name]) for file in files] for name in sorted(cameras)
    ]


def from_recordings(site: Site, cameras: Sequence[Sequence[Path]]) -> Iterator[Tracks]:
    spans: dict[str, tuple[float, float]] = {}
    for t, entry in heapq.merge(*map(_timed, cameras), key=lambda item: item[0]):
        if entry.kind == "observations":
            spans[entry.name] = spans.get(entry.name, (t,))[0], t
            yield from site.release(t)
        site.hear(entry, t)
    yield from site.release(math.inf)
    for name, (start, end) in spans.items():
        if len(spans) > 1 and sum(a <= end and start <= b for a, b in spans.values()) == 1:
            log.warning("%s's recording shares no time with another. Check its clock.", name)


def from_broker(site: Site, inbox: Inbox) -> Iterator[Tracks]:
    watchdog = Watchdog()
    while True:
        watchdog.feed(site)
        if letter := inbox.take(POLL_S):
            with suppress(*UNREADABLE):
                message = DECODERS[letter.kind].decode(letter.payload)
                site.hear(Entry(letter.camera, letter.kind, message), letter.arrived_s)
        yield from site.release(letter.arrived_s if letter else time.monotonic())


def main(config: Config, arguments: argparse.Namespace) -> None:
    cameras = _by_camera(arguments.recordings)
    inputs = [*config.input_files, *filter(None, [arguments.config])]
    check_paths([config], inputs + [file for files in cameras for file in files])
    address = broker_address(config)
    if not cameras and address is None:
        raise UserError("fuse needs recordings, or a broker to hear the cameras on.")
    with ExitStack() as stack:
        outlet = Outlet(config, stack, live=not cameras)
        site = Site(config, outlet)
        serve_page(config, [outlet.board], stack)
        if cameras:
            log.info("Fused %d frames.", sum(1 for _ in from_recordings(site, cameras)))
            return
        assert address
        inbox = stack.enter_context(closing(Inbox(address, "+", KINDS)))
        inbox.connection.open_when_possible()
        log.info("Fusing every camera that publishes observations on %s.", address)
        notify("READY=1")
        for _ in from_broker(site, inbox):
            pass
