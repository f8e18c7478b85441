"""One stretch of real broadcast, encoded in each format that a box may be given."""

from fractions import Fraction
from itertools import islice
from pathlib import Path

import av

CLIP = "clips/nba-lakers-grizzlies-cuts-360p.mp4"
FRAMES = 380
"""The clip's first shot, from the main camera, with a fast break from end to end."""
FORMATS = {  # width, height, megabits a second, interlaced
    "720p": (1280, 720, 3, False),
    "1080p": (1920, 1080, 6, False),
    "1080i": (1920, 1080, 6, True),
    "4K": (3840, 2160, 16, False),
}


def footage(name: str, data: Path, work: Path = Path("build/footage")) -> Path:
    path = work / f"{name}.mp4"
    if path.exists():
        return path
    work.mkdir(parents=True, exist_ok=True)
    width, height, megabits, interlaced = FORMATS[name]
    unfinished = path.with_suffix(".part")
    with av.open(str(data / CLIP)) as source, av.open(str(unfinished), "w", "mp4") as output:
        options = {"preset": "veryfast"} | ({"flags": "+ildct+ilme"} if interlaced else {})
        stream = output.add_stream("libx264", 30, options)
        stream.width, stream.height, stream.bit_rate = width, height, megabits * 10**6
        for index, frame in enumerate(islice(source.decode(video=0), FRAMES)):
            scaled = frame.reformat(width, height, interpolation="LANCZOS")
            scaled.pts, scaled.time_base = index, Fraction(1, 30)
            scaled.pict_type = av.video.frame.PictureType.NONE
            output.mux(stream.encode(scaled))
        output.mux(stream.encode(None))
    return unfinished.rename(path)
