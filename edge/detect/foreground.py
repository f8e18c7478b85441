"""The football paper's segmentation: which pixels are not background."""

import math

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.detect.background import Background, gaussian_colours

DEVIATIONS = 3.0
LEAST_LEVELS = np.array([16, 12, 12])
"""Compression leaves most pixels unchanged, which would put Rosin's threshold near 0."""
MOTION_LEVELS = 5
LEARN_EVERY_S, MEMORY_S, ABSORB_S = 0.12, 5.0, 200.0
"""The background follows what is not foreground in `MEMORY_S`, and the rest in `ABSORB_S`."""
CHANGED_SHARE = 0.4
"""When this much of the picture differs at once, the lights have changed."""
GHOST_EDGES = 1.25
"""A blob whose outline is this much sharper in the background than now is where someone stood."""
SQUARE = np.ones((3, 3), np.uint8)
REACH = np.ones((5, 5), np.uint8)
CLOSING = np.ones((5, 3), np.uint8)


def rosin_threshold(histogram: Floats) -> int:
    """The bin furthest below the line from the peak to the first empty bin after the tail."""
    peak, end = int(histogram.argmax()), int(np.flatnonzero(histogram)[-1]) + 1
    line = np.linspace(histogram[peak], 0, end - peak + 1)[:-1]
    return peak + int((line - histogram[peak:end]).argmax())


def _any_channel(excess: Image) -> Image:
    return cv2.bitwise_not(cv2.inRange(excess, np.zeros(3), np.zeros(3)))


def _filled(mask: Image) -> tuple[Image, list[Floats]]:
    outlines = list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])
    return cv2.drawContours(mask, outlines, -1, (255,), -1), outlines


class Segmenter:
    def __init__(self) -> None:
        self._background: Background | None = None
        nothing: Image = np.zeros((0, 0), np.uint8)
        self._mean = self._limit = self._before = self._mask = nothing
        self._learned_s = 0.0

    def apply(self, rgb: Image, time_s: float) -> Image:
        """255 where something is in front of the background."""
        image = gaussian_colours(rgb)
        intensity = cv2.extractChannel(image, 0)
        if self._background is None or self._mean.shape != image.shape:
            return self._restart(image, intensity, time_s)
        difference = cv2.absdiff(image, self._mean)
        # Over both thresholds in any one channel: the paper's AND, then its OR.
        preliminary = _any_channel(cv2.subtract(difference, self._limit))
        if cv2.countNonZero(preliminary) > CHANGED_SHARE * preliminary.size:
            return self._restart(image, intensity, time_s)
        motion = cv2.compare(
            cv2.absdiff(intensity, self._before), np.array(MOTION_LEVELS), cv2.CMP_GT
        )
        mask = preliminary & cv2.dilate(cv2.bitwise_or(motion, self._mask), REACH)
        mask = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, CLOSING)
        mask, outlines = _filled(mask)
        if time_s - self._learned_s >= LEARN_EVERY_S:
            self._background.gather(image, time_s, cv2.countNonZero(motion) / motion.size, mask)
            self._update(image, difference, mask, time_s)
            self._lay_ghosts(image, mask, outlines)
            self._prepare(difference)
        self._before, self._mask = intensity, mask
        return mask

    def _restart(self, image: Image, intensity: Image, time_s: float) -> Image:
        self._background, self._learned_s = Background(image, time_s), time_s
        self._before, self._mask = intensity, np.zeros_like(intensity)
        self._prepare(np.zeros_like(image))
        return self._mask

    def _update(self, image: Image, difference: Image, mask: Image, time_s: float) -> None:
        assert self._background
        elapsed_s, self._learned_s = time_s - self._learned_s, time_s
        clear = cv2.bitwise_not(cv2.dilate(mask, SQUARE))
        self._background.learn(image, difference, clear, 1 - math.exp(-elapsed_s / MEMORY_S))
        cv2.accumulateWeighted(image, self._background.mean, min(elapsed_s / ABSORB_S, 1), mask)

    def _lay_ghosts(self, image: Image, mask: Image, outlines: list[Floats]) -> None:
        assert self._background
        for outline in outlines:
            if len(outline) < 12:
                continue
            x, y = outline[:, 0].T
            left, right = np.maximum(x - 2, 0), np.minimum(x + 2, mask.shape[1] - 1)
            above, below = np.maximum(y - 2, 0), np.minimum(y + 2, len(mask) - 1)
            now, then = (
                cv2.norm(each[y, left], each[y, right], cv2.NORM_L1)
                + cv2.norm(each[above, x], each[below, x], cv2.NORM_L1)
                for each in (image, self._mean)
            )
            if then > GHOST_EDGES * now:
                area = np.s_[above.min() : below.max() + 1, left.min() : right.max() + 1]
                ghost = np.zeros_like(mask[area])
                cv2.drawContours(ghost, [outline], 0, (1,), -1, offset=(-left.min(), -above.min()))
                where = cv2.dilate(ghost, SQUARE) > 0
                self._background.mean[area][where], mask[area][where] = image[area][where], 0

    def _prepare(self, difference: Image) -> None:
        """Each pixel's limit is the higher of its channel's threshold and its own deviations."""
        assert self._background
        sample = difference[::4, ::4].reshape(-1, 3)
        unimodal = [rosin_threshold(np.bincount(channel)) for channel in sample.T]
        deviations = cv2.convertScaleAbs(cv2.sqrt(self._background.variance), alpha=DEVIATIONS)
        self._limit = cv2.max(deviations, np.maximum(unimodal, LEAST_LEVELS).astype(float))
        self._mean = cv2.convertScaleAbs(self._background.mean)
