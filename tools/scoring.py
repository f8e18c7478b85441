"""TrackEval's HOTA, CLEAR and Identity metrics over MOTChallenge rows, at IoU 0.5, or in metres."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from trackeval.metrics import CLEAR, HOTA, Identity

from edge.arrays import Floats
from edge.geometry import distances, iou


@dataclass(frozen=True)
class Scores:
    """Percentages, and a count of id switches."""

    hota: float
    mota: float
    motp: float
    idf1: float
    precision: float
    recall: float
    f1: float
    switches: int

    def __str__(self) -> str:
        shares = (
            f"{name.upper() if len(name) < 5 else name} {value:.1f}"
            for name, value in list(vars(self).items())[:-1]
        )
        return f"{', '.join(shares)}, id switches {self.switches}"


def read_rows(path: Path) -> Floats:
    """Frame, id, left, top, width, height."""
    if not path.stat().st_size:
        return np.zeros((0, 6))
    return np.loadtxt(path, delimiter=",", usecols=range(6), ndmin=2)


def corners(rows: Floats) -> Floats:
    return np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])


def _sequence(
    truth: Floats, tracks: Floats, similarity: Callable[[Floats, Floats], Floats]
) -> dict[str, Any]:
    frames = np.union1d(truth[:, 0], tracks[:, 0])
    data: dict[str, Any] = {"num_timesteps": len(frames)}
    for name, rows in (("gt", truth), ("tracker", tracks)):
        ids, dense = np.unique(rows[:, 1], return_inverse=True)
        data[f"{name}_ids"] = [dense[rows[:, 0] == frame] for frame in frames]
        data[f"num_{name}_ids"], data[f"num_{name}_dets"] = len(ids), len(rows)
    data["similarity_scores"] = [
        similarity(truth[truth[:, 0] == frame], tracks[tracks[:, 0] == frame]) for frame in frames
    ]
    return data


def score(
    sequences: Iterable[tuple[Floats, Floats]],
    least_iou: float = 0.5,
    within_m: float | None = None,
) -> Scores:
    """Pairs of true and reported rows, combined as TrackEval combines sequences.

    With `within_m`, rows are frame, id, x and y, and that distance stands for an IoU of 0.5.
    """

    def similarity(a: Floats, b: Floats) -> Floats:
        if within_m:
            return np.maximum(1 - distances(a[:, 2:], b[:, 2:]) / (2 * within_m), 0)
        return iou(corners(a), corners(b))

    data = [_sequence(truth, tracks, similarity) for truth, tracks in sequences]
    settings = {"THRESHOLD": least_iou, "PRINT_CONFIG": False}
    result: dict[str, Any] = {}
    for metric in (HOTA(), CLEAR(dict(settings)), Identity(dict(settings))):
        result |= metric.combine_sequences(dict(enumerate(map(metric.eval_sequence, data))))
    shares = (result[key] for key in ("HOTA", "MOTA", "MOTP", "IDF1", "CLR_Pr", "CLR_Re", "CLR_F1"))
    hota, mota, motp, idf1, precision, recall, f1 = (
        100 * float(np.mean(share)) for share in shares
    )
    return Scores(hota, mota, motp, idf1, precision, recall, f1, int(result["IDSW"]))
