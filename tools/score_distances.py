"""The report's distances on real movement, with noise and gaps added."""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import uniform_filter1d

from edge.arrays import Floats
from edge.layouts import FOOTBALL
from edge.publish import recordings
from edge.review.after import figures
from edge.review.after.game import read_game
from tools.recorded import session, write

NOISE_M, GAP_SHARE, GAP_S = 0.15, 0.1, (0.1, 1.0)
LIGHT_SMOOTHING_S = 0.4
MOVING_M = 10
RATES = {"football": 25, "basketball-3x3": 30}


def movement(path: Path) -> Floats:
    """Frames, people, and x and y from their middle."""
    with path.open() as file:
        rows = [
            (r["frame"], r["id"], r["x_m"], r["y_m"])
            for r in csv.DictReader(file)
            if r["id"] != "0"
        ]
    table = np.array(rows, float)
    frames, people = (np.unique(column, return_inverse=True)[1] for column in table.T[:2])
    places = np.full((frames.max() + 1, people.max() + 1, 2), np.nan)
    places[frames, people] = table[:, 2:]
    for axis in places.reshape(len(places), -1).T:  # the source has a few gaps of its own
        known = np.flatnonzero(np.isfinite(axis))
        axis[:] = np.interp(np.arange(len(axis)), known, axis[known])
    return places - np.mean(places, axis=(0, 1))


def reported_m(places_m: Floats, fps: float, seed: int = 0) -> Floats:
    rng = np.random.default_rng(seed)
    seen = places_m + rng.normal(0, NOISE_M, places_m.shape)
    for person in range(seen.shape[1]):
        for _ in range(round(GAP_SHARE * len(seen) / fps / np.mean(GAP_S))):
            start = rng.integers(1, len(seen) - int(fps * GAP_S[1]) - 1)
            seen[start : start + round(fps * rng.uniform(*GAP_S)), person] = np.nan
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder) / "r.jsonl", session(seen, fps, court=FOOTBALL))
        game = read_game(recordings.read([recordings.Part(path)]))
    players = sorted(game.players, key=lambda player: player.number)
    return np.array([figures.effort([player], game.court).distance_m for player in players])


def errors(path: Path, seed: int = 0, smoothing_s: float = LIGHT_SMOOTHING_S) -> Floats:
    """Each player's, as a share of their distance after a light moving average."""
    places, fps = movement(path), RATES[path.stem]
    smooth = uniform_filter1d(places, round(smoothing_s * fps) | 1, axis=0, mode="nearest")
    true_m = np.linalg.norm(np.diff(smooth, axis=0), axis=2).sum(axis=0)
    moving = true_m > MOVING_M
    return reported_m(places, fps, seed)[moving] / true_m[moving] - 1


def still_m_a_minute(fps: float) -> float:
    return float(
        reported_m(np.zeros((round(60 * fps), 1, 2)) + np.arange(10)[:, None] * 5, fps).max()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("../shared/data/trajectories"))
    for path in sorted(parser.parse_args().folder.glob("*.csv")):
        found = np.concatenate([errors(path, seed) for seed in range(3)])
        print(f"{path.stem}: from {found.min():+.1%} to {found.max():+.1%}")
    for fps in (25, 5):
        print(f"standing still at {fps} fps: at most {still_m_a_minute(fps):.1f} m a minute")


if __name__ == "__main__":
    main()
