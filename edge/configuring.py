"""From a command line and a TOML file to a checked `Config`."""

import difflib
import math
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from edge.config import FUSED_NAME, MOST_CAMERAS, SETTINGS, Config, about, is_live_source, user_path
from edge.credentials import secret
from edge.errors import UserError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

SITE_KEYS = ("name", "record", "web", "threads")
"""Those that a file's cameras do not inherit."""
ONE_CAMERA_KEYS = ("source", "calibration", "detections", "mot", "render")


def _checked(key: str, value: object, where: str, folder: Path, *, typed: bool) -> Any:
    def to_path(_: type, text: object) -> Path:
        if not isinstance(text, str) or not text or "\0" in text:
            raise ValueError
        if key == "record" and text.endswith("/"):  # a folder is meant, so make it one
            (folder / user_path(text)).mkdir(parents=True, exist_ok=True)
        return folder / user_path(text)

    if not typed and re.fullmatch(r"\.\d+", str(value)):
        value = f"0{value}"
    try:
        checked = msgspec.convert(value, SETTINGS[key].type, strict=typed, dec_hook=to_path)
        if checked is None or (isinstance(checked, float) and not math.isfinite(checked)):
            raise ValueError
    except (ValueError, msgspec.ValidationError):
        shown = "that value" if key in ("broker", "source") else repr(value)  # may hold a password
        raise UserError(
            f"{where}: {shown} is not allowed. Give {(about(key).extra or {})['allowed']}."
        ) from None
    return checked


def _read_table(table: Mapping[str, Any], where: str, folder: Path) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in SETTINGS:
            close = difflib.get_close_matches(key.lower(), SETTINGS, 1)
            cure = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(SETTINGS)}."
            raise UserError(f"{where}: there is no key {key!r}. {cure}")
        values[key] = _checked(key, value, f"{where}, key {key}", folder, typed=True)
    if "source" in values and not is_live_source(values["source"]):
        values["source"] = str(folder / user_path(values["source"]))
    return values


def _read_file(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The file's own keys, and those of each `[[camera]]`."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UserError(
            f'{path} is not UTF-8 TOML: {error}. Write one key = "value" on each line.'
        ) from None
    cameras = table.pop("camera", [])
    if not isinstance(cameras, list) or not all(isinstance(camera, dict) for camera in cameras):
        raise UserError(f"{path}: start each camera with [[camera]], in double brackets.")
    return _read_table(table, str(path), path.parent), [
        _read_table(camera, f"{path}, camera {number}", path.parent)
        for number, camera in enumerate(cameras, 1)
    ]


def _made(values: Mapping[str, Any]) -> Config:
    return Config(**{SETTINGS[key].name: value for key, value in values.items()})


def load(
    options: Mapping[str, object], file: Path | None = None, defaults: Mapping[str, object] = {}
) -> Config:
    """The command line's options over the file's. A file's paths start from its own folder."""
    values, tables = _read_file(file) if file else ({}, [])
    given = {
        key: _checked(key, value, f"--{key}", Path(), typed=False) for key, value in options.items()
    }
    if not tables:
        camera = {"source": url} if (url := secret("source")) else {}
        return _made({**defaults, **camera, **values, **given})
    site = _made({"name": FUSED_NAME, **values, **given})
    names = [site.name, *(table.get("name") for table in tables)]
    if len(set(names)) < len(names) or not all({"name", "source"} <= t.keys() for t in tables):
        raise UserError(f"{file}: each [[camera]] needs a source, and a name that no other has.")
    if len(tables) > MOST_CAMERAS:
        raise UserError(f"{file} has {len(tables)} cameras; the limit is {MOST_CAMERAS}.")
    if misplaced := [key for key in ONE_CAMERA_KEYS if key in values or key in given]:
        raise UserError(
            f"{file} has several cameras, so {misplaced[0]} belongs under a [[camera]]."
        )
    shared, forced = ({k: v for k, v in d.items() if k not in SITE_KEYS} for d in (values, given))
    shared["threads"] = max(site.threads // len(tables), 1)
    cameras = tuple(_made({**shared, **table, **forced, "observations": True}) for table in tables)
    return msgspec.structs.replace(site, cameras=cameras)
