"""Opens every output that the settings ask for, and feeds each the same message."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from edge.config import Config
from edge.errors import UserError
from edge.publish.address import broker_address
from edge.publish.files import MotWriter, Recorder
from edge.publish.link import Link
from edge.publish.messages import Tracks
from edge.publish.publisher import Publisher
from edge.publish.render import Renderer, check_suffix
from edge.values import Frame, TrackSet

RECORDING_START = b'{"topic":'


def _identity(path: Path) -> object:
    """The same for every name of one file, links included."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


def _is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(RECORDING_START)) == RECORDING_START


def check_paths(config: Config, inputs: Iterable[Path]) -> None:
    """Refuse before anything is opened, so that a mistake costs no file."""
    taken = {_identity(path): "an input" for path in inputs}
    for option, path in (
        ("--record", config.record),
        ("--mot", config.mot),
        ("--render", config.render),
    ):
        if path is None:
            continue
        if (identity := _identity(path)) in taken:
            raise UserError(
                f"{option} would overwrite {path}, which is {taken[identity]}. Choose another name."
            )
        taken[identity] = f"the file of {option}"
        if (
            path.is_dir()
            or not path.parent.is_dir()
            or not os.access(path if path.exists() else path.parent, os.W_OK)
        ):
            raise UserError(
                f"{option} cannot write {path}. Name a file in a folder that exists and is "
                "writable."
            )
        if path.is_file() and path.stat().st_size and _is_recording(path) != (option == "--record"):
            what = "not a recording" if option == "--record" else "a recording"
            raise UserError(f"{option} would spoil {path}, which is {what}. Choose another name.")
    if config.render:
        check_suffix(config.render)


class Outputs:
    """Whatever it opens is closed by `stack`."""

    def __init__(
        self, config: Config, court_size_m: tuple[float, float] | None, stack: ExitStack
    ) -> None:
        link = None
        if address := broker_address(config.broker):
            link = opened = Link(
                address, config.name, live=config.realtime, may_embed=config.broker is None
            )
            stack.push(lambda failure, *_: opened.close(finished=failure is None))
        recorder = stack.enter_context(closing(Recorder(config.record))) if config.record else None
        self._publisher = stack.enter_context(
            closing(Publisher(config, court_size_m, link, recorder))
        )
        self._mot = stack.enter_context(closing(MotWriter(config.mot))) if config.mot else None
        self._renderer = (
            stack.enter_context(closing(Renderer(config.render))) if config.render else None
        )

    def write(self, frame: Frame, tracks: TrackSet, budget: float | None) -> Tracks:
        message = self._publisher.publish(frame, tracks, budget)
        if self._mot:
            self._mot.write(message)
        if self._renderer:
            self._renderer.write(frame, message)
        return message
