"""From what the user typed to a `Source`."""

from dataclasses import replace

from edge.capture.folders import open_images, open_sequence
from edge.capture.source import Source
from edge.capture.video import open_video
from edge.config import user_path
from edge.errors import UserError


def open_source(name: str, *, folder_fps: float = 25, needs_pictures: bool = True) -> Source:
    path = user_path(name)
    if (
        "://" in name
        or name.startswith("/dev/video")
        or name.split(":")[0] in ("picamera", "jetson")
    ):
        # The name is not repeated, because a URL may hold a password.
        raise UserError("Cameras and streams are not supported yet. Give a video file or a folder.")
    if not path.exists():
        raise UserError(
            f"{name} does not exist. Give a video file, a folder of images or a MOTChallenge "
            "folder."
        )
    if not path.is_dir():
        return open_video(path)
    if not (path / "seqinfo.ini").exists():
        return open_images(path, folder_fps)
    source = open_sequence(path, needs_pictures)
    return replace(source, files=(*source.files, path / "seqinfo.ini", *path.glob("[gd]*t/*.txt")))
