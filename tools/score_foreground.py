"""F-measure of the fixed profile's masks, as CDnet scores them, beside OpenCV's subtractors."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from edge import profiles
from edge.arrays import Image
from edge.capture.opening import open_source
from edge.config import Config
from edge.detect.foreground import Segmenter

MOVING, SHADOW = 255, 50
Subtractor = Callable[[Image, float], Image]


def labelled(scene: Path) -> Iterator[tuple[Image, float, Image | None]]:
    for frame in open_source(str(scene / "video.mp4")).frames:
        assert frame.picture
        path = scene / "masks" / f"gt{frame.number:06}.png"
        truth = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path.exists() else None
        yield frame.picture.rgb(frame.picture.whole, frame.size_px), frame.time_s, truth


def f_measure(frames: Iterable[tuple[Image, float, Image | None]], subtract: Subtractor) -> float:
    hits = errors = 0
    for rgb, time_s, truth in frames:
        found = subtract(rgb, time_s) == MOVING
        if truth is not None:
            hits += int(np.sum(found & (truth == MOVING)))
            errors += int(np.sum(np.where(found, truth <= SHADOW, truth == MOVING)))
    return 2 * hits / (2 * hits + errors)


def _opencv(subtractor: cv2.BackgroundSubtractor) -> Subtractor:
    return lambda rgb, _: cv2.medianBlur(subtractor.apply(rgb), 5)


def frames_a_second(video: Path) -> float:
    """Of the whole fixed profile on one core, decoding included."""
    started_s = time.process_time()
    pipeline = profiles.build(Config(profile="fixed", threads=1))
    frames = len([pipeline.step(frame, 0) for frame in open_source(str(video)).frames])
    return frames / (time.process_time() - started_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("../shared/data/foreground"))
    cv2.setNumThreads(1)
    folder = parser.parse_args().folder
    print(f"1080p: {frames_a_second(folder.parent / 'gym/cam13'):.0f} fps")
    for scene in sorted(folder.iterdir()):
        for name, subtract in (
            ("ours", Segmenter().apply),
            ("MOG2", _opencv(cv2.createBackgroundSubtractorMOG2())),
            ("KNN", _opencv(cv2.createBackgroundSubtractorKNN())),
        ):
            print(scene.name, name, f"{f_measure(labelled(scene), subtract):.3f}", flush=True)


if __name__ == "__main__":
    main()
