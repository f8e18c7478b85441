"""What the stages hand to each other. They share these and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.body import JOINT_COUNT
from edge.columns import Columns
from edge.geometry import bottom_centres, heights
from edge.picture import Picture, Region
from edge.projection import Projection

Team = Literal["a", "b", "keeper-a", "keeper-b", "referee"]
CLASSES: tuple[Team, ...] = get_args(Team)
OUTSIDE_HEIGHTS = 0.15
"""How far beyond the boundary feet may be: referees work from just outside the lines."""


@dataclass(frozen=True)
class Frame:
    number: int  # the source's own count, from 1
    time_s: float  # from the start of the source; never goes back
    size_px: tuple[int, int]
    picture: Picture | None  # None for boxes that come with no video
    captured_s: float | None = None  # on the monotonic clock, for live sources only


@dataclass(frozen=True)
class Motion:
    """How the camera moved since the previous frame."""

    previous_to_current: Floats | None = None  # a homography; None when unknown
    cut: bool = False


@dataclass(frozen=True)
class CourtView:
    """Where the court is in this frame."""

    boundary: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """Lines (a, b, c) whose a x + b y + c is the distance inside the court, in pixels."""
    projection: Projection | None = None  # None while metres are not known
    camera_moved: bool = False
    fixed: bool = False  # the picture is a calibrated camera's own view, and so is no replay

    def depth_px(self, points_px: Floats) -> Floats:
        """How far inside the boundary each point is; negative outside."""
        inside = points_px @ self.boundary[:, :2].T + self.boundary[:, 2]
        return inside.min(axis=1, initial=np.inf)

    def holds(self, boxes_px: Floats) -> Bools:
        return self.depth_px(bottom_centres(boxes_px)) > -OUTSIDE_HEIGHTS * heights(boxes_px)


@dataclass(frozen=True)
class People(Columns):
    """A row for each person. NaN marks what was not found."""

    boxes_px: Floats
    scores: Floats
    referee: Floats  # probability
    spine_px: Floats  # (people, 3, 2): the neck, the pelvis and midway between the ankles
    joints_px: Floats  # (people, 18, 2)

    @classmethod
    def from_boxes(cls, boxes_px: Floats, scores: Floats) -> "People":
        unknown = np.full((len(scores), JOINT_COUNT, 2), np.nan, np.float32)
        return cls(boxes_px, scores, unknown[:, 0, 0], unknown[:, :3], unknown)


NOBODY = People.from_boxes(np.zeros((0, 4)), np.zeros(0))


@dataclass(frozen=True)
class Detections:
    people: People
    searched: Sequence[Region]
    """Outside these, a person's absence says nothing."""


@dataclass(frozen=True)
class Expected:
    """Where the tracker thinks people are, before this frame has been searched."""

    boxes_px: Floats
    missed: Bools  # not found at the last look
    new_shot: bool = False


@dataclass(frozen=True)
class Observations(Columns):
    """People on the floor, as one camera or several saw them in one frame."""

    positions_m: Floats
    covariances: Floats
    classes: Floats  # the probability of each of `CLASSES`
    scores: Floats
    sightings: Floats  # how many cameras saw each
    camera_ids: Ints  # a column for each camera: its own tracker's id, or 0

    @classmethod
    def none(cls, cameras: int = 1) -> "Observations":
        empty = (np.zeros((0, *shape)) for shape in ((2,), (2, 2), (len(CLASSES),), (), ()))
        return cls(*empty, np.zeros((0, cameras), int))  # type: ignore[call-arg]


@dataclass(frozen=True)
class TrackSet:
    """One frame's result, with a row for each published track."""

    ids: Ints
    boxes_px: Floats
    scores: Floats
    joints_px: Floats
    velocities_px_s: Floats  # with the camera's movement removed
    predicted: Bools
    teams: Sequence[Team | None]
    ended: Sequence[int] = ()
    cut: bool = False
    team_colours: Mapping[Team, str] = field(default_factory=dict)
    court: CourtView = field(default_factory=CourtView)
    states_m: Floats | None = None  # x, y and their speeds; NaN where not known
    revised: Sequence[tuple[int, float]] = ()  # ids whose past was wrong, and since when
    observations: Observations | None = None


NO_TRACKS = TrackSet(
    np.zeros(0, int),
    NOBODY.boxes_px,
    NOBODY.scores,
    NOBODY.joints_px,
    np.zeros((0, 2)),
    np.zeros(0, bool),
    (),
)
