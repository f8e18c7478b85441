"""The pictures of `--examples`: a folder for each class, and in it whole people cropped tight."""

from pathlib import Path

from edge.capture.folders import open_images
from edge.errors import UserError
from edge.picture import Picture
from edge.values import CLASSES, Team


def read_examples(folder: Path) -> dict[Team, list[Picture]]:
    named = {
        path.name.lower().replace("_", "-"): path for path in folder.iterdir() if path.is_dir()
    }
    if not {"a", "b"} <= named.keys():
        raise UserError(
            f"{folder} needs the folders a and b, and may have {', '.join(CLASSES[2:])}. Put a few "
            "pictures of one person each in them."
        )
    return {
        team: [f.picture for f in open_images(named[team], 1, least_px=4).frames if f.picture]
        for team in CLASSES
        if team in named
    }
