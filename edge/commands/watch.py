"""`courtside watch`: a table on a terminal, a line for each message anywhere else."""

import argparse
import logging
import math
import queue
import sys
import time
from contextlib import closing, nullcontext, suppress

from rich.live import Live

from edge.config import Config
from edge.errors import UserError
from edge.publish.address import broker_address
from edge.review.subscriber import subscribe
from edge.review.terminal import Board, as_line

log = logging.getLogger(__name__)


def main(config: Config, arguments: argparse.Namespace) -> None:
    address = broker_address(config.broker)
    if address is None:
        raise UserError(
            "watch needs a broker. Give its URL with --broker, or leave that out for localhost."
        )
    # Bounded and blocking: a slow reader holds the socket back, and memory stays flat.
    inbox: queue.Queue[tuple[str, str, bytes]] = queue.Queue(1000)
    board, on_terminal = Board(), sys.stdout.isatty()
    end_s = time.monotonic() + (arguments.seconds or math.inf)
    with closing(
        subscribe(address, arguments.name or "+", lambda *message: inbox.put(message))
    ) as connection:
        if config.broker:
            connection.open()
        else:
            connection.open_when_possible()  # `run` may yet start its embedded broker
        log.info("Watching %s.", address)
        with Live(board) if on_terminal else nullcontext():
            while time.monotonic() < end_s:
                with suppress(queue.Empty):
                    camera, kind, payload = inbox.get(timeout=0.1)
                    if (message := board.receive(camera, kind, payload)) and not on_terminal:
                        print(as_line(camera, message), flush=True)
