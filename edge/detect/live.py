"""The live profile's detector: planned windows in, one list of people out."""

import logging

from edge.detect.ground import Ground, on_court
from edge.detect.merging import merge
from edge.detect.network import Network
from edge.detect.people import find_people
from edge.detect.planner import Planner
from edge.detect.shots import ShotJudge
from edge.projection import USUAL_STATURE_M
from edge.values import NOBODY, CourtView, Detections, Expected, Frame

log = logging.getLogger(__name__)

SMALLEST_USABLE_PX = 32
"""Player height at the network's input, below which detection falls away."""
TOO_SMALL_S = 3.0


class LiveDetector:
    def __init__(self, network: Network, *, everyone: bool, skeletons: bool) -> None:
        self._network, self._skeletons = network, skeletons
        self._whole_picture = everyone
        self._everyone = everyone or not network.has_person_heads
        self._planner, self._ground, self._shots = Planner(), Ground(), ShotJudge()
        self._large_enough_s: float | None = 0.0

    def detect(
        self, frame: Frame, court: CourtView, expected: Expected, budget: float
    ) -> Detections:
        assert frame.picture is not None
        if expected.new_shot and not self._everyone:
            self._ground = Ground()
            self._shots.cut(frame.time_s)
        projection = None if self._whole_picture else court.projection
        floor_px, usual_px = self._ground.box_px, None
        # A panning camera's floor head gives a snugger box, once there is one.
        if projection and (court.fixed or floor_px is None) and (extent := projection.extent):
            floor_px, usual_px = extent[0], USUAL_STATURE_M * extent[1]
        coarse, details = self._planner.plan(frame, expected, floor_px, budget, usual_px)
        passes = [
            self._network.run(frame.picture, window) for window in (coarse, *details) if window
        ]
        if not passes:
            return Detections(NOBODY, [])
        found = [
            (maps.window, find_people(maps, everyone=self._everyone, skeletons=self._skeletons))
            for maps in passes
        ]
        people = merge(found, frame.size_px)
        if len(court.boundary):
            people = people[court.holds(people.boxes_px)]
        if coarse:
            self._warn_if_small(frame, expected, coarse.scale)
        if not self._everyone:
            if coarse:
                self._ground.survey(passes[0])
                self._shots.judge(frame, people, self._ground.area_px)
            if not (self._shots.showing_play or court.fixed):
                return Detections(NOBODY, [frame.picture.whole])
            people = self._ground.weigh(frame, people)
        if projection:
            people = on_court(people, projection)
        # One step of the sliding window sees too little to say that anyone is missing.
        return Detections(people, [coarse.region] if coarse else [])

    def _warn_if_small(self, frame: Frame, expected: Expected, scale: float) -> None:
        if self._large_enough_s is None:
            return
        height_px = (self._planner.height_px or 0) * scale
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
