"""Score fused tracks against the ground positions, from recordings made as users make them."""

import argparse
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from edge.capture.opening import open_source
from edge.commands.fuse import from_recordings
from edge.config import Config
from edge.court.calibration import Calibration
from edge.fuse.fusion import Fusion
from edge.fuse.site import Site
from edge.layouts import FOOTBALL
from edge.projection import Projection
from edge.publish.messages import Tracks
from edge.publish.outlet import Outlet
from edge.track.floor import HYPOTHESES
from tools.evaluate import published, sequences
from tools.score_courts import calibrate_by_points, score_on_ground
from tools.scoring import read_rows

PITCH_SIZE_PX = (1920, 1080)
DROPPED, NOISE_PX, FALSE_BOXES = 0.2, 3.0, 2


def _record(camera: Path, work: Path, config: dict[str, object]) -> Path:
    recording = work / f"{camera.name}.jsonl"
    recording.unlink(missing_ok=True)
    settings = {"name": camera.name, "calibration": work / f"{camera.name}.json", **config}
    source = open_source(str(camera), needs_pictures=False)
    published(source, Config(threads=1, observations=True, record=recording, **settings))  # type: ignore[arg-type]
    return recording


def record_gym(camera: Path, work: Path) -> Path:
    work.mkdir(parents=True, exist_ok=True)
    calibrate_by_points(camera, work / f"{camera.name}.json")
    return _record(camera, work, {"budget": 5})


def record_pitch(camera: Path, work: Path, spoiled: bool, profile: str = "live") -> Path:
    """From the labelled boxes. Spoiled ones are thinned and jittered, with false ones added."""
    work.mkdir(parents=True, exist_ok=True)
    matrix = np.array(
        json.loads((camera / "reference_calibration.json").read_text())["image_to_ground"]
    )
    projection = Projection(matrix, PITCH_SIZE_PX, FOOTBALL, None, (52.5, 34))
    Calibration(projection, None, None).save(work / f"{camera.name}.json")
    rows, rng = (
        read_rows(camera / "gt" / "gt.txt"),
        np.random.default_rng(list(camera.name.encode())),
    )
    if spoiled:
        frames = np.arange(1, (open_source(str(camera), needs_pictures=False).length or 0) + 1)
        false = rows[rng.integers(len(rows), size=FALSE_BOXES * len(frames))]
        false[:, 0] = frames.repeat(FALSE_BOXES)
        false[:, 2:4] = rng.uniform(0, PITCH_SIZE_PX - false[:, 4:])
        rows = np.vstack([rows[rng.random(len(rows)) >= DROPPED], false])
        rows[:, 2:] += rng.normal(0, NOISE_PX, rows[:, 2:].shape)
    np.savetxt(boxes := work / f"{camera.name}.txt", rows, "%g", ",")
    return _record(camera, work, {"detections": boxes, "profile": profile})


def fused(recordings: Sequence[Path], hypotheses: int = HYPOTHESES) -> list[Tracks]:
    config = Config(broker="none")
    with ExitStack() as stack:
        site = Site(
            config, Outlet(config, stack, live=False), Fusion(config.forget_after, hypotheses)
        )
        return list(from_recordings(site, [[recording] for recording in recordings]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("build/fusion"))
    arguments = parser.parse_args()
    gym, pitch, work = arguments.data / "gym", arguments.data / "pitch-6cam", arguments.work
    runs = {"gym": (gym, 1.0, [record_gym(camera, work / "gym") for camera in sequences(gym)])}
    for profile in ("live", "fixed"):
        for state in ("clean", "spoiled"):
            folder = work / f"{profile}-{state}"
            made = [record_pitch(c, folder, state == "spoiled", profile) for c in sequences(pitch)]
            runs[f"pitch, {profile}, {state}"] = pitch, 1.5, made
    for name, (site, within_m, recordings) in runs.items():
        for hypotheses in (HYPOTHESES, 1):
            scores = score_on_ground(site, fused(recordings, hypotheses), within_m)
            print(f"{name}, {hypotheses} hypotheses: {scores}", flush=True)
    for recording in runs["gym"][2]:
        print(f"gym, {recording.stem} alone: {score_on_ground(gym, fused([recording]), 1)}")


if __name__ == "__main__":
    main()
