"""Secrets that are kept out of the command line and the configuration."""

import os
from pathlib import Path


def secret(name: str, file: Path | None = None) -> str | None:
    """From the file, else the environment's COURTSIDE_<NAME>, else systemd's credential `name`."""
    if not file and (value := os.environ.get(f"COURTSIDE_{name.upper().replace('-', '_')}")):
        return value
    if not file and (folder := os.environ.get("CREDENTIALS_DIRECTORY")):
        file = path if (path := Path(folder) / name).exists() else None
    return (file.read_text("utf-8-sig", "replace").strip("\r\n") or None) if file else None
