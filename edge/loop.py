"""One frame's way through the stages. This is the only module that knows them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from edge.arrays import Floats
from edge.motion.stabiliser import Stabiliser
from edge.values import NOBODY, CourtView, Detections, Expected, Frame, Motion, TrackSet


class CourtFinder(Protocol):
    def update(self, frame: Frame, motion: Motion) -> CourtView: ...


class Detector(Protocol):
    def detect(
        self, frame: Frame, court: CourtView, expected: Expected, budget: float
    ) -> Detections: ...


class Tracker(Protocol):
    def predict(self, frame: Frame, motion: Motion) -> Expected: ...

    def update(self, frame: Frame, detections: Detections, court: CourtView) -> TrackSet: ...

    def end_all(self) -> Sequence[int]: ...


class Placer(Protocol):
    """Adds to tracks in pixels what needs metres."""

    def place(self, frame: Frame, tracks: TrackSet) -> TrackSet: ...


@dataclass
class Pipeline:
    stabiliser: Stabiliser
    court: CourtFinder
    detector: Detector
    tracker: Tracker
    placers: Sequence[Placer] = ()
    _people_px: Floats = field(init=False, default_factory=lambda: NOBODY.boxes_px)

    @property
    def people(self) -> int:
        return len(self._people_px)

    def end_all(self) -> Sequence[int]:
        """The signal is lost. Returns the ids that end with it."""
        self._people_px = NOBODY.boxes_px
        return self.tracker.end_all()

    def step(self, frame: Frame, budget: float) -> TrackSet:
        motion = self.stabiliser.update(frame, self._people_px)
        court = self.court.update(frame, motion)
        expected = self.tracker.predict(frame, motion)
        detections = self.detector.detect(frame, court, expected, budget)
        tracks = self.tracker.update(frame, detections, court)
        self._people_px = tracks.boxes_px
        for placer in self.placers:
            tracks = placer.place(frame, tracks)
        return tracks
