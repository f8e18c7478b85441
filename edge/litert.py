"""The interpreter that both networks run on, and where their files are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

try:
    from ai_edge_litert.interpreter import Interpreter
except ImportError:
    from tflite_runtime.interpreter import Interpreter

__all__ = ["Interpreter", "bundled", "quiet_stderr"]


def bundled(name: str) -> Path:
    package = Path(__file__).parent
    installed = package / "models" / name
    return installed if installed.exists() else package.parent / "models" / name


@contextmanager
def quiet_stderr() -> Iterator[None]:
    """LiteRT announces its first delegate from C, and has no switch for that."""
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
