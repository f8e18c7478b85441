"""The fixed profile's tracker: the football paper's, on one camera's observations."""

from dataclasses import replace

import numpy as np

from edge.arrays import Floats
from edge.body import JOINT_COUNT
from edge.geometry import areas, clipped, scaling
from edge.projection import USUAL_STATURE_M, Projection
from edge.track.floor import FloorTracker, FloorTracks
from edge.track.observer import is_classed, observe, on_pitch
from edge.track.shirts import Shirts
from edge.values import NOBODY, CourtView, Detections, Expected, Frame, Motion, TrackSet

ASSUMED_HEIGHT, ASSUMED_SLANT = 1 / 8, 2.5
"""Without a calibration: a person's share of the picture, and how much the floor is shortened."""
SHAPE_RATE = 0.5
"""How fast a published box takes the size of the latest blob, which loses a limb now and then."""


def _assumed(size_px: tuple[int, int]) -> Projection:
    metres_a_px = USUAL_STATURE_M / (ASSUMED_HEIGHT * size_px[1])
    return Projection(scaling(metres_a_px, metres_a_px * ASSUMED_SLANT), size_px, None)


class FixedTracker:
    def __init__(self, forget_after_s: float, shirts: Shirts | None) -> None:
        self._floor, self._shirts = FloorTracker(forget_after_s), shirts
        self._shapes: dict[int, Floats] = {}  # each id's box, from its place in the picture
        self._in_metres = self._cut = False
        self._time_s = 0.0

    def predict(self, frame: Frame, motion: Motion) -> Expected:
        self._cut = motion.cut
        return Expected(NOBODY.boxes_px, NOBODY.scores > 0)

    def update(self, frame: Frame, detections: Detections, court: CourtView) -> TrackSet:
        projection, people = court.projection or _assumed(frame.size_px), detections.people
        ended = []
        if self._cut or self._in_metres != (court.projection is not None):  # no place carries over
            self._in_metres, ended = court.projection is not None, self.end_all()
        seen = observe(people, np.zeros(len(people), int), projection)
        people, seen = people[kept := on_pitch(seen, projection)], seen[kept]
        if self._shirts:
            classes = self._shirts.classify(frame, people, seen.positions_m, court.projection)
            people, seen = people[kept := is_classed(classes)], replace(seen, classes=classes)[kept]
        interval_s, self._time_s = min(frame.time_s - self._time_s, 1) or 1, frame.time_s
        found = self._floor.update(seen, frame.time_s, interval_s)
        here_px, next_px = (
            projection.to_image(found.states_m[:, :2] + ahead_s * found.states_m[:, 2:])
            for ahead_s in (0, 0.1)
        )
        boxes_px = self._boxes(found, here_px, people.boxes_px)
        (rows,) = (areas(clipped(boxes_px, frame.size_px)) > areas(boxes_px) / 2).nonzero()
        return TrackSet(
            ids=found.ids[rows],
            boxes_px=boxes_px[rows],
            scores=found.scores[rows],
            joints_px=np.full((len(rows), JOINT_COUNT, 2), np.nan),
            velocities_px_s=np.nan_to_num(next_px - here_px)[rows] / 0.1,
            predicted=found.observed[rows] < 0,
            teams=[found.teams[row] for row in rows],
            ended=ended + found.ended,
            cut=self._cut,
            revised=found.revised,
            team_colours=self._shirts.colours if self._shirts else {},
            court=court,
            states_m=found.states_m[rows] if court.projection else None,
            observations=seen if court.projection else None,
        )

    def end_all(self) -> list[int]:
        self._shapes.clear()
        return self._floor.end_all()

    def _boxes(self, found: FloorTracks, places_px: Floats, seen_px: Floats) -> Floats:
        anchors = np.tile(places_px, 2)
        for track_id in found.ended:
            self._shapes.pop(track_id, None)
        for track_id, row, anchor in zip(found.ids.tolist(), found.observed, anchors, strict=True):
            if row >= 0 and np.isfinite(shape := seen_px[row] - anchor).all():
                before = self._shapes.get(track_id, shape)
                self._shapes[track_id] = before + SHAPE_RATE * (shape - before)
        shapes = [self._shapes.get(track_id, np.zeros(4)) for track_id in found.ids.tolist()]
        return anchors + np.reshape(shapes, (-1, 4))
