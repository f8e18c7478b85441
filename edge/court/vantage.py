"""Whether a new shot is from the far side of the court, whose lines look just the same.

The main camera's view is remembered from above: the floor, and the stands behind the far sideline.
From the other side the floor is the same turned half round, and the stands are others.
"""

import cv2
import numpy as np

from edge.arrays import Floats
from edge.picture import Picture
from edge.projection import Projection

THUMBNAIL = (160, 92)
FLOOR_M = np.stack(np.meshgrid(np.linspace(-13, 13, 60), np.linspace(-5.5, 5.5, 20)), axis=-1)
STANDS_M = np.stack(np.meshgrid(np.linspace(-15, 15, 60), np.linspace(-18, -8.5, 14)), axis=-1)
LEAST_OVERLAP = 100
SAME_STANDS = 0.3
"""Correlation. Boards and crowds change, so the same stands reach only 0.6 or so."""
SAME_FLOOR, CLEARLY = 14.0, 0.7
"""The usual difference in level; and the share of it that says which way round a floor is."""
LEARNING_RATE = 0.3


def _from_above(picture: Picture, projection: Projection) -> Floats:
    """Floor rows, then the stands' rows, in RGB. NaN where not in view."""
    points = projection.to_image(np.vstack([FLOOR_M, STANDS_M])) / picture.size_px * THUMBNAIL - 0.5
    small = cv2.blur(picture.rgb(picture.whole, THUMBNAIL), (3, 3)).astype(np.float32)
    points = np.nan_to_num(points, nan=-9).astype(np.float32)
    return cv2.remap(small, points, None, cv2.INTER_LINEAR, borderValue=(np.nan,) * 3)


def _difference(a: Floats, b: Floats) -> float:
    shared = np.abs(a - b).mean(axis=2)
    shared = shared[np.isfinite(shared)]
    return float(np.median(shared)) if len(shared) >= LEAST_OVERLAP else np.nan


def _correlation(a: Floats, b: Floats) -> float:
    """Along the rows only, since all stands have boards below and a crowd above."""
    shared = np.isfinite(a + b)
    if shared[..., 0].sum() < LEAST_OVERLAP:
        return np.nan
    counts = np.maximum(shared.sum(axis=1, keepdims=True), 1)
    a, b = (np.where(shared, x, 0) for x in (a, b))
    a, b = ((x - x.sum(axis=1, keepdims=True) / counts) * shared for x in (a, b))
    return float((a * b).sum() / (np.sqrt((a * a).sum() * (b * b).sum()) + 1e-6))


class Vantage:
    def __init__(self) -> None:
        self._seen = np.full((len(FLOOR_M) + len(STANDS_M), FLOOR_M.shape[1], 3), np.nan)

    def learn(self, picture: Picture, projection: Projection) -> None:
        view = _from_above(picture, projection)
        blend = self._seen + LEARNING_RATE * (view - self._seen)
        self._seen = np.where(np.isnan(blend), np.fmax(view, self._seen), blend)

    def is_reversed(self, picture: Picture, projection: Projection) -> bool:
        floor, stands = np.split(_from_above(picture, projection), [len(FLOOR_M)])
        known_floor, known_stands = np.split(self._seen, [len(FLOOR_M)])
        same, turned = (_difference(floor, f) for f in (known_floor, known_floor[::-1, ::-1]))
        if not turned < SAME_FLOOR or same < CLEARLY * turned:
            return False
        likeness = _correlation(stands, known_stands)
        return turned < CLEARLY * same if np.isnan(likeness) else likeness < SAME_STANDS
