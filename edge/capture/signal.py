"""Whether there is a signal. A grabber without one still sends black, bars or its last picture."""

import time

import cv2
import numpy as np

from edge.arrays import Image
from edge.picture import Picture
from edge.values import Frame

LOST_S = 3.0
LOOK_EVERY_S = 0.19
THUMBNAIL = (96, 54)
FLAT_LEVELS, FLAT_SHARE = 6, 0.96
"""Blank: this share is within these levels of one value, leaving room for NO SIGNAL's letters."""
BARS_PART, LEAST_BARS, BARS_LEVELS = 0.55, 5, 1.5
"""Bars: in this upper part, at least this many steps across, and less change than this down."""
SAME_LEVELS, CHANGED_LEVELS = 2, 12
LIVELY_SHARE, LIVELY_PEOPLE = 0.01, 4
"""An unchanging picture is frozen only if this much was moving just before, or people stand in it.
A compressed picture of an empty gym does not change either."""


def _is_blank(grey: Image) -> bool:
    usual = int(np.median(grey[::3, ::3]))
    return bool(np.mean(np.abs(grey.astype(int) - usual) <= FLAT_LEVELS) >= FLAT_SHARE)


def _is_bars(grey: Image) -> bool:
    top = grey[1 : int(BARS_PART * len(grey))].astype(np.float32)
    columns = np.median(top, axis=0)
    steps = np.count_nonzero(np.abs(columns[2::2] - columns[:-2:2]) > CHANGED_LEVELS / 2)
    return bool(steps >= LEAST_BARS and np.percentile(np.abs(top - columns), 80) < BARS_LEVELS)


def _unlike_a_scene(grey: Image) -> str | None:
    """Each test has a quick one before it, which nearly every real picture fails."""
    if cv2.meanStdDev(grey)[1].item() < 40 and _is_blank(grey):
        return "blank"
    upright = cv2.norm(grey[4], grey[24], cv2.NORM_L1) < 8 * len(grey[4])
    return "colour bars" if upright and _is_bars(grey) else None


def picture_fault(picture: Picture) -> str | None:
    return _unlike_a_scene(picture.grey(THUMBNAIL))


class SignalJudge:
    def __init__(self) -> None:
        self.lost: str | None = None  # why: absent, blank, colour bars or frozen
        self._heard_s = time.monotonic()
        self._looked_s = -np.inf
        self._good_s: float | None = None
        self._held: Image | None = None  # the picture when it last changed
        self._was_lively = False

    def judge(self, frame: Frame | None, people: int) -> None:
        """With no frame, a live source has nothing to give."""
        if frame is None:
            self.lost = "absent" if time.monotonic() - self._heard_s > LOST_S else self.lost
            return
        self._heard_s = time.monotonic()
        if frame.picture is None or (
            frame.time_s - self._looked_s < LOOK_EVERY_S and not self.lost
        ):
            return
        self._looked_s = frame.time_s
        fault = self._fault(frame.picture.grey(THUMBNAIL), people)
        if not fault or self._good_s is None:
            self._good_s = frame.time_s
        if not fault:
            self.lost = None
        elif frame.time_s - self._good_s >= LOST_S:
            self.lost = self.lost or fault

    def _fault(self, grey: Image, people: int) -> str | None:
        change = cv2.absdiff(grey, grey if self._held is None else self._held)
        still = self._held is not None and change.max() <= SAME_LEVELS
        if not still:
            self._held = grey
            # Coming back from a fault changes everything, and says nothing of what is moving.
            self._was_lively = (
                not self.lost and LIVELY_SHARE < float(np.mean(change > CHANGED_LEVELS)) < 0.5
            )
        frozen = still and (self._was_lively or people >= LIVELY_PEOPLE or self.lost == "frozen")
        return _unlike_a_scene(grey) or ("frozen" if frozen else None)
