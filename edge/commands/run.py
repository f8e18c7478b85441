"""`courtside run`."""

import argparse
import logging
import time
from contextlib import ExitStack

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from edge.capture.opening import open_source
from edge.config import Config
from edge.errors import UserError
from edge.review.serving import serve_page
from edge.session import Session

log = logging.getLogger(__name__)


def _warn_of_unused(config: Config) -> None:
    default = Config()
    unused = {"live": ["stages", "memory"], "paper": ["budget", "forget_after"]}[config.profile]
    for name in dict.fromkeys(unused + ["model", "budget", "stages"] * bool(config.detections)):
        if getattr(config, name) != getattr(default, name):
            log.warning("--%s has no effect with these options.", name.replace("_", "-"))


def main(config: Config, arguments: argparse.Namespace) -> None:
    if not config.source:
        raise UserError("run needs a source, as in: courtside run game.mp4")
    source = open_source(config.source, folder_fps=config.fps, needs_pictures=not config.detections)
    _warn_of_unused(config)
    console = Console(stderr=True)
    frames, started_s = 0, time.monotonic()
    with ExitStack() as stack:
        session = Session(config, source, stack, arguments.config)
        serve_page(config, [session.outputs.outlet.board], stack)
        bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=console,
            transient=True,
            refresh_per_second=4,
        )
        task = bar.add_task("Tracking", total=source.length)
        if console.is_terminal:
            stack.enter_context(bar)
        for message in session.play():
            frames = message.seq
            bar.update(task, completed=message.frame)
    log.info("Tracked %d frames in %.1f s.", frames, time.monotonic() - started_s)
