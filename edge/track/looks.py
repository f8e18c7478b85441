"""What people look like, and how strongly a look says who someone is."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from edge.arrays import Floats
from edge.geometry import areas, heights, intersections, sizes
from edge.picture import Picture
from edge.values import People

# Each part is a strip along the spine, where 0 is the neck, 1 the pelvis and 2 the ankles:
# from, to, and half its width in body heights. Kits tell teams apart; the rest, team-mates.
PARTS = {
    "shirt": (0.15, 0.9, 0.055),
    "shorts": (1.0, 1.35, 0.07),
    "hair": (-0.62, -0.38, 0.04),
    "face": (-0.38, -0.1, 0.04),
    "sleeves": (-0.05, 0.4, 0.12),
    "knees": (1.4, 1.65, 0.12),
    "socks": (1.65, 1.9, 0.13),
    "shoes": (1.9, 2.22, 0.16),
}
SHIRT, KIT = slice(0, 3), slice(0, 6)
"""Of a look, which is each part's mean Y, U and V, and then each part's deviations."""
SIDE = 6
USUAL_SPINE = np.array([[0.5, 0.2], [0.5, 0.51], [0.5, 0.89]])
"""As shares of the box, for boxes that come without joints."""
CUT_OFF_CLARITY = 0.3
"""For someone at the picture's edge, whose parts are not where the box says."""

USUAL_SPREAD = np.concatenate([np.tile(spread, len(PARTS)) for spread in ([15, 3, 3], [8, 2, 2])])
"""Of one person's look from moment to moment, until the venue's own is learned."""
LEAST_SPREAD = 0.5
"""Share of the usual spread that is always allowed, however still people have stood."""
LEARNING_SAMPLES = 600
SAMPLE_EVERY_S = 0.19
EVIDENCE = 4.7
"""How far a look may overrule a position."""
ALIKE = 2.5
"""The squared distance, per dimension, at which a look says nothing either way."""


def _sample_grid() -> tuple[Floats, Floats]:
    """For each sample, the weights of the three spine points, and its offset to the side."""
    along = np.concatenate([np.linspace(start, end, SIDE) for start, end, _ in PARTS.values()])
    neck, ankles = (1 - along).clip(0), (along - 1).clip(0)
    across = [np.tile(np.linspace(-half, half, SIDE), SIDE) for *_, half in PARTS.values()]
    return np.column_stack([neck, 1 - neck - ankles, ankles]).repeat(SIDE, axis=0), np.concatenate(
        across
    )


SPINE_WEIGHTS, ACROSS = _sample_grid()


def describe(picture: Picture | None, people: People) -> tuple[Floats, Floats]:
    """Each person's look, and how clear the view is: from 0, with no picture, to 1."""
    boxes, count = people.boxes_px, len(people)
    if picture is None or not count:
        return np.zeros((count, len(USUAL_SPREAD))), np.zeros(count)
    spine = people.spine_px
    if np.isnan(spine).any():
        spine = boxes[:, None, :2] + USUAL_SPINE * sizes(boxes)[:, None]
    x = spine[..., 0] @ SPINE_WEIGHTS.T + heights(boxes)[:, None] * ACROSS
    samples = picture.yuv_at(x, spine[..., 1] @ SPINE_WEIGHTS.T).astype(np.float32)
    mean, square = (
        cv2.resize(power, (len(PARTS), count), interpolation=cv2.INTER_AREA).reshape(count, -1)
        for power in (samples, samples * samples)
    )
    looks = np.concatenate(
        [mean, np.sqrt(np.maximum(square - mean * mean, 0))], axis=1, dtype=float
    )
    in_front = (boxes[:, 3] > boxes[:, 3:]) * np.minimum(2 * people.scores, 1)
    hidden = (intersections(boxes, boxes) * in_front).sum(axis=1) / (areas(boxes) + 1e-6)
    clarity = np.maximum(1 - 1.2 * hidden, 0.05)
    clarity[boxes[:, 3] > 0.99 * picture.size_px[1]] *= CUT_OFF_CLARITY
    return looks, clarity


class LookModel:
    """Learns how one person's look varies here, so that only other differences count."""

    def __init__(self) -> None:
        self._covariance = np.diag(USUAL_SPREAD**2.0)
        self._whitening: Floats = np.diag(1 / USUAL_SPREAD)
        self._samples = 20.0
        self._learned_s = -np.inf

    def log_odds(
        self, known: Floats, known_weight: Floats, seen: Floats, clarity: Floats
    ) -> Floats:
        """That each seen look belongs to each known person."""
        distance = cdist(known @ self._whitening, seen @ self._whitening, "sqeuclidean")
        weight = known_weight[:, None]
        distance /= len(USUAL_SPREAD) * (1 + 0.2 / (weight + 0.2))  # a first look is noisy itself
        return (
            np.log((ALIKE + 0.3) / (distance + 0.3))
            * (EVIDENCE * np.minimum(weight * 5, 1))
            * clarity
        )

    def wants_samples(self, time_s: float) -> bool:
        return time_s - self._learned_s >= SAMPLE_EVERY_S

    def learn(self, differences: Floats, time_s: float) -> None:
        """From clear views of people, less their usual looks."""
        count, self._learned_s = len(differences), time_s
        if count:
            self._samples = max(min(self._samples + count, LEARNING_SAMPLES), count)
            self._covariance += (
                differences.T @ differences - count * self._covariance
            ) / self._samples
            allowed = self._covariance + np.diag((LEAST_SPREAD * USUAL_SPREAD) ** 2)
            self._whitening = np.linalg.inv(np.linalg.cholesky(allowed)).T
