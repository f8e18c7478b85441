"""Kalman filters on the floor, many at once: constant velocity, with white-noise acceleration.

A state is x, y and their speeds, in metres and seconds.
"""

import numpy as np

from edge.arrays import Floats

USUAL_SPEED_M_S = 3.0
_SHIFT = np.eye(4, k=2)
_NOISE = np.array([np.diag([1 / 3, 1 / 3, 0, 0]), (_SHIFT + _SHIFT.T) / 2, np.diag([0, 0, 1, 1])])
_STILL = np.eye(4)
_ADJUGATE = np.array([[1, -1], [-1, 1]])


def inverses(covariances: Floats) -> Floats:
    """Of 2x2 matrices, at a fraction of numpy's cost."""
    determinants = (
        covariances[:, 0, 0] * covariances[:, 1, 1] - covariances[:, 0, 1] * covariances[:, 1, 0]
    )
    return covariances[:, ::-1, ::-1].transpose(0, 2, 1) * _ADJUGATE / determinants[:, None, None]


def start(positions_m: Floats, noise: Floats) -> tuple[Floats, Floats]:
    means, covariances = np.zeros((len(noise), 4)), np.zeros((len(noise), 4, 4))
    means[:, :2], covariances[:, :2, :2] = positions_m, noise
    covariances[:, 2, 2] = covariances[:, 3, 3] = USUAL_SPEED_M_S**2
    return means, covariances


def predict(
    means: Floats, covariances: Floats, elapsed_s: float, agility: float
) -> tuple[Floats, Floats]:
    """`agility` is the acceleration's spectral density, in m^2/s^3."""
    step = _STILL + elapsed_s * _SHIFT
    wander = _NOISE.T @ (elapsed_s**3, elapsed_s**2, elapsed_s)
    return means @ step.T, step @ covariances @ step.T + agility * wander


def correct(
    means: Floats, covariances: Floats, positions_m: Floats, noise: Floats
) -> tuple[Floats, Floats]:
    gain = covariances[:, :, :2] @ inverses(covariances[:, :2, :2] + noise)
    moved = gain @ (positions_m - means[:, :2])[..., None]
    after = covariances - gain @ covariances[:, :2]
    return means + moved[..., 0], (after + after.transpose(0, 2, 1)) / 2  # or rounding would grow


def squared_misses(offsets_m: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """Mahalanobis distances squared, and the determinants, for any shape of 2x2 covariances."""
    x, y = offsets_m[..., 0], offsets_m[..., 1]
    xx, xy, yy = covariances[..., 0, 0], covariances[..., 0, 1], covariances[..., 1, 1]
    determinants = xx * yy - xy * xy
    return (x * x * yy - 2 * x * y * xy + y * y * xx) / determinants, determinants
