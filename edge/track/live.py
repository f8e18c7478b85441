"""The live profile's tracker. Each choice is the likelier of two stories, in log odds."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.geometry import areas, clipped, iou
from edge.matching import best_pairs
from edge.picture import Region
from edge.track.drift import common_shift
from edge.track.footing import beyond_sidelines, spots_on_floor, too_fast
from edge.track.identities import Identities
from edge.track.looks import LookModel, describe
from edge.track.pace import PLAYING, WALKING
from edge.track.roster import Roster
from edge.track.teams import Teams, role_odds
from edge.values import NOBODY, CourtView, Detections, Expected, Frame, Motion, People, TrackSet

FOLLOW_S = 1.3
"""Missed for longer, a person is lost: only a confirmed newcomer can then take up their id."""
MATCH_ODDS = 7.7
"""For a known person against a new one. Higher bridges more, and steals more."""
WEAK_ODDS, STRONG_SCORE = 6.9, 0.7
"""Taken off as the log of a detection's score falls short, so a weak one must fit closely."""
MISSED_ODDS, UNCONFIRMED_ODDS = 1.1, 1.5
"""Taken off for a track that has been missed, or has no id yet."""
BIRTH_SCORE, OVERLAP_SCORE = 0.43, 0.75
"""To start a track; and more for its overlap with a known person, whose double it may be."""
UNCONFIRMED_MISS_S = 0.14
DOUBT_RATE = 5.0
"""Looks a second that count as independent."""
COAST_S, TRUSTED_SPREAD = 0.17, 0.35
"""A prediction is published for this long after a miss, while its deviation in heights is less."""
FOUND_SHARE = 0.55
"""A published box is this far from the filter's, which lags, to the detector's, which jitters."""
MOST_LOST = 64


