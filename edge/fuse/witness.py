"""What is learned about one camera from how it agrees with the others."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from edge.arrays import Bools, Floats
from edge.values import CLASSES, Observations, Team

SWAPPED = [1, 0, 3, 2, 4]
SWAP_EVIDENCE, MOST_TEAM_EVIDENCE = 3.0, 30.0
INSIDE_M = 1.5
"""Nearer the edge of a camera's view than this, it need not see someone."""
CHECK_SAMPLES = 400
LEAST_AGREEING, MOST_OFFSET_M, MOST_LAG_S = 0.3, 1.45, 0.25
"""Beyond any of these a camera is reported: the share of people whom others see too, and its
steady error in place and in time."""
CLOSE_M = 1.2
"""In a crowd, even a mirrored camera's people are near someone, but seldom this near."""
LAG_LEASH = 0.1
"""Keeps the estimate of a clock's error near 0 while people stand still."""


def _shirts(colours: Mapping[Team, str]) -> Floats:
    return np.array([list(bytes.fromhex(colours[team][1:])) for team in CLASSES[:2]], float)


class Witness:
    def __init__(self, column: int, joined_s: float) -> None:
        self.column, self.joined_s = column, joined_s
        self.swapped = False
        self.colours: Mapping[Team, str] = {}
        self._team_evidence = 0.0
        self.view_m = np.zeros((0, 2), np.float32)
        self._forget_checks()

    def _forget_checks(self) -> None:
        self._expected = self._agreed = self._close = 0
        self._normal, self._pull = np.zeros((3, 3)), np.zeros(3)

    def hear_colours(self, colours: Mapping[Team, str], site: Mapping[Team, str]) -> None:
        """A first guess at whether its team a is the site's, for cameras that share no view."""
        if colours and site and not self.colours:
            own, theirs = (np.subtract(*_shirts(each)) for each in (colours, site))
            self.swapped, self._team_evidence = bool(own @ theirs < 0), 0
        self.colours = colours

    def site_shirts(self) -> Floats:
        return _shirts(self.colours)[:: -1 if self.swapped else 1]

    def in_site_teams(self, seen: Observations) -> Observations:
        return replace(seen, classes=seen.classes[:, SWAPPED]) if self.swapped else seen

    def compare_teams(self, own: Floats, others: Floats) -> None:
        """Class vectors of the same people, by this camera and by those before it."""
        agreement = float((own[:, 0] - own[:, 1]) @ (others[:, 0] - others[:, 1]))
        self._team_evidence = min(self._team_evidence + agreement, MOST_TEAM_EVIDENCE)
        if self._team_evidence < -SWAP_EVIDENCE:
            self.swapped, self._team_evidence = not self.swapped, SWAP_EVIDENCE

    def covers(self, positions_m: Floats) -> Bools:
        if len(self.view_m) < 3:
            return np.zeros(len(positions_m), bool)
        edges = np.roll(self.view_m, -1, axis=0) - self.view_m
        inwards = edges[:, ::-1] * (-1, 1) / (np.hypot(*edges.T)[:, None] + 1e-9)
        return (positions_m @ inwards.T - (self.view_m * inwards).sum(axis=1)).min(
            axis=1
        ) > INSIDE_M

    def compare_places(
        self, expected: Bools, offsets_m: Floats, velocities_m_s: Floats
    ) -> tuple[str, float] | None:
        """`offsets_m` are from the other cameras' view of each person; NaN where they had none.

        `expected` marks people who stand where others look. Returns a verdict now and then: what
        is wrong, or "", and by how much.
        """
        shared = np.isfinite(offsets_m[:, 0])
        self._expected += int((expected | shared).sum())
        self._agreed += int(shared.sum())
        self._close += int((np.hypot(*offsets_m[shared].T) < CLOSE_M).sum())
        # An offset is a steady error of place, less the person's velocity times the clock's lead.
        terms = np.zeros((int(shared.sum()), 2, 3))
        terms[:, :, :2], terms[:, :, 2] = np.eye(2), -velocities_m_s[shared]
        self._normal += terms.reshape(-1, 3).T @ terms.reshape(-1, 3)
        self._pull += offsets_m[shared].ravel() @ terms.reshape(-1, 3)
        if self._expected < CHECK_SAMPLES:
            return None
        leash = np.diag([1, 1, LAG_LEASH * CHECK_SAMPLES])
        x, y, lead_s = np.linalg.solve(self._normal + leash, self._pull)
        agreeing, close = self._agreed / self._expected, self._close / self._expected
        self._forget_checks()
        if agreeing < LEAST_AGREEING:
            return "calibration", np.nan
        if abs(lead_s) > MOST_LAG_S:
            return "clock", float(lead_s)
        if np.hypot(x, y) > MOST_OFFSET_M:
            return "calibration", float(np.hypot(x, y))
        return "calibration" if close < LEAST_AGREEING else "", np.nan
