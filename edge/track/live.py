"""The live profile's tracker. Each choice is the likelier of two stories, in log odds."""

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.geometry import areas, centres, intersections
from edge.matching import best_pairs
from edge.track.drift import common_shift
from edge.track.looks import LookModel, describe
from edge.track.roster import Roster
from edge.track.teams import Teams
from edge.values import NOBODY, Detections, Expected, Frame, Motion, People, TrackSet

FOLLOW_S = 1.2
"""Missed for longer, a person is lost: only a confirmed newcomer can then take up their id."""
MATCH_ODDS = 6.0
"""For a known person against a new one. Higher bridges more, and steals more."""
WEAK_ODDS = 2.5
MISSED_ODDS = 0.7
UNCONFIRMED_ODDS = 1.5
BIRTH_SCORE = 0.3
SURE_SCORE = 0.5
"""Published at first sight. Anyone weaker must keep `CONFIRM_SCORE` for `CONFIRM_S`."""
CONFIRM_SCORE, CONFIRM_S = 0.38, 0.15
PUBLISH_SCORE = 0.27
UNCONFIRMED_MISS_S = 0.12
RETURN_ODDS = 7.0
FULL_GAME_ODDS = 4.0
"""Added as the known people reach a game's number: a newcomer is then probably one of them."""
STRANGER_ODDS = -4.0
"""A look less alike than this is a substitute, however well the place fits."""
TOP_SPEED = 5.0
"""Heights a second, which nobody outruns to come back somewhere else."""
COAST_S = 0.25
TRUSTED_SPREAD = 0.35
"""In heights. A prediction less certain than this is not published."""
EMPTY_S = 3.0
"""After this long with nobody in view, only a look can bring an id back."""
MOST_LOST = 64


