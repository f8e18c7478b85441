"""The basketball paper's court detection (section 3.1): dominant lines, then where to put them."""

from collections.abc import Callable

import cv2
import numpy as np

from edge.arrays import Bools, Floats, Image
from edge.picture import Picture
from edge.values import CourtView, Frame, Motion

WORKING_WIDTH_PX = 640
TALLEST_PX = 1400
"""At the working width. A narrower picture than a phone's holds no sideline."""
LEAST_SEGMENT_PX = 12
MOST_CANDIDATES = 120
COLLINEAR_PX = 2.0
LEAST_BASELINE_VOTES_PX = 90
STEP_PX = 4
"""Between the candidate positions of a line, and between the pixels that judge them."""
BAND_STEPS = 2
SURROUND_PX, SURROUND_COLOURS = 24, 4
HUELESS_VALUE = 50
MOST_BEYOND = 0.6
HSV_TOLERANCE = (10, 50, 60)
LEAST_COLOUR_CONTRAST = 0.33
"""With less than this across the far sideline, the surround is not one colour: an NBA court."""
LEAST_CROWD = 0.45


def dominant_lines(grey: Image) -> tuple[Floats | None, Floats | None]:
    """The best-supported sideline and baseline, as (a, b, c) with a unit normal pointing down."""
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    ends = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    order = np.argsort(-lengths)[: (lengths > LEAST_SEGMENT_PX).sum()]
    points, lengths = (
        np.pad(ends[order], ((0, 0), (0, 0), (0, 1)), constant_values=1),
        lengths[order],
    )
    lines = (
        np.cross(points[:MOST_CANDIDATES, 0], points[:MOST_CANDIDATES, 1])
        / lengths[:MOST_CANDIDATES, None]
    )
    lines *= np.where(lines[:, 1:2] < 0, -1, 1)
    votes = lengths @ (abs(points @ lines.T) < COLLINEAR_PX).all(axis=1)
    height, width = grey.shape
    edge_y = -(lines[:, :1] * (0, width) + lines[:, 2:]) / (lines[:, 1:2] + 1e-9)
    crosses = (edge_y > 0) & (edge_y < height)
    # Dead level is the edge of a graphic or a letterbox, never paint seen through a camera.
    painted = abs(lines[:, 0]) > 0.002
    sideline = votes * (crosses.all(axis=1) & painted & (abs(lines[:, 0]) < 0.25))
    baseline = votes * (
        (crosses.sum(axis=1) == 1) & (abs(lines[:, 0]) > 0.3) & (votes > LEAST_BASELINE_VOTES_PX)
    )
    best = [lines[side.argmax()] if side.any() else None for side in (sideline, baseline)]
    return best[0], best[1]


class _Scan:
    """Slides a line across the picture, from above it to below, keeping its orientation."""

    def __init__(self, line: Floats, points: Floats, among: Bools) -> None:
        self._normal, self._among = line[:2], among
        along = points[among] @ self._normal
        self._start = along.min()
        self._steps = ((along - self._start) / STEP_PX).astype(int)
        self.pixels = self.running(np.ones(len(points)))

    def running(self, mask: Floats) -> Floats:
        """How much of the mask lies above each position of the line."""
        return np.append(0, np.bincount(self._steps, mask[self._among]).cumsum())

    def line(self, step: int, court_below: bool) -> Floats:
        return np.append(self._normal, -self._start - step * STEP_PX) * (1 if court_below else -1)

    def colour_contrast(self, mask: Bools) -> Floats:
        """At each position, the share of the mask in the band above less that in the band below."""
        matching, pixels = (
            np.pad(sums, BAND_STEPS, "edge") for sums in (self.running(mask), self.pixels)
        )
        in_band = pixels[BAND_STEPS:] - pixels[:-BAND_STEPS]
        share = (matching[BAND_STEPS:] - matching[:-BAND_STEPS]) / np.maximum(
            in_band, 0.5 * in_band.max()
        )
        return share[:-BAND_STEPS] - share[BAND_STEPS:]

    def between_crowds(self, mask: Bools) -> tuple[int | None, int | None]:
        """Where people above, people below and emptiness between have their greatest product."""
        people, pixels = self.running(mask), self.pixels
        above = people / np.maximum(pixels, 0.03 * pixels[-1])
        below = (people[-1] - people) / np.maximum(pixels[-1] - pixels, 0.03 * pixels[-1])
        area = pixels - pixels[:, None]
        empty = (
            (area - (people - people[:, None])) / np.maximum(area, 1) * (area > 0.3 * pixels[-1])
        )
        # Of two nearly equal answers the wider is safer: a lost player costs more than a fan.
        product = np.maximum(above, LEAST_CROWD)[:, None] * np.maximum(below, LEAST_CROWD) * empty
        top, bottom = np.unravel_index(
            (product * (area.clip(1) / pixels[-1]) ** 0.15).argmax(), area.shape
        )
        return int(top) if above[top] > LEAST_CROWD else None, int(bottom) if below[
            bottom
        ] > LEAST_CROWD else None


