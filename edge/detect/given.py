"""Boxes from a file in place of the detector."""

from collections.abc import Mapping

import numpy as np

from edge.arrays import Floats
from edge.geometry import clipped, sizes
from edge.values import CourtView, Detections, Expected, Frame, People

NO_ROWS = np.zeros((0, 5))


class GivenDetector:
    def __init__(self, rows_by_frame: Mapping[int, Floats]) -> None:
        self._rows_by_frame = rows_by_frame

    def detect(
        self, frame: Frame, court: CourtView, expected: Expected, budget: float
    ) -> Detections:
        rows = self._rows_by_frame.get(frame.number, NO_ROWS)
        people = People.from_boxes(clipped(rows[:, :4], frame.size_px), rows[:, 4])
        return Detections(people[sizes(people.boxes_px).min(axis=1) >= 1], [(0, 0, *frame.size_px)])
