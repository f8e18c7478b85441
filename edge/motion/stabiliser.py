"""Camera movement between frames, from corners followed on a small grey picture."""

from typing import Any

import cv2
import numpy as np

from edge.arrays import Bools, Floats, Image
from edge.geometry import scaling, transform_points
from edge.motion.cuts import CutDetector
from edge.values import Frame, Motion

GREY_AREA_PX = 320 * 180
GRID = (10, 6)
"""One corner a cell, so that a score graphic, all corners, has no more say than its area."""
LEAST_INLIERS = 10
FRESH_CORNERS_S = 0.5
UNBROKEN_SHARE = 0.85
"""With this many corners followed there was no hard cut, and looking for one is saved."""
STILL_PX = 0.1
INLIER_PX = 0.7
FLOW: dict[str, Any] = {
    "winSize": (12, 12),
    "maxLevel": 3,
    "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
}
STANDING_STILL = np.eye(3)


def find_corners(grey: Image, hidden: Floats) -> Floats:
    """The best corner of each grid cell, outside the `hidden` boxes."""
    half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    quality = cv2.cornerMinEigenVal(half, 3)
    for left, top, right, bottom in (hidden / 2 + (-2, -2, 3, 3)).clip(0).astype(int).tolist():
        quality[top:bottom, left:right] = 0
    columns, rows = GRID
    height, width = (half.shape[0] - 6) // rows, (half.shape[1] - 6) // columns
    if min(height, width) < 1:
        return np.zeros((0, 2), np.float32)
    grid = quality[3 : 3 + rows * height, 3 : 3 + columns * width].reshape(
        rows, height, columns, width
    )
    cells = grid.transpose(0, 2, 1, 3).reshape(rows * columns, -1)
    (row, column), (y, x) = (
        np.divmod(np.arange(len(cells)), columns),
        np.divmod(cells.argmax(axis=1), width),
    )
    corners = np.column_stack([column * width + x, row * height + y]) * 2 + 6.5
    return corners[cells.max(axis=1) > 1e-4].astype(np.float32)


def fit_homography(
    before: Floats, after: Floats, size: tuple[int, int]
) -> tuple[Floats, Bools] | None:
    """The homography and its inliers; None if too few agree, or they imply no real camera."""
    if len(before) < LEAST_INLIERS:
        return None
    homography, mask = cv2.findHomography(before, after, cv2.USAC_FAST, INLIER_PX, maxIters=200)
    if homography is None or (inliers := mask.ravel() > 0).sum() < LEAST_INLIERS:
        return None
    picture = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    with np.errstate(all="ignore"):
        shifts = transform_points(homography, picture) - picture
    bends_little = (np.ptp(shifts, axis=0) < 0.25 * max(size)).all()
    spread_out = cv2.contourArea(cv2.convexHull(before[inliers])) > 0.08 * size[0] * size[1]
    return (homography, inliers) if bends_little and spread_out else None


class Stabiliser:
    def __init__(self) -> None:
        self._cuts = CutDetector()
        self._grey: Image | None = None
        self._corners = np.zeros((0, 2), np.float32)
        self._corners_found = 0
        self._corners_s = 0.0
        self._last_move = STANDING_STILL
        self._size_px = (0, 0)
        self._skipped = False

    def update(self, frame: Frame, people_px: Floats) -> Motion:
        """`people_px` are the previous frame's boxes: players are not scenery."""
        if frame.picture is None:
            return Motion()
        width, height = frame.size_px
        shrink = (GREY_AREA_PX / (width * height)) ** 0.5
        grey = frame.picture.grey((round(width * shrink), round(height * shrink)))
        previous, previous_px, self._size_px = self._grey, self._size_px, frame.size_px
        if previous is None or previous.shape != grey.shape:
            self._restart(grey)
            self._cuts = CutDetector()
            self._cuts.is_cut(frame.picture, grey, STANDING_STILL, frame.time_s)
            return Motion(cut=previous is not None)
        if self._cuts.is_glitch(grey, frame.time_s):
            self._skipped = True  # the next frame is compared with the last good one
            return Motion()
        if (
            len(self._corners) <= 0.6 * self._corners_found
            or frame.time_s - self._corners_s > FRESH_CORNERS_S
        ):
            self._corners = find_corners(previous, people_px * shrink)
            self._corners_found, self._corners_s = len(self._corners), frame.time_s
        corners = len(self._corners)
        move = self._follow(previous, grey, self._last_move)
        if move is None:  # a whip pan outruns the flow's reach, so find the rough shift first
            (x, y), _ = cv2.phaseCorrelate(previous.astype(np.float32), grey.astype(np.float32))
            move = self._follow(previous, grey, np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]))
        unbroken = move is not None and len(self._corners) > UNBROKEN_SHARE * corners
        cut = self._cuts.is_cut(
            frame.picture, grey, STANDING_STILL if move is None else move, frame.time_s, unbroken
        )
        skipped, self._skipped = self._skipped, False
        if cut or move is None:
            self._restart(grey)
            return Motion(cut=cut)
        self._grey, self._last_move = grey, move
        if skipped:
            return Motion()  # this move spans the skipped frames too
        to_grey = previous.shape[1] / previous_px[0]
        return Motion(
            scaling(width / grey.shape[1], width / grey.shape[1]) @ move @ scaling(to_grey, to_grey)
        )

    def _restart(self, grey: Image) -> None:
        self._grey, self._last_move, self._corners = grey, STANDING_STILL, self._corners[:0]

    def _follow(self, previous: Image, grey: Image, guess: Floats) -> Floats | None:
        before = self._corners
        if len(before) < LEAST_INLIERS:
            return None
        start = transform_points(guess, before).astype(np.float32)
        after, found, _ = cv2.calcOpticalFlowPyrLK(
            previous, grey, before, start, flags=cv2.OPTFLOW_USE_INITIAL_FLOW, **FLOW
        )
        followed = found.ravel() > 0
        before, after = before[followed], after[followed]
        moving = np.hypot(*(after - before).T) > STILL_PX
        # Graphics stand still while the camera pans, so the corners that move are heard first.
        fit = fit_homography(before[moving], after[moving], grey.shape[::-1])
        if fit and fit[1].sum() > 0.5 * (~moving).sum():
            self._corners = after[moving][fit[1]]
            return fit[0]
        if (~moving).sum() >= max(LEAST_INLIERS, 0.4 * len(before)):
            self._corners = before[~moving]
            return STANDING_STILL
        return None
