"""Where to spend each frame's network budget."""

import math

import numpy as np

from edge.arrays import Floats
from edge.detect.windows import WINDOW_AREA_PX, Window, area_px, region_around, tiles
from edge.geometry import areas, centres, clipped, heights, intersections, sizes
from edge.values import Expected, Frame

BEST_HEIGHT_PX = 80
"""Players are scaled to this when the budget allows. Larger costs more and finds no more."""
LEAST_HEIGHT_PX = 50
"""Rather than shrink players below this, the floor is searched in turns and frames are skipped."""
MOST_SCALE = 2.0
LEAST_LOOK = 0.6
"""In windows: the least worth spending on the whole picture."""
SLOWEST_PASS_S = 0.2
"""Tracks do not survive longer gaps, so past this players are shrunk after all."""
FLOOR_MARGIN = np.array([-0.2, -1.0, 0.2, 0.1])
TRACK_MARGIN = np.array([-0.45, -0.2, 0.45, 0.15])
"""Both in heights."""
SLACK = 1.25
"""How far a window may be from the ideal before it is resized, which costs a new interpreter."""
DETAIL_PX = (256, 224)
"""The one size of refining and sliding windows."""
DETAIL_COST = DETAIL_PX[0] * DETAIL_PX[1] / WINDOW_AREA_PX
REFINE_HEIGHT_PX = 85
MOST_REFINEMENTS = 6
SWEEP_SHARE, BLIND_SWEEP_SHARE = 0.025, 0.25
"""Of the budget: when the coarse pass covers the floor, and when it does not or finds nobody."""
SMALL_PLAYER = 1 / 16
"""Of the picture's height: whom the sliding window looks for until a player has been seen."""
HEIGHT_MEMORY_S, FORGET_HEIGHT_S = 0.3, 2.0
COARSE_HOG = 0.75
"""With the coarse pass taking this share of the budget, a refinement would starve the next."""
LEAST_NEED, MISSED_NEED, HUDDLE_HEIGHTS = 0.2, 0.5, 0.7
"""A closer look is wanted by overlap, as a share of the box; it is centred on all this near."""
SWEEP_OVERLAP = 0.35


def _hull(boxes_px: Floats) -> Floats:
    return np.concatenate([boxes_px[:, :2].min(axis=0), boxes_px[:, 2:].max(axis=0)])


