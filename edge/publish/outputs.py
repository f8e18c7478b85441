"""Opens every output that the settings ask for, and feeds each the same message."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from edge.config import Config
from edge.errors import UserError
from edge.layouts import Court
from edge.publish.messages import Tracks
from edge.publish.mot import MotWriter
from edge.publish.outlet import Outlet
from edge.publish.publisher import Publisher
from edge.publish.render import Renderer, check_suffix
from edge.storage import identity
from edge.values import Frame, TrackSet

RECORDING_START = b'{"topic":'


def _is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(RECORDING_START)) == RECORDING_START


def _check_output(option: str, path: Path, taken: dict[object, str]) -> None:
    if option == "--record" and path.is_dir() and os.access(path, os.W_OK):
        return  # each name keeps files of its own there
    if (file := identity(path)) in taken:
        raise UserError(
            f"{option} would overwrite {path}, which is {taken[file]}. Choose another name."
        )
    taken[file] = f"the file of {option}"
    writable = os.access(path if path.exists() else path.parent, os.W_OK)
    if path.is_dir() or not path.parent.is_dir() or not writable:
        raise UserError(
            f"{option} cannot write {path}. Name a file in a folder that exists and is writable."
        )
    if path.is_file() and path.stat().st_size and _is_recording(path) != (option == "--record"):
        what = "not a recording" if option == "--record" else "a recording"
        raise UserError(f"{option} would spoil {path}, which is {what}. Choose another name.")


def check_outputs(outputs: Iterable[tuple[str, Path | None]], inputs: Iterable[Path]) -> None:
    """Refuse before anything is opened, so that a mistake costs no file."""
    taken = {identity(path): "an input" for path in inputs}
    for option, path in outputs:
        if path:
            _check_output(option, path, taken)


def check_paths(configs: Sequence[Config], inputs: Iterable[Path]) -> None:
    check_outputs(
        ((f"--{key}", getattr(c, key)) for c in configs for key in ("record", "mot", "render")),
        inputs,
    )


class Outputs:
    """Whatever it opens is closed by `stack`."""

    def __init__(self, config: Config, court: Court | None, stack: ExitStack, live: bool) -> None:
        if config.render:
            check_suffix(config.render)
        self.outlet = Outlet(config, stack, live)
        self.publisher = Publisher(config, court, self.outlet)
        self._mot = stack.enter_context(closing(MotWriter(config.mot))) if config.mot else None
        self._renderer = (
            stack.enter_context(closing(Renderer(config.render))) if config.render else None
        )

    def write(self, frame: Frame, tracks: TrackSet, budget: float | None) -> Tracks:
        message = self.publisher.publish(frame, tracks, budget)
        self.outlet.board.scene = frame, message, tracks.court.projection
        if self._mot:
            self._mot.write(message)
        if self._renderer:
            self._renderer.write(frame, message, tracks.court.projection)
        return message
