"""`courtside run`."""

import argparse
import logging
import sys
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing

from edge.capture.opening import open_source
from edge.config import Config
from edge.ensemble import Ensemble
from edge.errors import UserError
from edge.publish.messages import Tracks
from edge.review.serving import serve_page
from edge.service import Watchdog, notify
from edge.session import Session

log = logging.getLogger(__name__)

UNUSED = {
    "live": ["stages", "memory"],
    "paper": ["budget", "forget_after"],
    "fixed": ["stages", "memory", "budget", "model", "keypoints"],
}


def _warn_of_unused(config: Config) -> None:
    default = Config()
    with_boxes = ["model", "budget", "stages"] * bool(config.detections)
    for name in dict.fromkeys(UNUSED[config.profile] + with_boxes):
        if getattr(config, name) != getattr(default, name):
            log.warning("--%s has no effect with these options.", name.replace("_", "-"))


def _with_progress(messages: Iterator[Tracks], total: int | None) -> Generator[Tracks, None, None]:
    from rich import progress  # slow to import, and a service has no terminal
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Tracking", total=total)
        for message in messages:
            bar.update(task, completed=message.frame)
            yield message


def main(config: Config, arguments: argparse.Namespace) -> None:
    sources = []
    for camera in config.cameras or [config]:
        if not camera.source:
            raise UserError("run needs a source, as in: courtside run game.mp4")
        sources.append(open_source(camera.source, camera, needs_pictures=not camera.detections))
        _warn_of_unused(camera)
    started_s = time.monotonic()
    with ExitStack() as stack:
        player: Session | Ensemble
        if config.cameras:
            player = Ensemble(config, sources, stack, arguments.config)
        else:
            player = Session(config, sources[0], stack, arguments.config)
        serve_page(config, player.boards, stack)
        notify("READY=1")
        stack.callback(notify, "STOPPING=1")
        messages = player.play(Watchdog())
        if sys.stderr.isatty():
            messages = stack.enter_context(closing(_with_progress(messages, sources[0].length)))
        frames = sum(1 for _ in messages)
    log.info("Tracked %d frames in %.1f s.", frames, time.monotonic() - started_s)
