"""What is learned about one camera from how it agrees with the others."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.values import Observations, Team

SWAPPED = [1, 0, 3, 2, 4]
SWAP_EVIDENCE, MOST_TEAM_EVIDENCE = 3.0, 30.0
COVER_CELL_M, COVER_SIGHTINGS = 2.0, 5
GRID_CELLS = 321
CHECK_SAMPLES = 400
LEAST_AGREEING, MOST_OFFSET_M, MOST_LAG_S = 0.3, 1.2, 0.25
"""Beyond any of these a camera is reported: the share of people whom others see too, and its
steady error in place and in time."""
CROSS_CHECK_SPEED_M_S = 1.0


def _contrast(colours: Mapping[Team, str]) -> Floats:
    a, b = (
        np.array(list(bytes.fromhex(colours.get(team, "#000000")[1:])), float)
        for team in ("a", "b")
    )
    return a - b


class Witness:
    def __init__(self, column: int) -> None:
        self.column = column
        self.swapped = False
        self.colours: Mapping[Team, str] = {}
        self._team_evidence = 0.0
        self._cover = np.zeros((GRID_CELLS, GRID_CELLS), np.uint8)
        self._forget_checks()

    def _forget_checks(self) -> None:
        self._expected = self._agreed = 0
        self._normal, self._pull = np.zeros((3, 3)), np.zeros(3)

    def hear_colours(self, colours: Mapping[Team, str], site: Mapping[Team, str]) -> None:
        """A first guess at whether its team a is the site's, for cameras that share no view."""
        if colours and site and not self.colours:
            self.swapped, self._team_evidence = bool(_contrast(colours) @ _contrast(site) < 0), 0
        self.colours = colours

    def in_site_teams(self, seen: Observations) -> Observations:
        return replace(seen, classes=seen.classes[:, SWAPPED]) if self.swapped else seen

    def compare_teams(self, own: Floats, others: Floats) -> None:
        """Class vectors of the same people, by this camera and by those before it."""
        agreement = float((own[:, 0] - own[:, 1]) @ (others[:, 0] - others[:, 1]))
        self._team_evidence = min(self._team_evidence + agreement, MOST_TEAM_EVIDENCE)
        if self._team_evidence < -SWAP_EVIDENCE:
            self.swapped, self._team_evidence = not self.swapped, SWAP_EVIDENCE

    @staticmethod
    def cells(positions_m: Floats) -> tuple[Ints, Ints]:
        x, y = (positions_m // COVER_CELL_M).astype(int).T + GRID_CELLS // 2
        return x, y

    def covers(self, cells: tuple[Ints, Ints]) -> Bools:
        return self._cover[cells] >= COVER_SIGHTINGS

    def compare_places(
        self, cells: tuple[Ints, Ints], expected: Bools, offsets_m: Floats, velocities_m_s: Floats
    ) -> tuple[str, float] | None:
        """`offsets_m` are from the other cameras' view of each person; NaN where they had none.

        `expected` marks people who stand where others look. Returns a verdict now and then: what
        is wrong, or "", and by how much.
        """
        self._cover[cells] = np.minimum(self._cover[cells], COVER_SIGHTINGS) + 1
        shared = np.isfinite(offsets_m[:, 0]) & expected
        self._expected += int(expected.sum())
        self._agreed += int(shared.sum())
        # An offset is a steady error of place, less the person's velocity times the clock's lead.
        terms = np.zeros((int(shared.sum()), 2, 3))
        terms[:, :, :2], terms[:, :, 2] = np.eye(2), -velocities_m_s[shared]
        self._normal += terms.reshape(-1, 3).T @ terms.reshape(-1, 3)
        self._pull += offsets_m[shared].ravel() @ terms.reshape(-1, 3)
        if self._expected < CHECK_SAMPLES:
            return None
        leash = np.diag([1, 1, 0.1 * CHECK_SAMPLES * CROSS_CHECK_SPEED_M_S**2])
        x, y, lead_s = np.linalg.solve(self._normal + leash, self._pull)
        agreeing = self._agreed / self._expected
        self._forget_checks()
        if agreeing < LEAST_AGREEING:
            return "calibration", np.nan
        if abs(lead_s) > MOST_LAG_S:
            return "clock", float(lead_s)
        return "calibration" if np.hypot(x, y) > MOST_OFFSET_M else "", float(np.hypot(x, y))
