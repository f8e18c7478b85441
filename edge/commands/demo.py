"""`courtside demo`: a simulated game in, and what a subscriber receives out."""

import argparse
import logging
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
import numpy as np
from msgspec import structs

from edge.arrays import Image
from edge.capture.source import Source
from edge.config import Config
from edge.court.calibration import Calibration
from edge.ensemble import Ensemble
from edge.errors import CourtsideError, UserError
from edge.layouts import COURTS, FOOTBALL, BasketballCourt
from edge.picture import Picture
from edge.projection import Projection
from edge.publish.address import broker_address
from edge.publish.encoding import decode_tracks
from edge.publish.messages import Tracks, topic
from edge.review.serving import serve_page
from edge.review.subscriber import Inbox
from edge.review.terminal import as_line
from edge.session import Session
from edge.simulate.football import CAMERAS, PitchView
from edge.simulate.scene import Scene, Setup
from edge.values import Frame

log = logging.getLogger(__name__)

SECONDS, FPS, FOOTBALL_FPS = 15, 25, 10
PRINT_EVERY_FRAMES = 12
PATIENCE_S = 5.0


def rendered(render: Callable[[float], Image], seconds: float, fps: float) -> Iterator[Frame]:
    for index in range(math.ceil(seconds * fps)):
        picture = Picture.from_rgb(render(index / fps))
        yield Frame(index + 1, index / fps, picture.size_px, picture)


def simulated_frames(scene: Scene, seconds: float, fps: float) -> Iterator[Frame]:
    return rendered(lambda time_s: scene.render(time_s)[0], seconds, fps)


def football(config: Config, seconds: float, stack: ExitStack) -> Ensemble:
    """Three calibrated cameras and their fusion."""
    if config.mot or config.render or config.calibration:
        raise UserError(
            "The football demo has three cameras. Leave out --mot, --render and --calibration."
        )
    folder, cameras = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
    for name, camera in CAMERAS.items():
        projection = Projection(np.linalg.inv(camera.court_to_image), camera.size_px, FOOTBALL)
        Calibration(projection, 0, None).save(folder / name)
        own = {"name": f"{config.name[:50]}-{name}", "calibration": folder / name, "record": None}
        cameras.append(structs.replace(config, **own, observations=True))
    views = (PitchView(camera).render for camera in CAMERAS.values())
    sources = [Source(rendered(view, seconds, FOOTBALL_FPS)) for view in views]
    return Ensemble(structs.replace(config, cameras=tuple(cameras)), sources, stack)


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
    address = broker_address(config)
    if address is None:
        raise UserError(
            "The demo shows what a subscriber receives, so it needs a broker. Leave --broker out."
        )
    config = structs.replace(config, source=None, cameras=())  # nothing is saved for a real camera
    seconds, frames = arguments.seconds or SECONDS, 0
    with ExitStack() as stack:
        player: Session | Ensemble
        if config.court == "football":
            player = football(
                structs.replace(config, profile=arguments.profile or "fixed"), seconds, stack
            )
        else:
            court = COURTS.get(config.court)
            scene = Scene(Setup(court=court) if isinstance(court, BasketballCourt) else Setup())
            player = Session(
                config, Source(simulated_frames(scene, seconds, FPS)), stack, arguments.config
            )
        serve_page(config, player.boards, stack)
        inbox = stack.enter_context(closing(Inbox(address, config.name)))
        inbox.connection.open()
        inbox.take(PATIENCE_S)  # the retained status, which shows that the subscription holds
        started_s = time.monotonic()
        for sent in player.play():
            frames = sent.seq
            _show(_next_tracks(inbox), config.name)
            time.sleep(max(started_s + sent.t - time.monotonic(), 0))
    log.info("The subscriber received all %d messages. Now try: courtside run game.mp4", frames)
