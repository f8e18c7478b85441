"""Whether a broadcast is showing play from its main camera, or something else."""

import math
from typing import NamedTuple

import numpy as np

from edge.geometry import heights
from edge.values import Frame, People


class View(NamedTuple):
    players: float
    floor: float  # share of the picture
    height: float  # the median player's, as a share of a 16:9 picture's
    unevenness: float  # tallest to median: from the stands all are alike, from the baseline not


SURE_SCORE = 0.45
WIDE = View(players=4, floor=0.15, height=0.28, unevenness=1.8)
"""The limits of a main camera in the stands, which shows players at 0.15 to 0.25."""
LEEWAY = View(players=0.6, floor=0.5, height=1.3, unevenness=1.2)
"""A feed whose usual view is outside those limits, times this, sets its own."""
KEEP_FLOOR, KEEP_HEIGHT = 0.3, 1.25
"""A shot once accepted gets this much more room, since a fast break empties the picture."""
UNEDITED_S = 20.0
"""With no cut for this long the feed is taken for a single camera, whose every frame is play."""
ACCEPT_S, REJECT_S = 0.3, 0.6
"""To change its mind in mid-shot."""
USUAL_MEMORY_S = 60.0
LEAST_EVIDENCE = 2.0


class ShotJudge:
    def __init__(self) -> None:
        self.showing_play = True
        self._cut_s = -math.inf
        self._agreed_s = self._judged_s = 0.0
        self._usual, self._evidence = np.array(WIDE), 0.0

    def cut(self, time_s: float) -> None:
        self.showing_play, self._cut_s, self._agreed_s = False, time_s, -math.inf

    def judge(self, frame: Frame, people: People, floor_area_px: float) -> None:
        area_px = frame.size_px[0] * frame.size_px[1]
        tall = sorted(heights(people.boxes_px[people.scores > SURE_SCORE]).tolist())
        median_px, most_px = (tall[len(tall) // 2], tall[-1]) if tall else (0, 0)
        view = View(
            len(tall),
            floor_area_px / area_px,
            median_px / math.sqrt(area_px * 9 / 16),
            most_px / (median_px or 1),
        )
        if frame.time_s - self._cut_s > UNEDITED_S:
            self.showing_play = True
        elif self._looks_like_play(view) == self.showing_play:
            self._agreed_s = frame.time_s
        elif frame.time_s - self._agreed_s > (REJECT_S if self.showing_play else ACCEPT_S):
            self.showing_play, self._agreed_s = not self.showing_play, frame.time_s
        elapsed_s, self._judged_s = min(frame.time_s - self._judged_s, 1), frame.time_s
        if self.showing_play and tall:
            weight = (
                view.players**2 * elapsed_s
            )  # so that a close-up at the start soon counts for little
            self._evidence = self._evidence * math.exp(-elapsed_s / USUAL_MEMORY_S) + weight
            self._usual += (view - self._usual) * (weight / (self._evidence + 1e-9))

    def _looks_like_play(self, view: View) -> bool:
        own = View(*self._usual * LEEWAY) if self._evidence > LEAST_EVIDENCE else WIDE
        floor, height = min(WIDE.floor, own.floor), max(WIDE.height, own.height)
        if self.showing_play:
            return view.floor >= KEEP_FLOOR * floor and view.height < KEEP_HEIGHT * height
        return (
            view.players >= min(WIDE.players, own.players)
            and view.floor >= floor
            and view.height < height
            and view.unevenness < max(WIDE.unevenness, own.unevenness)
        )