def colour_filters(hsv: Image, points: Floats, sideline: Floats) -> list[Bools]:
    """The paper sets its filter by hand. These are the candidates: colours along the sideline."""

    def like_the_commonest(among: Bools) -> Bools:
        bins = hsv[among] // HSV_TOLERANCE @ (100, 10, 1)
        difference = abs(hsv - np.median(hsv[among][bins == np.bincount(bins).argmax()], axis=0))
        difference[:, 0] = np.minimum(difference[:, 0], 180 - difference[:, 0])
        difference[hsv[:, 2] < HUELESS_VALUE, :2] = 0
        return (difference < HSV_TOLERANCE).all(axis=1)

    floor = like_the_commonest(points[:, 1] > points[:, 1].mean())
    beside = (abs(points @ sideline[:2] + sideline[2]) < SURROUND_PX) & ~floor
    filters: list[Bools] = []
    while beside.any() and len(filters) < SURROUND_COLOURS:
        filters.append(like_the_commonest(beside) & ~floor)
        beside &= ~filters[-1]
    return filters


class BoundaryFinder:
    def __init__(self, people_mask: Callable[[Picture], Bools]) -> None:
        self._people_mask = people_mask
        self.method = "none"

    def update(self, frame: Frame, motion: Motion) -> CourtView:
        self.method = "none"
        if frame.picture is None:
            return CourtView()
        scale = WORKING_WIDTH_PX / frame.size_px[0]
        if frame.size_px[1] * scale > TALLEST_PX:
            return CourtView()
        height = max(round(frame.size_px[1] * scale / 8), 1) * 8
        sideline, baseline = dominant_lines(frame.picture.grey((WORKING_WIDTH_PX, height)))
        if sideline is None:
            return CourtView()
        grid = (WORKING_WIDTH_PX // STEP_PX, height // STEP_PX)
        points = (np.mgrid[: grid[1], : grid[0]].reshape(2, -1)[::-1].T + 0.5) * STEP_PX
        hsv = (
            cv2.cvtColor(frame.picture.rgb(frame.picture.whole, grid), cv2.COLOR_RGB2HSV)
            .reshape(-1, 3)
            .astype(int)
        )
        lines = self._by_colour(colour_filters(hsv, points, sideline), points, sideline, baseline)
        if not lines:
            people = (
                cv2.resize(self._people_mask(frame.picture).astype(np.float32), grid).ravel() > 0.5
            )
            lines = self._by_people(people, points, sideline, baseline)
        return CourtView(np.reshape(lines, (-1, 3)) / (1, 1, scale))

    def _by_colour(
        self, filters: list[Bools], points: Floats, sideline: Floats, baseline: Floats | None
    ) -> list[Floats]:
        lines = []
        for line, court_below in ((sideline, True), (sideline, False), (baseline, True)):
            if line is None or not filters:
                continue
            scan = _Scan(line, points, np.ones(len(points), bool))
            contrast = np.array([scan.colour_contrast(mask) for mask in filters]) * (
                1 if court_below else -1
            )
            # A boundary leaves the bulk of the picture to the court.
            shut_out = scan.pixels / len(points) if court_below else 1 - scan.pixels / len(points)
            contrast[:, shut_out > (MOST_BEYOND if court_below else MOST_BEYOND / 3)] = 0
            colour, step = np.unravel_index(contrast.argmax(), contrast.shape)
            if contrast[colour, step] > LEAST_COLOUR_CONTRAST:
                lines.append(scan.line(int(step), court_below))
                filters = [filters[colour]]  # the far sideline settles which colour it is
            elif not lines:
                break
        self.method = "colour" if lines else "none"
        return lines

    def _by_people(
        self, people: Bools, points: Floats, sideline: Floats, baseline: Floats | None
    ) -> list[Floats]:
        scan = _Scan(sideline, points, np.ones(len(points), bool))
        steps = zip(scan.between_crowds(people), (True, False), strict=True)
        lines = [scan.line(step, court_below) for step, court_below in steps if step is not None]
        if baseline is not None:
            scan = _Scan(
                baseline, points, CourtView(np.reshape(lines, (-1, 3))).depth_px(points) > 0
            )
            if (step := scan.between_crowds(people)[0]) is not None:
                lines.append(scan.line(step, True))
        self.method = "people" if lines else "none"
        return lines
