"""What people look like, and how strongly a look says who someone is."""

import cv2
import numpy as np

from edge.arrays import Floats
from edge.geometry import areas, heights, intersections
from edge.picture import Picture
from edge.values import People

# Each part is a strip along the spine, where 0 is the neck, 1 the pelvis and 2 the ankles.
# From, to, and half its width in body heights.
PARTS = {
    "head": (-0.55, -0.15, 0.035),
    "chest": (0.1, 0.45, 0.055),
    "waist": (0.5, 0.9, 0.055),
    "shorts": (1.0, 1.35, 0.06),
    "shins": (1.5, 1.85, 0.07),
    "shoes": (1.95, 2.18, 0.09),
}
SIDE = 5
LOOK_SIZE = 3 * len(PARTS)
KIT = slice(3, 12)
"""Of a look: chest, waist and shorts."""
WAIST = slice(3, 6)
"""Of a kit."""
USUAL_SPINE = np.array([[0.5, 0.2], [0.5, 0.51], [0.5, 0.89]])
"""As shares of the box, for boxes that come without joints."""

_along = np.concatenate([np.linspace(start, end, SIDE) for start, end, _ in PARTS.values()]).repeat(
    SIDE
)
_lower = (_along - 1).clip(0)
SPINE_WEIGHTS = np.column_stack([(1 - _along).clip(0), 1 - (1 - _along).clip(0) - _lower, _lower])
ACROSS = np.concatenate(
    [np.tile(np.linspace(-half, half, SIDE), SIDE) for *_, half in PARTS.values()]
)

USUAL_SPREAD = np.tile([16.0, 3.0, 3.0], len(PARTS))
"""Of one person's look from moment to moment, in Y, U and V, until the venue's own is learned."""
LEARNING_SAMPLES = 600
SAMPLE_EVERY_S = 0.15
EVIDENCE = 3.5
"""How far a look may overrule a position."""
ALIKE = 2.7
"""The squared distance, per dimension, at which a look says nothing either way."""


def describe(picture: Picture | None, people: People) -> tuple[Floats, Floats]:
    """Each part's mean colour, and how clear the view is: from 0, hidden or no picture, to 1."""
    boxes = people.boxes_px
    if picture is None or not len(boxes):
        return np.zeros((len(boxes), LOOK_SIZE)), np.zeros(len(boxes))
    usual = boxes[:, None, :2] + USUAL_SPINE * (boxes[:, None, 2:] - boxes[:, None, :2])
    points = SPINE_WEIGHTS @ np.where(np.isnan(people.spine_px), usual, people.spine_px)
    points[..., 0] += heights(boxes)[:, None] * ACROSS
    samples = picture.yuv_at(points).astype(np.float32)
    looks = cv2.resize(samples, (len(PARTS), len(boxes)), interpolation=cv2.INTER_AREA)
    in_front = (boxes[:, 3] > boxes[:, 3:]) * np.minimum(2 * people.scores, 1)
    hidden = (intersections(boxes, boxes) * in_front).sum(axis=1) / (areas(boxes) + 1e-6)
    return looks.reshape(len(boxes), -1).astype(float), np.maximum(1 - 1.2 * hidden, 0.05)


class LookModel:
    """Learns how one person's look varies here, so that only other differences count."""

    def __init__(self) -> None:
        self._covariance = np.diag(USUAL_SPREAD**2)
        self._whitening = np.diag(1 / USUAL_SPREAD)
        self._samples = 20.0
        self._learned_s = -np.inf

    def log_odds(
        self, known: Floats, known_weight: Floats, seen: Floats, clarity: Floats
    ) -> Floats:
        """That each seen look belongs to each known person."""
        a, b = known @ self._whitening, seen @ self._whitening
        distance = ((a[:, None] - b) ** 2).mean(axis=2) / (1 + 0.2 / (known_weight[:, None] + 0.2))
        return (
            EVIDENCE
            * np.log((ALIKE + 0.5) / (distance + 0.5))
            * np.minimum(known_weight * 5, 1)[:, None]
            * clarity
        )

    def wants_samples(self, time_s: float) -> bool:
        return time_s - self._learned_s >= SAMPLE_EVERY_S

    def learn(self, differences: Floats, time_s: float) -> None:
        """From clear views of people, less their usual looks."""
        if not len(differences):
            return
        self._learned_s = time_s
        self._samples = min(
            self._samples + len(differences), max(LEARNING_SAMPLES, len(differences))
        )
        self._covariance += (
            differences.T @ differences - len(differences) * self._covariance
        ) / self._samples
        self._whitening = np.linalg.inv(
            np.linalg.cholesky(self._covariance + np.diag(0.1 * USUAL_SPREAD**2))
        ).T
