"""Cuts and dissolves: the picture stops resembling itself, even with the camera's move undone.

A close-up does that too, so a second sign is needed: other colours, a sudden break in a steady
shot, or frames in between that are a blend of the two ends.
"""

from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.geometry import scaling
from edge.picture import Picture

BLOCKS = (8, 5)
BLOCK_PX = 10
THUMBNAIL = (BLOCKS[0] * BLOCK_PX, BLOCKS[1] * BLOCK_PX)
ALIKE_CORRELATION = 0.6
FLAT_VARIANCE = 9
# Shares of the textured blocks that still look alike. A score graphic holds about a tenth.
CUT_SHARE, DISSOLVE_SHARE, STEADY_SHARE = 0.2, 0.3, 0.7
STEADY_S = 0.6
NEW_COLOURS = 0.42
"""Share of the colour histogram. The fastest tilt measured on a real broadcast moved 0.38."""
BLEND_RESIDUAL = 0.3
QUICK_DISSOLVE_S, SLOW_DISSOLVE_S = 0.35, 1.3
KEEP_EVERY_S = 0.095
LEAST_SHOT_S = 0.6
"""A dissolve is one cut, however many frames it upsets."""
FLASH_LEVELS = 25
BLACK_LEVEL = 20
LONGEST_FLASH_S = 0.3


def _share_alike(earlier: Floats, now: Floats, earlier_to_now: Floats) -> float:
    """Each block is correlated alone, so players, graphics and lighting spoil only their own."""
    moved = cv2.warpPerspective(earlier, earlier_to_now, THUMBNAIL, borderValue=np.nan)
    blocks = np.array([moved, now]).reshape(2, BLOCKS[1], BLOCK_PX, BLOCKS[0], BLOCK_PX)
    blocks = blocks.transpose(1, 3, 0, 2, 4).reshape(-1, 2, BLOCK_PX**2)
    blocks -= blocks.mean(axis=2, keepdims=True)
    aa, ab, _, bb = (blocks @ blocks.transpose(0, 2, 1)).reshape(-1, 4).T
    textured = np.maximum(aa, bb) > FLAT_VARIANCE * BLOCK_PX**2  # false where a pan left NaN
    if textured.sum() < len(blocks) / 5:
        return 1.0
    return float((ab > ALIKE_CORRELATION * np.sqrt(aa * bb))[textured].mean())


@dataclass
class _Glimpse:
    time_s: float
    grey: Floats
    colours: Floats
    to_now: Floats = field(default_factory=lambda: np.eye(3))

    def is_unlike(self, now: "_Glimpse") -> bool:
        return _share_alike(self.grey, now.grey, self.to_now) < DISSOLVE_SHARE

    def has_other_colours(self, now: "_Glimpse") -> bool:
        return cv2.compareHist(self.colours, now.colours, cv2.HISTCMP_INTERSECT) < 1 - NEW_COLOURS


def _thumbnail(grey: Image) -> Floats:
    half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(half, THUMBNAIL).astype(np.float32)


def _colours(picture: Picture) -> Floats:
    rgb = picture.rgb(picture.whole, THUMBNAIL)
    return cv2.calcHist([rgb], [0, 1, 2], None, [6] * 3, [0, 256] * 3).ravel() / np.float32(
        rgb.size / 3
    )


def _is_blend(glimpses: list[_Glimpse]) -> bool:
    """Whether one of the pictures between the first and the last is about half of each."""
    changes = np.array([(glimpse.grey - glimpses[0].grey).ravel() for glimpse in glimpses[1:]])
    whole = changes[-1]
    mix = changes @ whole / (whole @ whole + 1)
    residual = np.linalg.norm(changes - mix[:, None] * whole, axis=1) / (np.linalg.norm(whole) + 1)
    return bool(((abs(mix - 0.5) < 0.2) & (residual < BLEND_RESIDUAL)).any())


class CutDetector:
    def __init__(self) -> None:
        self._earlier: deque[_Glimpse] = deque()
        self._previous: Image | None = None
        self._brightness = 0.0
        self._unsteady_s = self._cut_s = -np.inf
        self._glitch_s: float | None = None

    def is_glitch(self, grey: Image, time_s: float) -> bool:
        """A flash, which is darker nowhere as a new shot would be, or a moment of black."""
        brightness = cv2.mean(grey)[0]
        if self._previous is None or abs(brightness - self._brightness) < FLASH_LEVELS:
            return False
        darker = np.mean(_thumbnail(grey) < _thumbnail(self._previous) - FLASH_LEVELS)
        self._glitch_s = self._glitch_s or time_s
        brief = time_s - self._glitch_s < LONGEST_FLASH_S
        return brief and bool(darker < 0.03 or brightness < BLACK_LEVEL)

    def is_cut(
        self, picture: Picture, grey: Image, move: Floats, time_s: float, unbroken: bool = False
    ) -> bool:
        """`move` is in `grey`'s pixels. `unbroken` vouches that only a dissolve is possible."""
        previous, earlier = self._previous, self._earlier
        self._previous, self._brightness, self._glitch_s = grey, cv2.mean(grey)[0], None
        x, y = THUMBNAIL[0] / grey.shape[1], THUMBNAIL[1] / grey.shape[0]
        step = scaling(x, y) @ move @ scaling(1 / x, 1 / y)
        for glimpse in earlier:
            glimpse.to_now = step @ glimpse.to_now
        alike, was_steady = 1.0, time_s - self._unsteady_s > STEADY_S
        if previous is not None and not unbroken:
            alike = _share_alike(_thumbnail(previous), _thumbnail(grey), step)
        if alike < STEADY_SHARE:
            self._unsteady_s = time_s
        if alike >= CUT_SHARE and earlier and time_s - earlier[-1].time_s < KEEP_EVERY_S:
            return False
        now = _Glimpse(time_s, _thumbnail(grey), _colours(picture))
        broken = alike < CUT_SHARE and (was_steady or earlier[-1].has_other_colours(now))
        earlier.append(now)
        while time_s - earlier[0].time_s > SLOW_DISSOLVE_S:
            earlier.popleft()
        if not (broken or self._has_dissolved(list(earlier))):
            return False
        self._earlier = deque([now])
        if not broken and time_s - self._cut_s < LEAST_SHOT_S:
            return False
        self._cut_s = time_s
        return True

    @staticmethod
    def _has_dissolved(glimpses: list[_Glimpse]) -> bool:
        now = glimpses[-1]
        if len(glimpses) < 3:
            return False
        recent = min(
            glimpses[:-1], key=lambda glimpse: abs(now.time_s - glimpse.time_s - QUICK_DISSOLVE_S)
        )
        if recent.has_other_colours(now) and recent.is_unlike(now):
            return True
        return _is_blend(glimpses) and glimpses[0].is_unlike(now)
