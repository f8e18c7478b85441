"""Everything remembered about each person, a row each."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.geometry import bottom_centres
from edge.track.filter import Filters
from edge.track.pace import Pace
from edge.values import People

SCORE_MEMORY_S = 0.41
LOOK_MEMORY_S = 5.5
"""Of clear view. Longer follows the lighting more slowly; shorter forgets who someone was."""
FIRST_LOOK_S = 0.15
LONGEST_STEP_S = 0.25
"""No single sighting counts for more time than this."""
FIRM_SCORE = 0.58
"""A weaker detection moves the filter less."""


@dataclass
class Roster(Filters):
    id: Ints  # 0 until confirmed
    born_s: Floats
    seen_s: Floats
    shown_s: Floats  # when last seen well enough to publish
    missed_s: Floats  # how long they have been looked for in vain
    score: Floats  # smoothed
    travel: Floats  # in heights, from where they first stood
    roamed: Floats  # the furthest that they have been from there
    look: Floats
    look_weight: Floats  # seconds of clear view
    doubt: Floats  # log odds, from recent looks, that the track has slid onto someone else
    referee: Floats  # smoothed; NaN if the detector does not say
    team: Ints
    found_px: Floats  # the box last seen
    spot_m: Floats  # where last seen, as `spots_on_floor` gives it
    sidelined: Bools  # has only ever been seen beyond a sideline, where the benches are
    pose_px: Floats  # the joints last seen, from the feet

    @classmethod
    def of(
        cls, people: People, looks: Floats, clarity: Floats, time_s: float, pace: Pace
    ) -> "Roster":
        count = len(people)
        return cls(
            **vars(Filters.start(people.boxes_px, pace)),
            id=np.zeros(count, int),
            born_s=np.full(count, float(time_s)),
            seen_s=np.full(count, float(time_s)),
            shown_s=np.full(count, float(time_s)),
            missed_s=np.zeros(count),
            score=people.scores.astype(float),
            travel=np.zeros((count, 2)),
            roamed=np.zeros(count),
            look=looks,
            look_weight=FIRST_LOOK_S * clarity,
            doubt=np.zeros(count),
            referee=people.referee.astype(float),
            found_px=people.boxes_px.astype(float),
            spot_m=np.full((count, 3), np.nan),
            sidelined=np.ones(count, bool),
            team=np.full(count, -1),
            pose_px=people.joints_px - bottom_centres(people.boxes_px)[:, None],
        )

    @property
    def vouched_for(self) -> Bools:
        """Who has an id, and was good enough to publish when last seen."""
        return (self.id > 0) & (self.shown_s == self.seen_s)

    def step_s(self, rows: Ints, time_s: float) -> Floats:
        return np.minimum(time_s - self.seen_s[rows], LONGEST_STEP_S)

    def observe(
        self, rows: Ints, people: People, looks: Floats, clarity: Floats, time_s: float, pace: Pace
    ) -> None:
        step_s = self.step_s(rows, time_s)
        self.correct(
            rows, people.boxes_px, np.maximum(FIRM_SCORE / (people.scores + 0.01), 1) ** 2, pace
        )
        self.score[rows] = people.scores + (self.score[rows] - people.scores) * np.exp(
            step_s / -SCORE_MEMORY_S
        )
        self._blend_looks(rows, looks, people.referee, step_s * clarity**3)
        self.travel[rows] += (self.velocity_px_s / self.height_px)[rows] * step_s[:, None]
        np.maximum(self.roamed, np.hypot(*self.travel.T), out=self.roamed)
        self.found_px[rows] = people.boxes_px
        self.seen_s[rows], self.missed_s[rows] = time_s, 0
        self.pose_px[rows] = people.joints_px - bottom_centres(people.boxes_px)[:, None]

    def inherit(self, rows: Ints, earlier: Ints) -> None:
        """These rows turn out to be those people, come back. The old rows are left to be pruned."""
        self.id[rows], self.team[rows] = self.id[earlier], self.team[earlier]
        self.roamed[rows] = self.roamed[earlier]
        self.sidelined[rows] &= self.sidelined[earlier]
        self._blend_looks(
            rows, self.look[earlier], self.referee[earlier], self.look_weight[earlier]
        )
        self.id[earlier], self.missed_s[earlier] = 0, np.inf

    def _blend_looks(self, rows: Ints, looks: Floats, referee: Floats, weight: Floats) -> None:
        total = self.look_weight[rows] + weight
        share = weight / (total + 1e-9)
        self.look[rows] += share[:, None] * (looks - self.look[rows])
        self.referee[rows] += share * (referee - self.referee[rows])
        self.look_weight[rows] = np.minimum(total, LOOK_MEMORY_S)
