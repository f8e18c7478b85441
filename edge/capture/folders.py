"""Folders of images, and MOTChallenge folders."""

import configparser
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import av

from edge.capture.decoding import LEAST_SIDE_PX, check_size, to_picture
from edge.capture.source import Source
from edge.capture.video import open_video
from edge.errors import UserError
from edge.values import Frame

log = logging.getLogger(__name__)

IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp")


def _in_counting_order(path: Path) -> list[int | str]:
    parts = re.split(r"([0-9]+)", path.name.lower())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)]


def open_images(
    folder: Path, fps: float, named_by_frame: bool = False, least_px: int = LEAST_SIDE_PX
) -> Source:
    images = (
        p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and p.name[0] != "."
    )
    paths = sorted(images, key=_in_counting_order)
    if not paths:
        raise UserError(
            f"{folder} holds no images. Give a video file, or a folder of "
            f"{' '.join(IMAGE_SUFFIXES)} files."
        )
    numbers: Sequence[int] = range(1, len(paths) + 1)
    named = [int(path.stem) for path in paths if re.fullmatch("0*[1-9][0-9]{0,8}", path.stem)]
    if named_by_frame and len(set(named)) == len(paths):
        numbers = named  # so that a missing image shifts no labels
    return Source(_image_frames(paths, numbers, fps, least_px), numbers[-1], tuple(paths))


def _image_frames(
    paths: list[Path], numbers: Sequence[int], fps: float, least_px: int
) -> Iterator[Frame]:
    unreadable = 0
    for path, number in zip(paths, numbers, strict=True):
        try:
            with path.open("rb") as file, av.open(file, "r") as container:
                picture = to_picture(next(container.decode(video=0)), least_px=least_px)
        except (av.FFmpegError, OSError, IndexError, StopIteration, UserError) as error:
            cause = str(error) if isinstance(error, UserError) else "It is damaged; copy it again."
            unreadable += 1
            if unreadable == len(paths):
                raise UserError(f"No image can be used, {path} included. {cause}") from None
            log.warning("Skipped %s. %s", path, cause)
        else:
            yield Frame(number, (number - 1) / fps, picture.size_px, picture)


class _SequenceInfo:
    def __init__(self, path: Path) -> None:
        self._path = path
        parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
        try:
            parser.read_string(path.read_text("utf-8-sig", "replace"))
        except configparser.Error as error:
            raise UserError(
                f"{path} is not an INI file with a [Sequence] section: {str(error).splitlines()[0]}"
            ) from None
        self.values = {key: value for section in parser.values() for key, value in section.items()}

    def positive(self, key: str) -> float:
        text = self.values.get(key.lower(), "").replace(",", ".")
        if not re.fullmatch(r"[0-9]+(\.[0-9]*)?", text) or not float(text):
            raise UserError(f"{self._path} needs a line {key}=N, with N a number above 0.")
        return float(text)


def open_sequence(folder: Path, needs_pictures: bool) -> Source:
    info = _SequenceInfo(folder / "seqinfo.ini")
    images = folder / info.values.get("imdir", "img1")
    if (folder / "video.mp4").exists():
        return open_video(folder / "video.mp4")
    if images.is_dir():
        return open_images(images, info.positive("frameRate"), named_by_frame=True)
    if needs_pictures:
        raise UserError(
            f"{folder} has neither video.mp4 nor {images.name}/. Add one, or give boxes with "
            "--detections."
        )
    fps, length = info.positive("frameRate"), int(info.positive("seqLength"))
    size_px = (int(info.positive("imWidth")), int(info.positive("imHeight")))
    check_size(*size_px)
    return Source((Frame(i + 1, i / fps, size_px, None) for i in range(length)), length)
