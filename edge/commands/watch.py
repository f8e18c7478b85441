"""`courtside watch`: a table on a terminal, a line for each message anywhere else."""

import argparse
import logging
import math
import sys
import time
from contextlib import closing, nullcontext

from rich.live import Live

from edge.config import Config
from edge.errors import UserError
from edge.publish.address import broker_address
from edge.review.subscriber import Inbox
from edge.review.terminal import Board, as_line

log = logging.getLogger(__name__)


def main(config: Config, arguments: argparse.Namespace) -> None:
    address = broker_address(config)
    if address is None:
        raise UserError(
            "watch needs a broker. Give its URL with --broker, or leave that out for localhost."
        )
    board, on_terminal = Board(), sys.stdout.isatty()
    end_s = time.monotonic() + (arguments.seconds or math.inf)
    with closing(Inbox(address, arguments.name or "+")) as inbox:
        if config.broker:
            inbox.connection.open()
        else:
            inbox.connection.open_when_possible()  # `run` may yet start its embedded broker
        log.info("Watching %s.", address)
        with Live(board) if on_terminal else nullcontext():
            while time.monotonic() < end_s:
                letter = inbox.take(0.1)
                if letter and (message := board.receive(*letter[:3])) and not on_terminal:
                    print(as_line(letter.camera, message), flush=True)
