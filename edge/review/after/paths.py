"""From noisy samples to the path that was run. Every distance and export comes from this path."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter1d, maximum_filter1d

from edge.arrays import Floats
from edge.review.after.samples import STEP_S, in_steps
from edge.track.footing import SPRINT_M_S

BRIDGED_S = 3.0
"""A gap up to this long is crossed in a straight line. A longer one adds nothing."""
JUMP_M = 1.5
"""A move this much further than a sprint is the tracker's, not the player's."""
QUICK = np.array([-3, 12, 17, 12, -3]) / 35
"""Savitzky and Golay's cubic filter over a second, which keeps the corners of a cut."""
CALM_S = 1.0
MOVING_M_S, NOISE_MARGIN = 0.45, 2.5
"""The quick filter is used from this speed, or this many times the noise's; below, the calm one."""
NOISE_GAIN = 0.11
"""From white noise's median fourth difference to the deviation of its filtered steps."""
PAD = 20


def _runs(rows: Floats, cuts_s: Sequence[float] | Floats) -> list[Floats]:
    rows = rows[np.isfinite(rows[:, 1])]
    steps = np.diff(rows, axis=0)
    broken = steps[:, 0] > BRIDGED_S
    broken |= np.hypot(steps[:, 1], steps[:, 2]) > JUMP_M + SPRINT_M_S * steps[:, 0]
    broken |= np.diff(np.searchsorted(cuts_s, rows[:, 0] + 1e-6)) > 0
    return [run for run in np.split(rows, np.flatnonzero(broken) + 1) if len(run)]


def _smoothed(points_m: Floats) -> Floats:
    if len(points_m) < len(QUICK):  # too short to tell a swerve from noise
        return np.linspace(points_m[0], points_m[-1], len(points_m))
    padded = np.pad(points_m, ((PAD, PAD), (0, 0)), "reflect", reflect_type="odd")
    quick, calm = (
        correlate1d(padded, QUICK, axis=0),
        gaussian_filter1d(padded, CALM_S / STEP_S, axis=0),
    )
    noise_m_s = NOISE_GAIN * np.median(np.abs(np.diff(points_m, 4, axis=0))) / STEP_S
    least_m_s = max(MOVING_M_S, NOISE_MARGIN * noise_m_s)
    speed_m_s = gaussian_filter1d(np.hypot(*np.gradient(quick, STEP_S, axis=0).T), 1.5)
    moving = gaussian_filter1d(maximum_filter1d((speed_m_s > least_m_s) * 1.0, 5), 1.5)
    return (calm + moving[:, None] * (quick - calm))[PAD:-PAD]


def paths(rows: Floats, cuts_s: Sequence[float] | Floats) -> Iterator[tuple[int, Floats]]:
    """Each unbroken run: the number of its first step, and a place for every step."""
    for run in _runs(rows, cuts_s):
        first, last = in_steps(run[[0, -1], 0]).astype(int)
        times_s = np.linspace(run[0, 0], run[-1, 0], last - first + 1)
        points_m = np.column_stack([np.interp(times_s, run[:, 0], axis) for axis in run.T[1:]])
        yield int(first), _smoothed(points_m).astype(np.float32)
