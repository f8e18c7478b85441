"""`courtside replay`: a recording published again, at its own pace."""

import argparse
import logging
import re
import time
from contextlib import ExitStack
from itertools import chain

from msgspec import structs

from edge.config import NAME_PATTERN, Config
from edge.errors import UserError
from edge.publish import recordings
from edge.publish.outlet import Outlet
from edge.publish.paths import check_paths
from edge.review.after import shelf
from edge.review.after.timeline import BREAK_S
from edge.review.serving import serve_page

log = logging.getLogger(__name__)

KINDS = ("info", "tracks", "events", "health", "observations")
SUBSCRIBERS_S = 1.2
"""Those who were waiting for an embedded broker try again every second."""


def main(config: Config, arguments: argparse.Namespace) -> None:
    parts = shelf.choose(arguments.recordings, arguments.camera, arguments.game)
    check_paths(
        [config],
        [*(part.path for part in parts), *config.input_files, *filter(None, [arguments.config])],
    )
    entries = recordings.read(parts, KINDS, arguments.camera)
    if not (first := next(entries, None)):
        raise UserError(
            "The recording holds no messages. Give one made by run or fuse with --record."
        )
    if not config.name:
        config = structs.replace(
            config, name=first.name if re.match(NAME_PATTERN, first.name) else "replay"
        )
    frames, last_t = 0, None
    with ExitStack() as stack:
        outlet = Outlet(config, stack, live=False)
        serve_page(config, [outlet.board], stack)
        due_s = time.monotonic() + SUBSCRIBERS_S * outlet.is_own_broker
        for _, kind, message in chain([first], entries):
            if kind == "tracks":
                gap_s, last_t = message.t - (message.t if last_t is None else last_t), message.t
                due_s += min(max(gap_s, 0), BREAK_S) / arguments.speed
                if (early_s := due_s - time.monotonic()) > 0:
                    time.sleep(early_s)
                frames += 1
            elif kind == "info":
                message.encoding = config.encoding
            outlet.send(kind, message)
    log.info("Replayed %d frames.", frames)
