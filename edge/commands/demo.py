"""`courtside demo`: a simulated game in, and what a subscriber receives out."""

import argparse
import logging
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing

import msgspec

from edge.capture.source import Source
from edge.config import Config
from edge.errors import CourtsideError, UserError
from edge.picture import Picture
from edge.publish.address import broker_address
from edge.publish.encoding import decode_tracks
from edge.publish.messages import Tracks, topic
from edge.review.serving import serve_page
from edge.review.subscriber import Inbox
from edge.review.terminal import as_line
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


def _next_tracks(inbox: Inbox) -> Tracks:
    while letter := inbox.take(PATIENCE_S):
        if letter.kind == "tracks" and (message := decode_tracks(letter.payload)):
            return message
    raise CourtsideError(
        f"The broker at {inbox.connection.address} passed nothing on. Check its access rules."
    )


def _show(message: Tracks, camera: str) -> None:
    if message.seq == 1:
        print(topic(camera, "tracks"), msgspec.json.encode(message).decode(), flush=True)
    elif message.seq % PRINT_EVERY_FRAMES == 0:
        print(as_line(camera, message), flush=True)


def main(config: Config, arguments: argparse.Namespace) -> None:
    address = broker_address(config.broker)
    if address is None:
        raise UserError(
            "The demo shows what a subscriber receives, so it needs a broker. Leave --broker out."
        )
    source = Source(simulated_frames(Scene(Setup()), arguments.seconds or SECONDS, FPS))
    frames = 0
    with ExitStack() as stack:
        session = Session(config, source, stack, arguments.config)
        serve_page(config, [session.outputs.outlet.board], stack)
        inbox = stack.enter_context(closing(Inbox(address, config.name)))
        inbox.connection.open()
        inbox.take(PATIENCE_S)  # the retained status, which shows that the subscription holds
        started_s = time.monotonic()
        for sent in session.play():
            frames = sent.seq
            _show(_next_tracks(inbox), config.name)
            time.sleep(max(started_s + sent.t - time.monotonic(), 0))
    log.info("The subscriber received all %d messages. Now try: courtside run game.mp4", frames)
