"""Video files, with the time that the file gives each frame."""

import logging
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from edge.capture.decoding import check_size, to_picture
from edge.capture.source import Source
from edge.errors import UserError
from edge.values import Frame

log = logging.getLogger(__name__)

FALLBACK_FPS = 25
LONGEST_GAP_S = 3600
"""A timestamp that leaps further ahead, or goes back, marks a splice and not time passing."""
SHORTFALL_S = 0.5
"""Whole files miss their stated duration by a little; one that misses by more was cut off."""
TEXT_CODECS = ("ansi", "bintext", "idf", "xbin")  # FFmpeg will play a text file as a video


def open_video(path: Path) -> Source:
    if path.is_file() and path.stat().st_size == 0:
        raise UserError(f"{path} is empty. Copy or record it again.")
    try:
        container = av.open(f"file:{path}", metadata_errors="replace")
    except av.FFmpegError as error:
        raise UserError(
            f"{path} cannot be read as a video ({error.strerror}). Give a video file; "
            "an MP4 that was cut off before its index was written cannot be read."
        ) from None
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context is not None
        and stream.codec_context.name not in TEXT_CODECS
        and not stream.disposition & Disposition.attached_pic
    ]
    if not streams:
        raise UserError(f"{path} holds no video. Give a video file or a folder of images.")
    stream = max(streams, key=lambda stream: stream.width)
    if stream.width:
        check_size(stream.width, stream.height)
    stream.codec_context.thread_count = 1  # frame threads cost CPU and hold frames back
    stated = round(_duration_s(container, stream) * (stream.guessed_rate or 0))
    return Source(_frames(path, container, stream), stream.frames or stated or None, (path,))


def _duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # The container's duration is its longest stream's, so it speaks for the video only when alone.
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0


def _frames(path: Path, container: InputContainer, stream: av.VideoStream) -> Iterator[Frame]:
    step_s = 1 / float(stream.guessed_rate or FALLBACK_FPS)
    pixel_aspect, duration_s = stream.sample_aspect_ratio, _duration_s(container, stream)
    number, time_s, origin_s = 0, -step_s, None
    first_damage = None
    with container:
        for decoded in _decode(container, stream):
            if decoded is None or decoded.is_corrupt:
                first_damage = first_damage or number + 1
            if decoded is None:
                continue
            stamp_s = decoded.time
            if (
                stamp_s is None
                or origin_s is None
                or not 0 < stamp_s - origin_s - time_s < LONGEST_GAP_S
            ):
                time_s += step_s
                origin_s = None if stamp_s is None else stamp_s - time_s
            else:
                time_s = stamp_s - origin_s
            number += 1
            picture = to_picture(decoded, pixel_aspect)
            yield Frame(number, time_s, picture.size_px, picture)
    if not number:
        raise UserError(f"{path} has no frame that can be decoded. Copy or record it again.")
    if time_s + step_s < duration_s - max(SHORTFALL_S, 2 * step_s):
        log.warning(
            "%s is truncated: it stops at %.1f s of %.1f s. The %d frames before the damage were "
            "tracked.",
            path,
            time_s + step_s,
            duration_s,
            number,
        )
    elif first_damage:
        log.warning(
            "%s is damaged or truncated near frame %d. The %d frames that could be decoded were "
            "tracked.",
            path,
            first_damage,
            number,
        )


def _decode(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame | None]:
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
