"""Small files that must outlast a restart or a power cut."""

import os
import tempfile
from pathlib import Path


def state_folder() -> Path:
    if managed := os.environ.get("STATE_DIRECTORY"):  # systemd's
        return Path(managed.split(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "courtside"


def identity(path: Path) -> object:
    """The same for every name of one file, links included."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()


def write_whole(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Whatever happens, the file holds either its old content or the new."""
    path = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            part = Path(folder) / path.name
            with part.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            part.chmod(mode)
            part.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
