"""The football paper's five classes, by the intersection of r'b' histograms of the shirt."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from edge.arrays import Floats
from edge.geometry import bottom_centres, sizes
from edge.picture import Picture, yuv_to_rgb
from edge.projection import Projection
from edge.track.keepers import Ends
from edge.track.kits import KIT_SPREAD, Kits, reach
from edge.track.looks import KIT, describe
from edge.track.teams import LEARN_EVERY_S, MOST_CANDIDATES, REFEREE, shirt_colours
from edge.values import CLASSES, Frame, People, Team

BINS, RANGE = 12, (0.05, 0.65)
DARK = 290
"""Of r + g + b. White and black have the same r' and b', so dark pixels get bins of their own."""
SHIRT = np.mgrid[0.33:0.67:7j, 0.2:0.47:7j].reshape(2, -1)
"""Where a box is sampled: the middle of its upper half, below the head."""
MODEL_SAMPLES = 300
UNLIKE = 0.03
"""The least intersection, and that of a class with no model yet."""
BARE_FLOOR = 0.7
LIKE_A_TEAM = 0.45
"""A shirt that shares this much with a team's is no example of a keeper's or a referee's."""
SMOOTHING = np.array([[0.15, 0.7, 0.15]])


def histograms(picture: Picture, boxes_px: Floats) -> Floats:
    x, y = (boxes_px[:, :2, None] + sizes(boxes_px)[..., None] * SHIRT).transpose(1, 0, 2)
    rgb = yuv_to_rgb(picture.yuv_at(x, y).reshape(-1, 3)).astype(float) + 3
    total = rgb.sum(axis=1)
    r, b = ((rgb[:, ::2].T / total - RANGE[0]) * BINS / np.ptp(RANGE)).clip(0, BINS - 1).astype(int)
    person = np.arange(len(total)) // SHIRT.shape[1]
    cells = ((person * 2 + (total < DARK)) * BINS + r) * BINS + b
    counts = np.bincount(cells, minlength=len(boxes_px) * 2 * BINS**2).reshape(-1, BINS)
    smooth = cv2.sepFilter2D(counts / SHIRT.shape[1], -1, SMOOTHING, SMOOTHING)
    return smooth.reshape(len(boxes_px), -1)


class Shirts:
    """Each class's model is a mean histogram: of the user's examples, or else learned from play."""

    def __init__(self, examples: Mapping[Team, Sequence[Picture]]) -> None:
        self.colours: dict[Team, str] = {}
        self._models = np.zeros((len(CLASSES), 2 * BINS**2))
        self._samples = np.zeros(len(CLASSES))
        self._taught = bool(examples)
        self._kits, self._ends = Kits(), Ends()
        self._learned_s = -np.inf
        for team, pictures in examples.items():
            seen = [histograms(picture, np.array([picture.whole], float)) for picture in pictures]
            self._models[CLASSES.index(team)] = np.mean(seen, axis=(0, 1))

    def classify(
        self, frame: Frame, people: People, positions_m: Floats, projection: Projection | None
    ) -> Floats:
        """Five probabilities each; all the same while nothing is known."""
        if frame.picture is None or not len(people):
            return np.full((len(people), len(CLASSES)), 1 / len(CLASSES))
        seen = histograms(frame.picture, people.boxes_px)
        if not self._taught and frame.time_s - self._learned_s >= LEARN_EVERY_S:
            self._learn(frame, people, seen, positions_m, projection)
        alike = np.minimum(seen[:, None], self._models).sum(axis=2) + UNLIKE
        return alike / alike.sum(axis=1, keepdims=True)

    def _learn(
        self,
        frame: Frame,
        people: People,
        seen: Floats,
        positions_m: Floats,
        projection: Projection | None,
    ) -> None:
        elapsed_s = min(frame.time_s - self._learned_s, 2 * LEARN_EVERY_S)
        self._learned_s = frame.time_s
        worn = describe(frame.picture, people)[0][:, KIT] / KIT_SPREAD
        # Where someone stood in the first frame, there is for a moment a blob of bare floor.
        assert frame.picture
        x, y = (bottom_centres(people.boxes_px) + sizes(people.boxes_px) * (0, 0.1)).T[:, :, None]
        floor = frame.picture.yuv_at(x, y)[:, 0] / KIT_SPREAD[:3]
        dressed = np.linalg.norm(worn[:, :3] - floor, axis=1) > BARE_FLOOR
        worn, seen, positions_m = worn[dressed], seen[dressed], positions_m[dressed]
        self._kits.learn(worn[:MOST_CANDIDATES], elapsed_s)
        self.colours = shirt_colours(self._kits.trusted, self.colours)
        if self._kits.trusted is None:
            self._models[:] = self._samples[:] = 0
            return
        apart = np.linalg.norm(worn[:, None] - self._kits.trusted, axis=2)
        labels = np.where(
            apart.min(axis=1) < reach(self._kits.trusted), apart.argmin(axis=1), REFEREE
        )
        keepers = self._ends.keepers(positions_m, labels, projection)
        labels = np.where((labels == REFEREE) & (keepers >= 0), keepers, labels)
        like_a_team = (
            np.minimum(seen[:, None], self._models[:2]).sum(axis=2).max(axis=1) > LIKE_A_TEAM
        )
        for label in np.unique(labels):
            own = seen[(labels == label) & ((label < 2) | ~like_a_team)]
            self._samples[label] = np.minimum(self._samples[label] + len(own), MODEL_SAMPLES)
            self._models[label] += (own - self._models[label]).sum(axis=0) / max(
                self._samples[label], 1
            )