class LiveTracker:
    def __init__(self, forget_after_s: float, people_in_game: int | None) -> None:
        """`people_in_game` is None where people come and go, and so form no teams."""
        self._forget_after_s, self._people_in_game = forget_after_s, people_in_game
        self._roster = Roster.of(NOBODY, *describe(None, NOBODY), 0)
        self._looks, self._teams = LookModel(), Teams()
        self._next_id = 1
        self._time_s = self._elapsed_s = self._occupied_s = 0.0
        self._emptied_s = -np.inf
        self._motion = Motion()
        self._ended: list[int] = []

    def predict(self, frame: Frame, motion: Motion) -> Expected:
        self._elapsed_s, self._time_s, self._motion = (
            frame.time_s - self._time_s,
            frame.time_s,
            motion,
        )
        # Team-mates look too alike to be told apart across a cut, and a wrong id is worse than a new.
        self._drop((frame.time_s - self._roster.seen_s > self._forget_after_s + 1e-6) | motion.cut)
        roster = self._roster
        roster.advance(self._elapsed_s)
        if motion.previous_to_current is not None:
            roster.follow_camera(motion.previous_to_current, frame.size_px)
        followed = self._followed() & (roster.id > 0) & (roster.score > PUBLISH_SCORE)
        return Expected(roster.boxes_px[followed], roster.missed_s[followed] > 0, motion.cut)

    def update(self, frame: Frame, detections: Detections) -> TrackSet:
        people = detections.people
        looks, clarity = describe(frame.picture, people)
        if self._motion.previous_to_current is None:
            self._follow_boxes(people)
        rows, columns = self._match(people, looks, clarity)
        roster = self._roster
        settled = (clarity[columns] > 0.8) & (roster.look_weight[rows] > 0.4)
        self._looks.learn((looks[columns] - roster.look[rows])[settled], frame.time_s)
        searched = intersections(roster.boxes_px, np.reshape(detections.searched, (-1, 4))).any(
            axis=1
        )
        roster.missed_s += self._elapsed_s * searched
        roster.observe(rows, people[columns], looks[columns], clarity[columns], frame.time_s)
        new = people.scores >= BIRTH_SCORE
        new[columns] = False
        if new.any():
            self._roster = Roster.joined(
                [roster, Roster.of(people[new], looks[new], clarity[new], frame.time_s)]
            )
        self._confirm()
        self._prune()
        if self._people_in_game:
            self._teams.update(self._roster, frame.time_s)
        return self._published(frame)

    def _followed(self) -> Bools:
        return (self._roster.missed_s <= FOLLOW_S) & (
            self._time_s - self._roster.seen_s <= 2 * FOLLOW_S
        )

    def _follow_boxes(self, people: People) -> None:
        roster = self._roster
        recent = (roster.missed_s == 0) & self._followed()
        spread = np.sqrt(roster.pp[recent, 0] + 0.08**2)
        seen = people.boxes_px[people.scores >= BIRTH_SCORE]
        roster.centre_px += common_shift(roster.boxes_px[recent], spread, seen, self._elapsed_s)

    def _odds(self, rows: Ints, boxes_px: Floats, looks: Floats, clarity: Floats) -> Floats:
        roster = self._roster
        by_look = self._looks.log_odds(roster.look[rows], roster.look_weight[rows], looks, clarity)
        return roster.log_likelihood(boxes_px)[rows] + by_look

    def _match(self, people: People, looks: Floats, clarity: Floats) -> tuple[Ints, Ints]:
        roster, followed = self._roster, np.flatnonzero(self._followed())
        prior = (
            MATCH_ODDS
            - MISSED_ODDS * np.log1p(roster.missed_s / 0.1)
            - UNCONFIRMED_ODDS * (roster.id == 0)
        )
        strength = WEAK_ODDS * np.log(np.minimum(people.scores + 0.01, 0.7) / 0.7)
        rows, columns = best_pairs(
            self._odds(followed, people.boxes_px, looks, clarity) + prior[followed, None] + strength
        )
        return followed[rows], columns

    def _confirm(self) -> None:
        """Give each newcomer who has proved real a missing person's id, or else a new one."""
        roster, now_s = self._roster, self._time_s
        seen = roster.seen_s == now_s
        lasting = (now_s - roster.born_s >= CONFIRM_S) & (roster.score >= CONFIRM_SCORE)
        arrived = np.flatnonzero(seen & (roster.id == 0) & (lasting | (roster.score >= SURE_SCORE)))
        if now_s - self._occupied_s > EMPTY_S:
            self._emptied_s = now_s
        if len(arrived) or roster.id[seen].any():
            self._occupied_s = now_s
        if not len(arrived):
            return
        missing = np.flatnonzero((roster.id > 0) & (roster.seen_s < roster.born_s[arrived].max()))
        rows, columns = best_pairs(self._return_odds(missing, arrived))
        roster.inherit(arrived[columns], missing[rows])
        roster.id[missing[rows]], roster.missed_s[missing[rows]] = 0, np.inf  # pruned, not ended
        strangers = np.delete(arrived, columns)
        roster.id[strangers] = self._next_id + np.arange(len(strangers))
        self._next_id += len(strangers)

    def _return_odds(self, missing: Ints, arrived: Ints) -> Floats:
        roster = self._roster
        clarity = np.minimum(roster.look_weight[arrived] / 0.15, 1)
        odds = (
            self._odds(missing, roster.boxes_px[arrived], roster.look[arrived], clarity)
            + RETURN_ODDS
        )
        if self._people_in_game:
            odds += FULL_GAME_ODDS * min(np.count_nonzero(roster.id) / self._people_in_game, 1) ** 2
        away_s = roster.born_s[arrived] - roster.seen_s[missing, None]
        apart = (
            np.linalg.norm(roster.centre_px[arrived] - roster.centre_px[missing, None], axis=2)
            / roster.height_px[missing]
        )
        by_look = self._looks.log_odds(
            roster.look[missing], roster.look_weight[missing], roster.look[arrived], clarity
        )
        unbroken = roster.seen_s[missing, None] >= self._emptied_s
        recognised = (by_look > 0) | (unbroken & ((by_look > STRANGER_ODDS) | (away_s < FOLLOW_S)))
        return np.where((away_s > 0) & (apart < 1 + TOP_SPEED * away_s) & recognised, odds, 0)

    def _prune(self) -> None:
        roster, followed = self._roster, self._followed()
        gone = (roster.id == 0) & ((roster.missed_s > UNCONFIRMED_MISS_S) | ~followed)
        lost = np.flatnonzero((roster.id > 0) & (roster.seen_s < self._time_s))
        most = MOST_LOST + np.count_nonzero(roster.seen_s == self._time_s)
        if len(lost) > most:
            gone[lost[np.argsort(-roster.seen_s[lost])[most:]]] = True
        self._drop(gone)

    def _drop(self, gone: Bools) -> None:
        if gone.any():
            self._ended += self._roster.id[gone & (self._roster.id > 0)].tolist()
            self._roster = self._roster[~gone]

    def _published(self, frame: Frame) -> TrackSet:
        roster = self._roster
        boxes, predicted = roster.boxes_px, roster.seen_s < frame.time_s
        in_view = areas(np.minimum(np.maximum(boxes, 0), frame.size_px * 2)) > 0.8 * areas(boxes)
        trusted = (roster.missed_s <= COAST_S) & (roster.pp[:, 0] < TRUSTED_SPREAD**2) & in_view
        rows = np.flatnonzero(
            (roster.id > 0) & (roster.score >= PUBLISH_SCORE) & (trusted | ~predicted)
        )
        rows = rows[np.argsort(roster.id[rows])]
        boxes, pose = boxes[rows], roster.pose_px[rows]
        people = People(
            boxes,
            roster.score[rows],
            roster.referee[rows],
            pose[:, :3] * np.nan,
            pose + centres(boxes)[:, None],
        )
        ended, self._ended = self._ended, []
        return TrackSet(
            roster.id[rows],
            people,
            roster.velocity_px_s[rows],
            predicted[rows],
            self._teams.names(roster.team[rows]),
            ended,
            self._motion.cut,
            self._teams.colours,
        )
