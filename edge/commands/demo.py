"""`courtside demo`: a simulated game in, and what a subscriber receives out."""

import argparse
import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing

from edge.capture.source import Source
from edge.config import Config
from edge.errors import CourtsideError, UserError
from edge.picture import Picture
from edge.publish.address import broker_address
from edge.publish.messages import topic
from edge.review.subscriber import subscribe
from edge.review.terminal import Board, as_line
from edge.session import Session
from edge.simulate.scene import Scene, Setup
from edge.values import Frame

log = logging.getLogger(__name__)

SECONDS, FPS = 15, 25
PRINT_EVERY_FRAMES = 12
PATIENCE_S = 5.0


def simulated_frames(scene: Scene, seconds: float, fps: float) -> Iterator[Frame]:
    for index in range(math.ceil(seconds * fps)):
        picture = Picture.from_rgb(scene.render(index / fps)[0])
        yield Frame(index + 1, index / fps, picture.size_px, picture)


class _Audience:
    """A real subscriber, which sees only what comes through the broker."""

    def __init__(self) -> None:
        self.listening = threading.Event()
        self.received = threading.Semaphore(0)
        self._board = Board()

    def receive(self, camera: str, kind: str, payload: bytes) -> None:
        self.listening.set()
        if message := self._board.receive(camera, kind, payload):
            if message.seq == 1:
                print(
                    topic(camera, kind),
                    payload.decode() if payload[:1] == b"{" else payload.hex(),
                    flush=True,
                )
            elif message.seq % PRINT_EVERY_FRAMES == 0:
                print(as_line(camera, message), flush=True)
            self.received.release()


def main(config: Config, arguments: argparse.Namespace) -> None:
    address = broker_address(config.broker)
    if address is None:
        raise UserError(
            "The demo shows what a subscriber receives, so it needs a broker. Leave --broker out."
        )
    source = Source(simulated_frames(Scene(Setup()), arguments.seconds or SECONDS, FPS))
    audience, frames = _Audience(), 0
    with ExitStack() as stack:
        session = Session(config, source, stack, arguments.config)
        stack.enter_context(closing(subscribe(address, config.name, audience.receive))).open()
        audience.listening.wait(PATIENCE_S)  # for the retained status
        started_s = time.monotonic()
        for message in session.play():
            frames = message.seq
            if not audience.received.acquire(timeout=PATIENCE_S):
                raise CourtsideError(
                    f"The broker at {address} passed nothing on. Check its access rules."
                )
            time.sleep(max(started_s + message.t - time.monotonic(), 0))
    log.info("The subscriber received all %d messages. Now try: courtside run game.mp4", frames)
