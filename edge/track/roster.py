"""Everything remembered about each person, a row each."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Ints
from edge.geometry import centres
from edge.track.filter import Filters
from edge.values import People

SCORE_MEMORY_S = 0.35
LOOK_MEMORY_S = 6.0
LEAST_DOUBT, DOUBT_SCORE = 1.0, 0.6
"""A detection weaker than this score moves the filter less."""


@dataclass
class Roster(Filters):
    id: Ints  # 0 until confirmed
    born_s: Floats
    seen_s: Floats
    missed_s: Floats  # how long they have been looked for in vain
    score: Floats  # smoothed
    look: Floats
    look_weight: Floats  # seconds of clear view
    referee: Floats  # smoothed; NaN if the detector does not say
    team: Ints
    pose_px: Floats  # the joints last seen, from the box's centre

    @classmethod
    def of(cls, people: People, looks: Floats, clarity: Floats, time_s: float) -> "Roster":
        count = len(people)
        return cls(
            **vars(Filters.start(people.boxes_px)),
            id=np.zeros(count, int),
            born_s=np.full(count, float(time_s)),
            seen_s=np.full(count, float(time_s)),
            missed_s=np.zeros(count),
            score=people.scores.astype(float),
            look=looks,
            look_weight=0.15 * clarity,
            referee=people.referee.astype(float),
            team=np.full(count, -1),
            pose_px=people.joints_px - centres(people.boxes_px)[:, None],
        )

    def observe(
        self, rows: Ints, people: People, looks: Floats, clarity: Floats, time_s: float
    ) -> None:
        elapsed_s = np.minimum(time_s - self.seen_s[rows], 0.25)
        self.correct(
            rows,
            people.boxes_px,
            np.maximum(DOUBT_SCORE / (people.scores + 0.01), LEAST_DOUBT) ** 2,
        )
        self.score[rows] += (people.scores - self.score[rows]) * (
            1 - np.exp(-elapsed_s / SCORE_MEMORY_S)
        )
        self._blend_looks(rows, looks, people.referee, elapsed_s * clarity**3)
        self.seen_s[rows], self.missed_s[rows] = time_s, 0
        self.pose_px[rows] = people.joints_px - centres(people.boxes_px)[:, None]

    def inherit(self, rows: Ints, earlier: Ints) -> None:
        """These rows turn out to be those people, come back."""
        self.id[rows], self.team[rows] = self.id[earlier], self.team[earlier]
        self._blend_looks(
            rows, self.look[earlier], self.referee[earlier], self.look_weight[earlier]
        )

    def _blend_looks(self, rows: Ints, looks: Floats, referee: Floats, weight: Floats) -> None:
        total = self.look_weight[rows] + weight
        share = weight / (total + 1e-9)
        self.look[rows] += share[:, None] * (looks - self.look[rows])
        self.referee[rows] += share * (referee - self.referee[rows])
        self.look_weight[rows] = np.minimum(total, LOOK_MEMORY_S)
