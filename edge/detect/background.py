"""The football paper's background: each pixel's mean and deviation in the Gaussian colour model."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Floats, Image

RGB_TO_GAUSSIAN = np.array(
    [[0.06, 0.63, 0.27, 0], [0.30, 0.04, -0.35, 128], [0.34, -0.60, 0.17, 140]]
)
"""Intensity, yellow against blue, and red against green; the last column keeps them in 8 bits."""
GROUP, GROUPS = 3, 7
"""Frames in each intermediate median, and intermediate medians in the final one."""
STEP_S = (0.12, 0.4)
"""Between those frames: when much moves, and when little does and people need longer to leave."""
LIVELY_SHARE = 0.01
RELIABLE_LEVELS = (14, 7, 7)
"""Low, so that only what is surely background goes into the statistics."""
FIRST_DEVIATION = (4.0, 1.5, 1.5)


def gaussian_colours(rgb: Image) -> Image:
    return cv2.transform(rgb, RGB_TO_GAUSSIAN)


def median(images: Sequence[Image]) -> Image:
    """By a sorting network, which is many times quicker than numpy on a few large images."""
    order = list(images)
    for sweep in range(len(order)):
        for i in range(sweep % 2, len(order) - 1, 2):
            order[i : i + 2] = cv2.min(order[i], order[i + 1]), cv2.max(order[i], order[i + 1])
    return order[len(order) // 2]


def reliable_statistics(images: Sequence[Image], typical: Image) -> tuple[Floats, Floats]:
    """The mean and variance of each pixel, over the frames in which it is close to `typical`."""
    total = typical.astype(np.float32)
    squares = np.full_like(total, np.square(FIRST_DEVIATION))
    counts = np.ones(typical.shape[:2], np.float32)
    for image in images:
        difference = cv2.absdiff(image, typical)
        reliable = cv2.inRange(difference, np.zeros(3), np.array(RELIABLE_LEVELS, float))
        cv2.accumulate(image, total, reliable)
        cv2.accumulateSquare(difference, squares, reliable)
        counts += reliable > 0
    return total / counts[..., None], squares / counts[..., None]


class Background:
    """Usable from its first frame, and clean once it has seen a few seconds of play."""

    def __init__(self, first: Image, time_s: float) -> None:
        self.mean, self.variance = reliable_statistics([], first)
        self._samples: list[Image] | None = [first]
        self._medians: list[Image] = []
        self._sampled_s = time_s

    def gather(self, image: Image, time_s: float, moving_share: float, foreground: Image) -> None:
        step_s = np.interp(moving_share, (0, LIVELY_SHARE), STEP_S[::-1])
        if self._samples is None or time_s - self._sampled_s < step_s:
            return
        self._samples.append(image)
        self._sampled_s = time_s
        if len(self._samples) % GROUP == 0:
            self._medians.append(median(self._samples[-GROUP:]))
        if len(self._medians) == GROUPS:
            # Someone who has kept to one spot is in the median too, but is known not to belong.
            typical = cv2.copyTo(cv2.convertScaleAbs(self.mean), foreground, median(self._medians))
            self.mean, self.variance = reliable_statistics(self._samples, typical)
            self._samples, self._medians = None, []

    def learn(self, image: Image, difference: Image, where: Image | None, rate: float) -> None:
        cv2.accumulateWeighted(image, self.mean, rate, where)
        squares = cv2.multiply(difference, difference, dtype=cv2.CV_32F)
        cv2.accumulateWeighted(squares, self.variance, rate, where)
