"""The leaves of the track trees: each is one possible history of one person."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.columns import Columns
from edge.track import kinematics
from edge.values import CLASSES, Observations

SCANS = 8
"""The N of N-scan pruning: a decision is final after this many frames."""
AGILITY = 6.0
MATCH_ODDS, TENTATIVE_ODDS = 7.5, 2.5
"""For a known person against a new or false one, a square metre; less while unconfirmed."""
TAIL = 5.0
"""Degrees of freedom of the Student's t that scores a miss."""
GATE = 30.0
CLASS_GATE, CLASS_WEIGHT, CLASS_MEMORY_S = 0.06, 1.0, 3.0
"""No match where the chance of being in one class is less than the gate."""
SAME_ID_ODDS, OTHER_ID_ODDS, MOST_ID_ODDS = 1.3, 0.5, 5.0
"""For each camera whose own tracker says that this is, or is not, the same person."""
CONFIRM_S, CONFIRM_SIGHTINGS = 0.28, (2.9, 7.9)
"""A track is confirmed by this long a run of sightings, by any camera; within these counts."""
MISS_COST, SHOWN_EVIDENCE, MOST_EVIDENCE = 0.8, 0.5, 2.5
"""A frame without a sighting takes this share of one away. Evidence of 1 confirms."""


def id_odds(known: Ints, seen: Ints) -> Floats:
    """From the cameras' own ids, a column each; 0 is none."""
    both = (known > 0).astype(float) @ (seen > 0).T
    same = ((known[:, None] == seen) & (seen > 0)).sum(axis=2)
    odds = same * (SAME_ID_ODDS + OTHER_ID_ODDS) - both * OTHER_ID_ODDS
    return np.minimum(np.maximum(odds, -MOST_ID_ODDS), MOST_ID_ODDS)


def class_odds(known: Floats, seen: Floats) -> Floats:
    alike = known @ seen.T
    return np.where(alike > CLASS_GATE, CLASS_WEIGHT * np.log(alike * len(CLASSES) + 1e-9), -np.inf)


@dataclass
class Branches(Columns):
    tree: Ints
    lineage: Ints  # its serial number and its ancestors', the latest first; 0 before its birth
    means: Floats
    covariances: Floats
    classes: Floats
    class_weight: Floats
    camera_ids: Ints
    evidence: Floats
    confirmed: Bools
    score: Floats  # the detectors', smoothed
    seen_s: Floats
    observed: Ints  # its row in this frame's observations, or -1

    @classmethod
    def born(cls, seen: Observations, time_s: float) -> "Branches":
        count = len(seen)
        return cls(
            np.zeros(count, int),
            np.zeros((count, SCANS + 1), int),
            *kinematics.start(seen.positions_m, seen.covariances),
            seen.classes,
            np.ones(count),
            seen.camera_ids,
            np.zeros(count),
            np.zeros(count, bool),
            seen.scores,
            np.full(count, time_s),
            np.arange(count),
        )

    def advance(self, elapsed_s: float) -> None:
        self.means, self.covariances = kinematics.predict(
            self.means, self.covariances, elapsed_s, AGILITY
        )
        self.class_weight *= np.exp(-elapsed_s / CLASS_MEMORY_S)

    def gains(self, seen: Observations) -> Floats:
        """Log odds that each observation is each branch's; minus infinity outside the gates."""
        misses, determinants = kinematics.squared_misses(
            seen.positions_m - self.means[:, None, :2],
            self.covariances[:, None, :2, :2] + seen.covariances,
        )
        gains = (
            (MATCH_ODDS - TENTATIVE_ODDS * ~self.confirmed)[:, None]
            - (TAIL / 2 + 1) * np.log1p(misses / TAIL)
            - np.log(2 * np.pi * np.sqrt(determinants))
            + class_odds(self.classes, seen.classes)
            + id_odds(self.camera_ids, seen.camera_ids)
        )
        return np.where((misses < GATE) & (gains > 0), gains, -np.inf)

    def observe(self, observed: Ints, seen: Observations, time_s: float) -> None:
        (rows,) = (observed >= 0).nonzero()
        seen = seen[observed[rows]]
        self.means[rows], self.covariances[rows] = kinematics.correct(
            self.means[rows], self.covariances[rows], seen.positions_m, seen.covariances
        )
        self.class_weight[rows] += 1
        share = 1 / self.class_weight[rows]
        self.classes[rows] += share[:, None] * (seen.classes - self.classes[rows])
        self.score[rows] += np.maximum(share, 0.2) * (seen.scores - self.score[rows])
        self.camera_ids[rows] = np.where(
            seen.camera_ids > 0, seen.camera_ids, self.camera_ids[rows]
        )
        self.seen_s[rows] = time_s

    def weigh(self, seen: Observations, elapsed_s: float, interval_s: float) -> None:
        """Whether each is a person. `interval_s` is between the slowest camera's frames."""
        needed = min(max(CONFIRM_S / interval_s, CONFIRM_SIGHTINGS[0]), CONFIRM_SIGHTINGS[1])
        missed = -MISS_COST * min(elapsed_s / interval_s, 1)
        change = np.append(seen.sightings, missed)[self.observed] / needed
        self.evidence = np.minimum(np.maximum(self.evidence + change, 0), MOST_EVIDENCE)
        self.confirmed |= self.evidence >= 1
