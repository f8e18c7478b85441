"""Where a box's owner stands, and how surely."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Bools, Floats
from edge.columns import Columns
from edge.geometry import bottom_centres, distances, heights
from edge.projection import USUAL_STATURE_M, Projection, upright_px

FOOT_NOISE = np.array([0.05, 0.035])
"""Of a box's bottom centre, across and down, in heights."""
LEAST_NOISE_PX = 1.5
CUT_OFF_NOISE = 2.5
"""Times as much, where the feet are worked out from the head."""
STANCE_M = 0.15
"""A box ends at the nearer toe, and its owner stands this far behind that."""
EDGE_HEIGHTS = 0.02
SIDELINE_WIDTHS = 1 / 30
"""Half a metre in basketball, and two in football, whose linesmen stand outside."""
SPRINT_M_S = 10.0
FEET_AND_SLACK = np.array([[[0.5, 0], [-s, -s], [0.5, 0], [s, 1 + s]] for s in (0, 0.3)])
"""From a box to its bottom centre, and to as far off as a jump or hidden legs can put that."""


@dataclass(frozen=True)
class Footing(Columns):
    positions_m: Floats
    covariances: Floats
    up_m: Floats  # how far across the floor the feet seem to go when they rise a metre
    statures_m: Floats  # NaN for whoever the picture's edge cuts


def _at_edges(boxes_px: Floats, size_px: tuple[int, int]) -> tuple[Bools, Bools]:
    margin_px = EDGE_HEIGHTS * heights(boxes_px) + 1
    return boxes_px[:, 1] < margin_px, boxes_px[:, 3] > size_px[1] - margin_px


def footing(
    boxes_px: Floats, projection: Projection, stature_m: float = USUAL_STATURE_M
) -> Footing:
    feet_px, height_px = bottom_centres(boxes_px), heights(boxes_px)
    no_head, no_feet = _at_edges(boxes_px, projection.size_px)
    positions_m, jacobians = projection.linearised(feet_px)
    metre_px = upright_px(jacobians)
    for _ in range(2 * bool(no_feet.any())):  # the feet are a body's height below the head
        from_head = np.maximum(boxes_px[:, 1] + stature_m * metre_px, boxes_px[:, 3])
        feet_px[no_feet, 1] = from_head[no_feet]
        positions_m, jacobians = projection.linearised(feet_px)
        metre_px = upright_px(jacobians)
    noise_px = (feet_px[:, 1:] - boxes_px[:, 1:2]) * FOOT_NOISE + LEAST_NOISE_PX
    noise_px[no_feet] *= CUT_OFF_NOISE
    scaled = jacobians * noise_px[:, None]
    up_m = jacobians[:, :, 1] * -metre_px[:, None]
    return Footing(
        positions_m + up_m * (STANCE_M / (np.hypot(*up_m.T)[:, None] + 1e-9)),
        scaled @ scaled.transpose(0, 2, 1),  # the football paper's equation 1
        up_m,
        np.where(no_head | no_feet, np.nan, height_px / metre_px),
    )


def spots_on_floor(boxes_px: Floats, projection: Projection | None) -> Floats:
    """Rows of x, y and how far out they may be, in metres. NaN where that is not known."""
    if projection is None:
        return np.full((len(boxes_px), 3), np.nan)
    at, lower = projection.to_court(boxes_px @ FEET_AND_SLACK)
    return np.column_stack([at, np.hypot(*(at - lower).T)])


def beyond_sidelines(spots_m: Floats, projection: Projection | None) -> Bools:
    if projection is None or projection.court is None:
        return np.zeros(len(spots_m), bool)
    across_m = np.abs(spots_m[:, 1] - projection.centre_m[1])
    return across_m > projection.court.width_m * (0.5 + SIDELINE_WIDTHS)


def too_fast(spots_m: Floats, elapsed_s: Floats, others_m: Floats) -> Bools:
    """Which of the others nobody could have run to from each spot."""
    reach_m = (SPRINT_M_S * elapsed_s + spots_m[:, 2])[:, None] + others_m[:, 2]
    return distances(spots_m, others_m) > reach_m
