"""Which observations are of one person, and the football paper's equations 2 and 3."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Ints
from edge.matching import best_pairs
from edge.track.kinematics import inverses, squared_misses
from edge.values import CLASSES, Observations

CELL_M = 2.5
"""Only observations in the same cell of the pitch's grid, or in neighbouring ones, are grouped."""
SAME_ODDS, TAIL = 7.0, 6.0
"""That two are one person, before their distance counts; and how forgiving that count is."""
CLASS_WEIGHT = 1.0
WEIGHT_STEPS_M = (0.5, 1.0)
"""Equation 3's weight is 3, 2 or 1 as an observation's deviation passes these."""


def group(views: Sequence[Observations]) -> Ints:
    """A group's number for each observation, in order.

    Each camera's are matched one to one with the groups so far, so it never has two in one group.
    """
    total = sum(map(len, views))
    information, pulls = np.zeros((total, 2, 2)), np.zeros((total, 2))
    classes = np.zeros((total, len(CLASSES)))
    groups, count = [], 0
    for seen in views:
        covariances = inverses(information[:count])
        places_m = (covariances @ pulls[:count, :, None])[..., 0]
        misses, _ = squared_misses(
            seen.positions_m - places_m[:, None], covariances[:, None] + seen.covariances
        )
        alike = classes[:count] @ seen.classes.T / classes[:count].sum(axis=1, keepdims=True)
        odds = (
            SAME_ODDS
            - (TAIL / 2 + 1) * np.log1p(misses / TAIL)
            + CLASS_WEIGHT * np.log(alike * len(CLASSES) + 1e-3)
        )
        cells = np.abs(places_m[:, None] // CELL_M - seen.positions_m // CELL_M)
        rows, columns = best_pairs(odds * (np.maximum(cells[..., 0], cells[..., 1]) <= 1))
        joined = np.full(len(seen), -1)
        joined[columns] = rows
        joined[joined < 0] = count + np.arange(len(seen) - len(rows))
        count += len(seen) - len(rows)
        sharpness = inverses(seen.covariances)
        information[joined] += sharpness
        pulls[joined] += (sharpness @ seen.positions_m[..., None])[..., 0]
        classes[joined] += seen.classes
        groups.append(joined)
    return np.concatenate(groups)


def fuse(seen: Observations, groups: Ints) -> Observations:
    members = (groups == np.arange(groups.max(initial=-1) + 1)[:, None]).astype(float)
    sharpness = inverses(seen.covariances)
    covariances = inverses((members @ sharpness.reshape(-1, 4)).reshape(-1, 2, 2))
    pulls = members @ (sharpness @ seen.positions_m[..., None])[..., 0]
    deviations_m = np.sqrt(seen.covariances[:, 0, 0] + seen.covariances[:, 1, 1])
    weights = members * (3 - np.searchsorted(WEIGHT_STEPS_M, deviations_m))
    return Observations(
        (covariances @ pulls[..., None])[..., 0],
        covariances,
        weights @ seen.classes / weights.sum(axis=1, keepdims=True),
        (members * seen.scores).max(axis=1, initial=0),
        members @ seen.sightings,
        (members @ seen.camera_ids).astype(int),
    )
