"""Camera movement from boxes alone, for when there is no picture or it tells nothing."""

import numpy as np

from edge.arrays import Floats
from edge.geometry import centres, distances, heights

LEAST_PEOPLE = 3
MOST_PEOPLE = 30
PAN_SPEED = np.array([4.0, 1.0])
"""How fast a pan may change, across and down, in heights a second."""
BOX_NOISE = 0.08
STAY_ODDS = 0.47
"""In people. A shift must line up this many more than no shift does."""


def common_shift(
    expected_px: Floats, variance: Floats, seen_px: Floats, elapsed_s: float
) -> Floats:
    """The one shift that best lays the expected boxes on the seen. `variance` is in heights."""
    expected_px, spread, seen_px = (
        expected_px[:MOST_PEOPLE],
        np.sqrt(variance[:MOST_PEOPLE] + BOX_NOISE**2),
        seen_px[:MOST_PEOPLE],
    )
    if min(len(expected_px), len(seen_px)) < LEAST_PEOPLE:
        return np.zeros(2)
    height_px = heights(expected_px)
    offsets = centres(seen_px) - centres(expected_px)[:, None]
    stretch = ((offsets / (PAN_SPEED * np.median(height_px) * elapsed_s)) ** 2).sum(axis=2).ravel()
    plausible = stretch < 9
    shifts = np.vstack([np.zeros(2), offsets.reshape(-1, 2)[plausible]])
    miss = distances(shifts, offsets.reshape(-1, 2)).reshape(len(shifts), *offsets.shape[:2])
    resized = np.log(heights(seen_px) / height_px[:, None]) / 0.2
    fit = np.exp(-0.5 * ((miss / (spread * height_px)[:, None]) ** 2 + resized**2))
    support = (fit.max(axis=2).sum(axis=1) + fit.max(axis=1).sum(axis=1)) / 2
    best = (support - np.append(0, STAY_ODDS + 0.15 * stretch[plausible])).argmax()
    if not best:
        return np.zeros(2)
    return np.average(offsets.reshape(-1, 2), axis=0, weights=fit[best].ravel() + 1e-12)
