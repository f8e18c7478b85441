"""No output may cost the user a file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from edge.config import Config
from edge.errors import UserError
from edge.storage import identity

RECORDING_START = b'{"topic":'


def _is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return RECORDING_START.startswith(
            file.read(len(RECORDING_START)).rstrip(b"\0")
        )  # even if torn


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