class Planner:
    """A budget is an average: what one frame leaves unspent, a later one may use."""

    def __init__(self) -> None:
        self.height_px: float | None = None
        self._coarse: Window | None = None
        self._credit = LEAST_LOOK  # so that even the smallest budget looks at the first frame
        self._sweep_credit = 0.0
        self._swept = 0
        self._time_s = self._occupied_s = -math.inf

    def plan(
        self,
        frame: Frame,
        expected: Expected,
        floor_px: Floats | None,
        budget: float,
        usual_px: float | None = None,
    ) -> tuple[Window | None, list[Window]]:
        """The coarse pass, if one is due, and the closer looks.

        `floor_px` bounds the floor. `usual_px` is a player's height there, by the calibration.
        """
        elapsed_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        boxes = expected.boxes_px
        if len(boxes):
            smaller_px = float(np.sort(heights(boxes))[len(boxes) // 3])
            kept = math.exp(-elapsed_s / HEIGHT_MEMORY_S)
            self.height_px = kept * (self.height_px or smaller_px) + (1 - kept) * smaller_px
            self._occupied_s = frame.time_s
        elif frame.time_s - self._occupied_s > FORGET_HEIGHT_S:
            self.height_px = usual_px
        area, cost, sweep_share, partial = self._coarse_needs(
            frame.size_px, boxes, floor_px, budget, elapsed_s, calibrated=usual_px is not None
        )
        coarse = self._coarse_window(area, cost, frame.size_px)
        self._credit = min(self._credit, max(coarse.cost, DETAIL_COST)) + budget * (1 - sweep_share)
        self._sweep_credit = min(self._sweep_credit, DETAIL_COST) + budget * sweep_share
        due, details = self._credit >= coarse.cost, []
        if due:
            affordable = min(int((self._credit - coarse.cost) / DETAIL_COST), MOST_REFINEMENTS)
            if coarse.cost > COARSE_HOG * budget:
                affordable = 0
            details = self._refinements(frame.size_px, expected, coarse, affordable)
            self._credit -= coarse.cost + len(details) * DETAIL_COST
        if self._sweep_credit >= DETAIL_COST:
            self._sweep_credit -= DETAIL_COST
            # What the coarse pass leaves out: the rest of the floor, or else all that is beyond it.
            details.append(self._next_sweep(frame.size_px, floor_px if partial else None))
        return coarse if due else None, details

    def _coarse_needs(
        self,
        size_px: tuple[int, int],
        boxes_px: Floats,
        floor_px: Floats | None,
        budget: float,
        elapsed_s: float,
        *,
        calibrated: bool,
    ) -> tuple[Floats, float, float, bool]:
        """The area, its cost, the sliding window's share, and whether floor is left out."""
        whole, height_px = np.array([0, 0, *size_px], float), self.height_px
        if height_px is None or not len(boxes_px):
            if calibrated and floor_px is not None and height_px:
                whole = clipped(floor_px + height_px * FLOOR_MARGIN, size_px)
            most = float(areas(whole)) * MOST_SCALE**2 / WINDOW_AREA_PX
            share = SWEEP_SHARE if math.isinf(elapsed_s) else BLIND_SWEEP_SHARE
            return whole, min(max(budget * (1 - share), LEAST_LOOK), most), share, False

        def cost(area: Floats, wanted_px: float) -> float:
            return float(areas(area)) * min(wanted_px / height_px, MOST_SCALE) ** 2 / WINDOW_AREA_PX

        players = clipped(_hull(boxes_px + heights(boxes_px)[:, None] * TRACK_MARGIN), size_px)
        court = (
            whole
            if floor_px is None
            else _hull(np.array([players, floor_px + height_px * FLOOR_MARGIN]))
        )
        court = clipped(court, size_px)
        if cost(court, LEAST_HEIGHT_PX) <= budget:
            return (
                court,
                min(cost(court, BEST_HEIGHT_PX), budget * (1 - SWEEP_SHARE)),
                SWEEP_SHARE,
                False,
            )
        share = max(BLIND_SWEEP_SHARE * float(1 - areas(players) / areas(court)), SWEEP_SHARE)
        allowance = budget * (1 - share)
        saved_up = allowance * max(SLOWEST_PASS_S // max(elapsed_s, 1e-3), 1)
        least = min(cost(players, LEAST_HEIGHT_PX), saved_up)
        return players, min(max(allowance, least), cost(players, BEST_HEIGHT_PX)), share, True

    def _coarse_window(self, area: Floats, cost: float, size_px: tuple[int, int]) -> Window:
        span, last = np.maximum(sizes(area), 16), self._coarse
        if last and cost / SLACK < last.cost <= cost:
            # The same size of input serves while some region of its shape fits the area snugly.
            zoom = (span / last.size).max()
            region = region_around(centres(area), np.multiply(last.size, zoom), size_px)
            stretch = (
                (region[2] - region[0]) / last.size[0] / ((region[3] - region[1]) / last.size[1])
            )
            if area_px(region) < SLACK * span.prod() and 0.9 < stretch < 1.1:
                return Window(region, last.size)
        self._coarse = Window.costing(region_around(centres(area), span, size_px), cost)
        return self._coarse

    def _detail(self, centre_px: Floats, scale: float, size_px: tuple[int, int]) -> Window:
        return Window(
            region_around(centre_px, self._detail_span(scale, size_px), size_px), DETAIL_PX
        )

    @staticmethod
    def _detail_span(scale: float, size_px: tuple[int, int]) -> tuple[float, float]:
        scale = max(min(scale, MOST_SCALE), DETAIL_PX[0] / size_px[0], DETAIL_PX[1] / size_px[1])
        return DETAIL_PX[0] / scale, DETAIL_PX[1] / scale

    def _refinements(
        self, size_px: tuple[int, int], expected: Expected, coarse: Window, count: int
    ) -> list[Window]:
        """Closer looks where people overlap, are small or have just been missed."""
        boxes, windows = expected.boxes_px, list[Window]()
        if not count or not len(boxes):
            return windows
        crowded = intersections(boxes, boxes).sum(axis=1) / areas(boxes) - 1
        need = (
            np.minimum(crowded, 1)
            + MISSED_NEED * expected.missed
            + (heights(boxes) * coarse.scale < LEAST_HEIGHT_PX)
        )
        while len(windows) < count and need.max() > LEAST_NEED:
            neediest = need.argmax()
            height_px = float(heights(boxes[neediest]))
            near = (
                np.hypot(*(centres(boxes) - centres(boxes[neediest])).T)
                < HUDDLE_HEIGHTS * height_px
            )
            windows.append(
                self._detail(centres(_hull(boxes[near])), REFINE_HEIGHT_PX / height_px, size_px)
            )
            need[
                near
                | (intersections(boxes, np.array([windows[-1].region]))[:, 0] > 0.99 * areas(boxes))
            ] = 0
        return windows

    def _next_sweep(self, size_px: tuple[int, int], floor_px: Floats | None) -> Window:
        """The paper's sliding window, a step at a time."""
        small_px = self.height_px or size_px[1] * SMALL_PLAYER
        area = (
            np.array([0, 0, *size_px])
            if floor_px is None
            else clipped(floor_px + small_px * FLOOR_MARGIN, size_px)
        )
        span = self._detail_span(BEST_HEIGHT_PX / small_px, size_px)
        stops = tiles(
            region_around(centres(area), sizes(area), size_px), span, SWEEP_OVERLAP, size_px
        )
        self._swept += 1
        return Window(stops[self._swept % len(stops)], DETAIL_PX)
