"""From what the user typed to a `Source`."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from edge.capture import cameras
from edge.capture.folders import open_images, open_sequence
from edge.capture.handover import handed_over
from edge.capture.source import Source
from edge.capture.streams import open_stream
from edge.capture.video import open_video
from edge.config import Config, is_live_source, user_path
from edge.errors import UserError
from edge.values import Frame

PATIENCE_S, SETTLE_S = 10.0, 1.0


def open_source(name: str, config: Config | None = None, *, needs_pictures: bool = True) -> Source:
    config = config or Config()
    if "://" in name:
        return open_stream(name)
    if is_live_source(name):
        kind, _, index = name.partition(":")
        if on_board := {"picamera": cameras.open_picamera, "jetson": cameras.open_jetson}.get(kind):
            return on_board(int(index or 0), config.size_px, config.fps)
        return cameras.open_v4l2(name, config.size_px, config.fps)
    path = user_path(name)
    if not path.exists():
        shown = "That source" if "@" in name and ":" in name else name  # a mistyped URL
        raise UserError(
            f"{shown} does not exist. Give a video file, a folder of images, a MOTChallenge "
            "folder, a stream's URL, /dev/videoN, picamera or jetson."
        )
    if not path.is_dir():
        return open_video(path)
    if not (path / "seqinfo.ini").exists():
        return open_images(path, config.fps)
    source = open_sequence(path, needs_pictures)
    return replace(source, files=(*source.files, path / "seqinfo.ini", *path.glob("[gd]*t/*.txt")))


def without_waiting(source: Source, stack: ExitStack) -> Iterator[Frame]:
    """For a command with someone at the keyboard: a live source is not retried for ever."""
    heard_s = time.monotonic()
    for frame in handed_over(source, False, 1, stack):
        if frame:
            heard_s = time.monotonic()
            if not source.live or frame.time_s >= SETTLE_S:  # exposure takes a moment
                yield frame
        elif time.monotonic() - heard_s > PATIENCE_S:
            raise UserError(
                f"No picture came in {PATIENCE_S:.0f} s. Check the source and its cable or login."
            )
