"""The football paper's observations, from either detector's people."""

from dataclasses import replace

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.projection import Projection
from edge.track.footing import footing
from edge.track.shirts import Shirts
from edge.values import CLASSES, Frame, Observations, People, TrackSet

OFF_PITCH_M = 3.0
MOST_DEVIATION_M = 3.0
LEAST_CLASS = 0.23
TEAM_TRUST = 0.85
"""How often a track's own team is right."""
_SURE = np.eye(len(CLASSES)) * TEAM_TRUST + (1 - TEAM_TRUST) / len(CLASSES)
CLASS_VECTORS = dict(zip(CLASSES, _SURE, strict=True)) | {None: _SURE.mean(axis=0)}


def observe(people: People, ids: Ints, projection: Projection) -> Observations:
    feet = footing(people.boxes_px, projection)
    unknown = np.tile(CLASS_VECTORS[None], (len(people), 1))
    return Observations(
        feet.positions_m,
        feet.covariances,
        unknown,
        people.scores,
        np.ones(len(people)),
        ids[:, None],
    )


def on_pitch(seen: Observations, projection: Projection) -> Bools:
    """The paper's third and fourth filters: out of the pitch, and too inaccurate."""
    accurate = np.linalg.eigvalsh(seen.covariances)[:, 1] < MOST_DEVIATION_M**2
    return accurate & (projection.outside_m(seen.positions_m) < OFF_PITCH_M)


def is_classed(classes: Floats) -> Bools:
    """Its second: no class stands out. All being exactly equal only means that none is known."""
    likeliest = classes.max(axis=1)
    return (likeliest > LEAST_CLASS) | (likeliest == classes.min(axis=1))


class TrackObserver:
    """Observations of the tracks seen in this frame. Their ids and teams help the fusion."""

    def __init__(self, shirts: Shirts | None) -> None:
        self._shirts = shirts

    def place(self, frame: Frame, tracks: TrackSet) -> TrackSet:
        if (projection := tracks.court.projection) is None:
            return tracks
        (rows,) = (~tracks.predicted).nonzero()
        people = People.from_boxes(tracks.boxes_px[rows], tracks.scores[rows])
        seen = observe(people, tracks.ids[rows], projection)
        if self._shirts:
            classes = self._shirts.classify(frame, people, seen.positions_m, projection)
        else:
            classes = np.reshape(
                [CLASS_VECTORS[tracks.teams[row]] for row in rows.tolist()], seen.classes.shape
            )
        return replace(
            tracks, observations=replace(seen, classes=classes)[on_pitch(seen, projection)]
        )
