"""Observations between their arrays and their messages."""

import numpy as np

from edge.publish.messages import MOST_PEOPLE, Observation
from edge.values import CLASSES, Observations

LEAST_VARIANCE = 1e-4


def to_messages(seen: Observations) -> list[Observation]:
    rows = zip(
        seen.positions_m.round(2).tolist(),
        seen.covariances.round(4).tolist(),
        seen.classes.round(3).tolist(),
        seen.scores.astype(float).round(2).tolist(),
        seen.camera_ids[:, 0].tolist(),
        strict=True,
    )
    return [Observation(xy, cov, p, score, i or None) for xy, cov, p, score, i in rows][
        :MOST_PEOPLE
    ]


def from_messages(messages: list[Observation]) -> Observations:
    """Whatever was sent, covariances come out positive definite and classes sum to 1."""
    rows = [(*m.xy, *m.cov[0], *m.cov[1], *m.classes, m.score, m.id or 0) for m in messages]
    table = np.array(rows, float).reshape(-1, 8 + len(CLASSES))
    table[:, 2:6:3] = np.maximum(table[:, 2:6:3], LEAST_VARIANCE)
    most = 0.999 * np.sqrt(table[:, 2] * table[:, 5])
    table[:, 3] = table[:, 4] = np.minimum(np.maximum(table[:, 3], -most), most)
    classes = table[:, 6:-2] + 1e-3
    return Observations(
        table[:, :2],
        table[:, 2:6].reshape(-1, 2, 2),
        classes / classes.sum(axis=1, keepdims=True),
        table[:, -2],
        np.ones(len(table)),
        table[:, -1:].astype(int),
    )