class LiveTracker:
    def __init__(
        self, forget_after_s: float, people_in_game: int | None, football: bool = False
    ) -> None:
        """`people_in_game` is None where people come and go, and so form no teams."""
        self._forget_after_s, self._has_teams = forget_after_s, bool(people_in_game)
        self._pace = PLAYING if people_in_game else WALKING
        self._roster = Roster.of(NOBODY, *describe(None, NOBODY), 0, self._pace)
        self._identities, self._looks, self._teams = (
            Identities(people_in_game, self._pace),
            LookModel(),
            Teams(football),
        )
        self._time_s = self._elapsed_s = 0.0
        self._motion = Motion()
        self._ended: list[int] = []

    def predict(self, frame: Frame, motion: Motion) -> Expected:
        self._elapsed_s = frame.time_s - self._time_s
        self._time_s, self._motion = frame.time_s, motion
        overdue = self._roster.shown_s < frame.time_s - self._forget_after_s - 1e-6
        if overdue.any():  # whoever was there at the last look is not lost, however slow the looks
            overdue &= ~self._expected() | (self._roster.missed_s > 0)
        # Team-mates are too alike to tell apart across a cut, and a wrong id is worse than a new.
        self._drop(overdue | motion.cut)
        roster = self._roster
        roster.advance(self._elapsed_s, self._pace)
        if motion.previous_to_current is not None:
            roster.follow_camera(motion.previous_to_current, frame.size_px)
        expected = self._expected()
        return Expected(roster.boxes_px[expected], roster.missed_s[expected] > 0, motion.cut)

    def update(self, frame: Frame, detections: Detections, court: CourtView) -> TrackSet:
        people = detections.people
        found = self._associate(frame, people, court) if len(people) else 0
        if found < len(self._roster):
            self._note_misses(frame, detections.searched)
        self._identities.update(self._roster, frame.time_s, self._look_odds)
        self._prune()
        if self._has_teams:
            self._teams.update(self._roster, frame.time_s, court.projection)
        return self._published(frame, court)

    def end_all(self) -> list[int]:
        self._drop(np.ones(len(self._roster), bool))
        ended, self._ended = self._ended, []
        return ended

    def _followed(self) -> Bools:
        roster = self._roster
        return (roster.missed_s <= FOLLOW_S) & (roster.seen_s >= self._time_s - 2 * FOLLOW_S)

    def _expected(self) -> Bools:
        return self._followed() & self._roster.vouched_for

    def _look_odds(self, looks: Floats, clarity: Floats, referee: Floats) -> Floats:
        roster = self._roster
        by_look = self._looks.log_odds(roster.look, roster.look_weight, looks, clarity)
        return by_look + self._teams.log_odds(roster, looks) + role_odds(roster.referee, referee)

    def _associate(self, frame: Frame, people: People, court: CourtView) -> int:
        """Give the detections to tracks, or start tracks on them. Returns how many were used."""
        roster = self._roster
        if self._motion.previous_to_current is None and court.projection is None:
            recent = (roster.missed_s == 0) & self._followed()
            seen = people.boxes_px[people.scores >= BIRTH_SCORE]
            roster.foot_px += common_shift(
                roster.boxes_px[recent], roster.pp[recent, 0], seen, self._elapsed_s
            )
        looks, clarity = describe(frame.picture, people)
        spots = spots_on_floor(people.boxes_px, court.projection)
        by_look = self._look_odds(looks, clarity, people.referee)
        rows, columns = self._match(people, by_look, clarity, spots)
        sidelined = beyond_sidelines(spots, court.projection if self._has_teams else None)
        roster.spot_m[rows] = spots[columns]
        roster.sidelined[rows] &= sidelined[columns]
        matched, own_looks, clear = people[columns], looks[columns], clarity[columns]
        if self._looks.wants_samples(frame.time_s):
            settled = (clear > 0.8) & (roster.look_weight[rows] > 0.4)
            self._looks.learn((own_looks - roster.look[rows])[settled], frame.time_s)
        roster.observe(
            rows, matched, own_looks, clear * (roster.doubt[rows] < 1), frame.time_s, self._pace
        )

        new = people.scores >= BIRTH_SCORE
        new[columns] = False
        if new.any():
            overlap = iou(people.boxes_px, matched.boxes_px).max(axis=1, initial=0)
            new &= people.scores >= BIRTH_SCORE + OVERLAP_SCORE * overlap
        if new.any():
            born = Roster.of(people[new], looks[new], clarity[new], frame.time_s, self._pace)
            born.spot_m, born.sidelined = spots[new], sidelined[new]
            self._roster = Roster.joined([roster, born])
        return len(rows) + int(np.count_nonzero(new))

    def _match(
        self, people: People, by_look: Floats, clarity: Floats, spots: Floats
    ) -> tuple[Ints, Ints]:
        roster = self._roster
        prior = (
            MATCH_ODDS
            - MISSED_ODDS * np.log1p(roster.missed_s * 10)
            - UNCONFIRMED_ODDS * (roster.id == 0)
        )
        prior[~self._followed()] = -np.inf
        strength = WEAK_ODDS * np.log(np.minimum((people.scores + 0.01) / STRONG_SCORE, 1))
        odds = (
            roster.log_likelihood(people.boxes_px, self._pace) + by_look + prior[:, None] + strength
        )
        odds[too_fast(roster.spot_m, self._time_s - roster.seen_s, spots)] = -np.inf
        rows, columns = best_pairs(odds)
        # A track that keeps looking like someone else lets go, and both find their own ids again.
        weight = DOUBT_RATE * roster.step_s(rows, self._time_s) * clarity[columns]
        doubt = roster.doubt[rows] + weight * (clarity[columns] / 2 - by_look[rows, columns])
        roster.doubt[rows] = np.maximum(doubt, 0)
        slid = doubt > self._pace.most_doubt
        if slid.any():
            roster.doubt[rows[slid]], roster.missed_s[rows[slid]] = 0, np.inf
            return rows[~slid], columns[~slid]
        return rows, columns

    def _note_misses(self, frame: Frame, searched: Sequence[Region]) -> None:
        roster = self._roster
        spots = clipped(roster.foot_px, frame.size_px)
        for region in searched:
            inside = ((spots >= region[:2]) & (spots <= region[2:])).all(axis=1)
            np.maximum(
                roster.missed_s, (frame.time_s - roster.seen_s) * inside, out=roster.missed_s
            )

    def _prune(self) -> None:
        roster = self._roster
        gone = (roster.id == 0) & ((roster.missed_s > UNCONFIRMED_MISS_S) | ~self._followed())
        if len(roster) > MOST_LOST:
            (lost,) = ((roster.id > 0) & ~self._followed()).nonzero()
            gone[lost[np.argsort(-roster.seen_s[lost])[MOST_LOST:]]] = True
        self._drop(gone)

    def _drop(self, gone: Bools) -> None:
        if gone.any():
            self._ended += self._roster.id[gone & (self._roster.id > 0)].tolist()
            self._roster = self._roster[~gone]

    def _published(self, frame: Frame, court: CourtView) -> TrackSet:
        roster = self._roster
        boxes, predicted = roster.boxes_px, roster.seen_s < frame.time_s
        boxes += (roster.found_px - boxes) * (FOUND_SHARE * ~predicted)[:, None]
        in_view = areas(clipped(boxes, frame.size_px)) > 0.8 * areas(boxes)
        trusted = (roster.missed_s <= COAST_S) & (roster.pp[:, 0] < TRUSTED_SPREAD**2) & in_view
        (rows,) = (roster.vouched_for & (trusted | ~predicted)).nonzero()
        rows = rows[roster.id[rows].argsort()]
        ended, self._ended = self._ended, []
        return TrackSet(
            ids=roster.id[rows],
            boxes_px=boxes[rows],
            scores=roster.score[rows],
            joints_px=roster.pose_px[rows] + roster.foot_px[rows, None],
            velocities_px_s=roster.velocity_px_s[rows],
            predicted=predicted[rows],
            teams=self._teams.names(roster.team[rows]),
            ended=ended,
            cut=self._motion.cut,
            team_colours=self._teams.colours,
            court=court,
        )
