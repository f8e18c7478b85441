"""Score positions in metres: on stills, through real pans, on a simulated pan and in a gym."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from edge.arrays import Floats
from edge.capture.opening import open_source
from edge.capture.source import Source
from edge.commands.calibrate import from_lines, from_points
from edge.commands.demo import simulated_frames
from edge.config import Config
from edge.errors import UserError
from edge.geometry import iou
from edge.matching import best_pairs
from edge.publish.messages import Tracks
from edge.simulate.scene import Scene, Setup
from tools.evaluate import as_rows, published, sequences
from tools.scoring import Scores, corners, score
from tools.training.stills import read_labels

MAIN_CAMERA = {
    "nba-lakers-grizzlies-cuts-360p.mp4": [range(1, 389)],
    "euroleague-final-four-360p.mp4": [range(1, 114), range(182, 10_000)],
}


def still_errors_m(data: Path) -> Floats:
    """The median landmark error on each `eval` still; NaN where `calibrate` refuses."""
    folder, errors = data / "stills" / "courts", []
    for row in read_labels(folder, "eval"):
        if "court_points" in row:
            points, frames = (
                np.array(row["court_points"]),
                open_source(str(folder / row["file"])).frames,
            )
            try:
                found_m = from_lines(frames, Config(threads=1)).projection.to_court(points[:, :2])
            except UserError:
                found_m = np.full_like(points[:, 2:], np.nan)
            errors.append(np.median(np.linalg.norm(found_m - points[:, 2:], axis=1)))
    return np.array(errors)


def shares_placed(data: Path) -> Iterator[tuple[str, float]]:
    """Of main-camera frames, those in which nine in ten of the tracks have `xy`."""

    def placed(source: Path, shots: Sequence[range] = (range(10_000),)) -> list[bool]:
        return [
            bool(m.tracks) and sum(bool(t.xy) for t in m.tracks) >= 0.9 * len(m.tracks)
            for m in published(open_source(str(source)), Config(threads=1))
            if any(m.frame in shot for shot in shots)
        ]

    yield "broadcast", np.concatenate([placed(run) for run in sequences(data / "broadcast")]).mean()
    for name, shots in MAIN_CAMERA.items():
        yield name, float(np.mean(placed(data / "clips" / name, shots)))


def pan_errors_m(setup: Setup, seconds: float, fps: float) -> Floats:
    """Of every track that matches a simulated person; NaN where it has no `xy`."""
    twin, errors = Scene(setup), []
    for message in published(
        Source(simulated_frames(Scene(setup), seconds, fps)), Config(threads=1)
    ):
        truth = twin.truth((message.frame - 1) / fps)
        pairs = best_pairs(iou(truth.boxes_px, corners(as_rows([message]))) - 0.5)
        for person, track in zip(*pairs, strict=True):
            xy = message.tracks[track].xy or (np.nan, np.nan)
            errors.append(np.linalg.norm(truth.positions_m[person] - xy))
    return np.array(errors)


def calibrate_by_points(camera: Path, output: Path) -> float | None:
    calibration = from_points(
        open_source(str(camera)).frames, Config(), camera / "court_points.csv"
    )
    calibration.save(output)
    return calibration.error_m


def score_on_ground(site: Path, messages: list[Tracks], within_m: float) -> Scores:
    truth = np.loadtxt(site / "ground_positions.csv", delimiter=",", skiprows=1, usecols=range(4))
    rows = [(m.frame, track.id, *track.xy) for m in messages for track in m.tracks if track.xy]
    return score([(truth, np.reshape(rows, (-1, 4)))], within_m=within_m)


def one_camera(camera: Path) -> tuple[float | None, Scores]:
    with tempfile.TemporaryDirectory() as folder:
        config = Config(budget=5, threads=1, calibration=Path(folder) / "camera.json")
        error_m = calibrate_by_points(camera, Path(folder) / "camera.json")
        return error_m, score_on_ground(
            camera.parent, published(open_source(str(camera)), config), 1
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    errors = still_errors_m(data)
    print(
        f"{len(errors)} stills:",
        f"{np.mean(errors <= 0.4):.1%} within 0.4 m, {np.mean(errors > 1.5):.1%}",
        f"over 1.5 m, {np.isnan(errors).mean():.1%} refused, median {np.nanmedian(errors):.2f} m",
    )
    for name, share in shares_placed(data):
        print(f"{name}: xy on {share:.1%} of main-camera frames")
    errors = pan_errors_m(Setup(seed=5), 14, 25)
    print(
        f"simulated pan: median {np.nanmedian(errors):.2f} m, {np.isnan(errors).mean():.1%} without"
    )
    print("gym/cam13: leave-one-out {:.3f} m, {}".format(*one_camera(data / "gym" / "cam13")))


if __name__ == "__main__":
    main()
