"""Video files, with the time that the file gives each frame."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from edge.capture.decoding import check_size, to_picture
from edge.capture.source import Source
from edge.capture.timing import Timeline
from edge.errors import UserError
from edge.values import Frame

log = logging.getLogger(__name__)

FALLBACK_FPS = 25
SHORTFALL_S = 0.5
"""Whole files miss their stated duration by a little; one that misses by more was cut off."""
LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)
"""A title that is not UTF-8 must not refuse the video. PyAV 19 no longer has the option."""
TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")  # FFmpeg will play a text file as a video


def best_stream(container: InputContainer) -> av.VideoStream | None:
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context is not None
        and stream.codec_context.name not in TEXT_CODECS
        and not stream.disposition & Disposition.attached_pic
    ]
    if not streams:
        return None
    stream = max(streams, key=lambda stream: stream.width)
    if stream.width:
        check_size(stream.width, stream.height)
    stream.codec_context.thread_count = 1  # frame threads cost CPU and hold frames back
    return stream


def open_video(path: Path) -> Source:
    if path.is_file() and path.stat().st_size == 0:
        raise UserError(f"{path} is empty. Copy or record it again.")
    try:
        container = av.open(f"file:{path}", **LENIENT_TAGS)
    except av.FFmpegError as error:
        raise UserError(
            f"{path} cannot be read as a video ({error.strerror}). Give a video file; "
            "an MP4 that was cut off before its index was written cannot be read."
        ) from None
    if not (stream := best_stream(container)):
        raise UserError(f"{path} holds no video. Give a video file or a folder of images.")
    stated = round(_duration_s(container, stream) * (stream.guessed_rate or 0))
    return Source(_frames(path, container, stream), stream.frames or stated or None, (path,))


def _duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    start_s = float((stream.start_time or 0) * (stream.time_base or 0))
    if tag := re.fullmatch(
        r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")
    ):  # Matroska's
        return int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3]) - start_s
    # The container's duration is its longest stream's, so it speaks for the video only when alone.
    return (container.duration or 0) / av.time_base - start_s if len(container.streams) == 1 else 0


def _frames(path: Path, container: InputContainer, stream: av.VideoStream) -> Iterator[Frame]:
    step_s = 1 / float(stream.guessed_rate or FALLBACK_FPS)
    pixel_aspect, duration_s = stream.sample_aspect_ratio, _duration_s(container, stream)
    timeline, is_avi = Timeline(step_s), container.format.name == "avi"
    with container:
        for decoded in decode(container, stream):
            if decoded is None or decoded.is_corrupt:
                timeline.damage()
            if decoded is None:
                continue
            ticks = decoded.dts if is_avi else decoded.pts  # AVI stores no presentation times
            stamp_s = None if ticks is None else float(ticks * (stream.time_base or 0))
            timeline.advance(stamp_s, bool(decoded.key_frame))
            picture = to_picture(decoded, pixel_aspect)
            yield Frame(timeline.number, timeline.time_s, picture.size_px, picture)
    if not timeline.number:
        raise UserError(f"{path} has no frame that can be decoded. Copy or record it again.")
    if (end_s := timeline.time_s + step_s) < duration_s - max(SHORTFALL_S, 2 * step_s):
        log.warning(
            "%s is truncated: only %.1f s of its %.1f s could be tracked.", path, end_s, duration_s
        )
    elif timeline.first_damage:
        log.warning(
            "%s is damaged or truncated near frame %d. Every frame that decodes was tracked.",
            path,
            timeline.first_damage,
        )


def decode(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | None]:
    """Every frame that can be had, with None wherever something was damaged."""
    try:
        for packet in container.demux(stream):
            if packet.is_corrupt:
                yield None
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                yield None
    except av.FFmpegError:
        yield None
