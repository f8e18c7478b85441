"""What the floor says about a detection: players stand on it, at a height that fits their place."""

import math
from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Floats
from edge.detect.network import FLOOR, Maps
from edge.geometry import bottom_centres, heights
from edge.projection import Projection
from edge.values import Frame, People

SURE_SCORE = 0.5
OFF_FLOOR_DOUBT = 0.28
"""Share of the score lost. More clears the bench, and loses referees on the sideline."""
SHORT_DOUBT = 0.79
"""The same, for each unit by which the log of the height falls short beyond `CROUCH`."""
CROUCH = 0.15
MEMORY_S = 1.0
PERHAPS_FLOOR = 0.25
"""Low, because floor left out of the coarse pass costs more than stands left in."""
OFF_COURT_M = (1.0, 4.0)
"""Where a score starts to fade, and is gone. Referees work up to two metres behind the lines."""
FEET = np.array([[[0.5, 0], [0, -slack], [0.5, 0], [0, 1 + slack]] for slack in (0, 0.05)])
"""From a box to its bottom centre, and to a twentieth of its height below that."""
OPENING = np.ones((3, 3), np.uint8)


class Ground:
    def __init__(self) -> None:
        self.box_px: Floats | None = None  # around the floor
        self.area_px = 0.0
        self._maps: Maps | None = None
        self._floor = np.zeros((1, 1))
        self._moments = np.zeros((4, 4))  # of 1, the feet's y, the height and the floor underfoot
        self._time_s = 0.0

    def survey(self, maps: Maps) -> None:
        """From a coarse pass."""
        if maps.people is None:
            return
        self._maps, self._floor = maps, maps.people[..., FLOOR]
        mask = cv2.morphologyEx(
            (self._floor > PERHAPS_FLOOR).view(np.uint8), cv2.MORPH_OPEN, OPENING
        )
        left, top, width, height = cv2.boundingRect(mask)
        corners = np.array([[left, top], [left + width, top + height]])
        box_px = maps.window.to_source(corners).ravel() if width else None
        if box_px is not None and self.box_px is not None:
            # Where the floor runs out of the window, it goes at least as far as was known.
            runs_out = np.equal(corners.ravel(), (0, 0, *mask.shape[::-1]))
            further = (self.box_px - box_px) * (-1, -1, 1, 1) > 0
            box_px = np.where(runs_out & further, self.box_px, box_px)
        self.box_px = box_px
        self.area_px = cv2.countNonZero(mask) * maps.window.cell_px.prod()

    def _underfoot(self, people: People) -> Floats:
        """How surely each stands on the floor. Beyond the last survey nobody is doubted."""
        if self._maps is None or not len(people):
            return np.ones(len(people))
        cells = (self._maps.window.to_cells(bottom_centres(people.boxes_px)) - (0, 0.1)).astype(
            np.float32
        )
        return cv2.remap(
            self._floor, np.floor(cells)[None], None, cv2.INTER_NEAREST, borderValue=1
        )[0]

    def weigh(self, frame: Frame, people: People) -> People:
        underfoot = self._underfoot(people)
        feet_y, height = (
            people.boxes_px[:, 3] / frame.size_px[1],
            heights(people.boxes_px) / frame.size_px[1],
        )
        whole = (feet_y < 0.99) & (feet_y - height > 0.01)
        rows = np.array([np.ones(len(people)), feet_y, height, underfoot])
        self._moments *= math.exp((self._time_s - frame.time_s) / MEMORY_S)
        self._moments += (rows * (whole & (people.scores > SURE_SCORE))) @ rows.T
        self._time_s = frame.time_s
        (count, y, tall, on_floor), (_, yy, y_tall, _) = self._moments[:2].tolist()
        if count < 4:
            return people
        y, tall = y / count, tall / count
        slope = max(y_tall / count - y * tall, 0) / (yy / count - y * y + 1e-4)
        usual = np.maximum(tall + slope * (feet_y - y), tall / 4)
        short = np.maximum(np.log(usual / (height + 1e-4)) - CROUCH, 0) * whole
        # On a floor that the network does not recognise, nobody is on it, and it says nothing.
        off_floor = (1 - underfoot) * whole * min(2 * on_floor / count, 1)
        doubt = OFF_FLOOR_DOUBT * off_floor + SHORT_DOUBT * np.minimum(short, 0.5)
        return replace(people, scores=people.scores * (1 - doubt))


def on_court(people: People, projection: Projection) -> People:
    """Scores fade beyond the lines. Feet are taken a little lower, as they may be in the air."""
    outside_m = projection.outside_m(projection.to_court(people.boxes_px @ FEET)).min(axis=0)
    if outside_m.max(initial=0) <= OFF_COURT_M[0]:
        return people
    share = np.interp(outside_m, OFF_COURT_M, (1, 0))
    return replace(people, scores=people.scores * share)[share > 0]
