"""Whether a broadcast is showing play from its main camera, or something else."""

import math

import numpy as np

from edge.geometry import heights
from edge.values import Frame, People

SURE_SCORE = 0.45
LEAST_PLAYERS = 4
LEAST_FLOOR = 0.15
"""Share of the picture."""
WIDE_HEIGHT = 0.3
"""Of a 16:9 picture's height. Main cameras show players at 0.15 to 0.25."""
CLOSER = 1.45
"""Players this much taller than the main camera shows them are seen by another."""
UNEVEN = 1.9
"""Tallest to median. From the stands everyone is about the same size; from the baseline, not."""
UNEDITED_S = 20.0
"""With no cut for this long the feed is taken for a single camera, whose every frame is play."""
ACCEPT_S, REJECT_S = 0.3, 0.6
HEIGHT_BINS = np.geomspace(0.02, 1, 28)


class ShotJudge:
    def __init__(self) -> None:
        self.showing_play = True
        self._cut_s = -math.inf
        self._agreed_s = 0.0
        self._judged_s = 0.0
        self._player_seconds = np.zeros(len(HEIGHT_BINS))

    def cut(self, time_s: float) -> None:
        self.showing_play, self._cut_s, self._agreed_s = False, time_s, -math.inf

    def judge(self, frame: Frame, people: People, floor_area_px: float) -> None:
        """From a pass that saw the whole court."""
        width, height = frame.size_px
        floor_share = floor_area_px / (width * height)
        tall = np.sort(heights(people.boxes_px[people.scores > SURE_SCORE])) / math.sqrt(
            width * height * 9 / 16
        )
        median = tall[len(tall) // 2] if len(tall) else 0
        # The main camera is the one that has shown the most players for the longest.
        main = (
            HEIGHT_BINS[self._player_seconds.argmax()]
            if self._player_seconds.max() > 10
            else WIDE_HEIGHT / CLOSER
        )
        self._player_seconds[abs(HEIGHT_BINS - median).argmin()] += len(tall) * min(
            frame.time_s - self._judged_s, 0.25
        )
        self._judged_s = frame.time_s
        if frame.time_s - self._cut_s > UNEDITED_S:
            self.showing_play = True
            return
        if self.showing_play:  # a fast break may leave few in view, so only size and floor count
            looks_like_play = floor_share > LEAST_FLOOR / 2 and median < main * CLOSER * 1.15
        else:
            enough = len(tall) >= LEAST_PLAYERS and floor_share > LEAST_FLOOR
            looks_like_play = enough and median < main * CLOSER and tall[-1] < median * UNEVEN
        if looks_like_play == self.showing_play:
            self._agreed_s = frame.time_s
        elif frame.time_s - self._agreed_s > (REJECT_S if self.showing_play else ACCEPT_S):
            self.showing_play, self._agreed_s = looks_like_play, frame.time_s
