"""The live profile's detector: planned windows in, one list of people out."""

import logging

import cv2
import numpy as np

from edge.arrays import Floats
from edge.detect.merging import merge
from edge.detect.network import FLOOR, Maps, Network
from edge.detect.people import find_people
from edge.detect.planner import DETAIL_PX, Planner
from edge.detect.shots import ShotJudge
from edge.values import NOBODY, CourtView, Detections, Expected, Frame

log = logging.getLogger(__name__)

SMALLEST_USABLE_PX = 32
"""Player height at the network's input, below which detection falls away."""
TOO_SMALL_S = 3.0
LEAST_FLOOR_CELLS = 3


def find_floor(maps: Maps) -> tuple[Floats | None, float]:
    """The box around the floor, if there is any, and its area in source pixels."""
    if maps.people is None:
        return None, 0
    mask = (maps.people[..., FLOOR] > 0.5).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((LEAST_FLOOR_CELLS,) * 2, np.uint8))
    left, top, width, height = cv2.boundingRect(mask)
    corners = maps.window.to_source(np.array([[left, top], [left + width, top + height]]))
    return (corners.ravel() if width else None), cv2.countNonZero(mask) * maps.window.cell_px.prod()


class LiveDetector:
    def __init__(self, network: Network, *, everyone: bool, skeletons: bool) -> None:
        self._network, self._skeletons = network, skeletons
        self._everyone = everyone or not network.has_person_heads
        self._planner, self._shots = Planner(), ShotJudge()
        self._floor_px: Floats | None = None
        self._large_enough_s: float | None = 0.0

    def detect(
        self, frame: Frame, court: CourtView, expected: Expected, budget: float
    ) -> Detections:
        assert frame.picture is not None
        if expected.new_shot and not self._everyone:
            self._shots.cut(frame.time_s)
        windows = self._planner.plan(frame, expected, self._floor_px, budget)
        passes = [self._network.run(frame.picture, window) for window in windows]
        found = [
            (maps.window, find_people(maps, everyone=self._everyone, skeletons=self._skeletons))
            for maps in passes
        ]
        people = merge(found, frame.size_px)
        people = people[court.holds(people.boxes_px)] if len(court.boundary) else people
        if windows and windows[0].size != DETAIL_PX:
            self._warn_if_small(frame, expected, windows[0].scale)
            if not self._everyone:
                self._floor_px, floor_area_px = find_floor(passes[0])
                self._shots.judge(
                    frame, people, floor_area_px / (frame.size_px[0] * frame.size_px[1])
                )
        if not self._shots.showing_play:
            return Detections(NOBODY, [frame.picture.whole])
        return Detections(people, [window.region for window in windows])

    def _warn_if_small(self, frame: Frame, expected: Expected, scale: float) -> None:
        if self._large_enough_s is None:
            return
        height_px = (self._planner.height_px or 0) * min(scale, 1)
        if not len(expected.boxes_px) or height_px >= SMALLEST_USABLE_PX:
            self._large_enough_s = frame.time_s
        elif frame.time_s - self._large_enough_s > TOO_SMALL_S:
            self._large_enough_s = None
            log.warning(
                "Players reach the network about %.0f px tall, and below %d px many are missed. "
                "Raise --budget, or use a closer or sharper picture.",
                height_px,
                SMALLEST_USABLE_PX,
            )
