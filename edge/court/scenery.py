"""A fixed camera's view as a few hundred corners, to tell later whether it has moved."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.picture import Picture
from edge.projection import Projection

GREY_AREA_PX = 640 * 360
CORNERS, DESCRIPTOR_BYTES = 500, 32
GRID = (8, 5)
"""Each cell keeps its own best corners, so that one poster does not take them all."""
DISTINCT = 0.8
LEAST_MATCHES = 20
LEAST_SPREAD = 0.06
"""Share of the picture that the matches must span."""
AGREE_WIDTHS = 0.003


@dataclass(frozen=True)
class Scenery:
    """No picture can be made from it."""

    corners: Floats  # as shares of the picture's width and height
    descriptors: Image  # ORB's

    @classmethod
    def of(cls, picture: Picture) -> "Scenery":
        shrink = (GREY_AREA_PX / np.prod(picture.size_px)) ** 0.5
        size = (round(picture.size_px[0] * shrink), round(picture.size_px[1] * shrink))
        grey = cv2.normalize(picture.grey(size), None, 0, 255, cv2.NORM_MINMAX)
        orb = cv2.ORB.create(4 * CORNERS, nlevels=3, edgeThreshold=16, fastThreshold=10)
        cells: dict[tuple[int, int], list[cv2.KeyPoint]] = {}
        for corner in sorted(orb.detect(grey), key=lambda corner: -corner.response):
            x, y = corner.pt
            cells.setdefault((int(x * GRID[0] / size[0]), int(y * GRID[1] / size[1])), []).append(
                corner
            )
        kept = [c for cell in cells.values() for c in cell[: CORNERS // (GRID[0] * GRID[1]) + 2]]
        found, descriptors = orb.compute(grey, kept)
        if not len(found):
            return cls(np.zeros((0, 2)), np.zeros((0, DESCRIPTOR_BYTES), np.uint8))
        return cls((np.array([corner.pt for corner in found]) + 0.5) / size, descriptors)

    @property
    def is_telling(self) -> bool:
        return len(self.corners) >= 2 * LEAST_MATCHES

    def found_in(self, now: "Scenery", projection: Projection) -> tuple[Projection, float] | None:
        """What this view's projection has become in that one, and the shift in widths."""
        if min(len(self.corners), len(now.corners)) < LEAST_MATCHES:
            return None
        nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(now.descriptors, self.descriptors, 2)
        pairs = [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < DISTINCT * b.distance]
        if len(pairs) < LEAST_MATCHES:
            return None
        size_px = projection.size_px
        seen = [
            (scenery.corners[list(rows)] * size_px).astype(np.float32)
            for scenery, rows in zip((now, self), zip(*pairs, strict=True), strict=True)
        ]
        here, there = (projection.undistort(points).astype(np.float32) for points in seen)
        move, mask = cv2.findHomography(here, there, cv2.USAC_MAGSAC, AGREE_WIDTHS * size_px[0])
        if move is None or (agree := mask.ravel() > 0).sum() < LEAST_MATCHES:
            return None
        if cv2.contourArea(cv2.convexHull(here[agree])) < LEAST_SPREAD * np.prod(size_px):
            return None
        shift = float(np.percentile(np.linalg.norm(here - there, axis=1)[agree], 60) / size_px[0])
        if projection.lens:  # a turn happens behind the lens's curve, but a zoom scales that too
            zoom, fits = cv2.estimateAffinePartial2D(
                seen[0], seen[1], ransacReprojThreshold=AGREE_WIDTHS * size_px[0]
            )
            if zoom is not None and fits.sum() > agree.sum():
                return projection.zoomed(np.vstack([zoom, (0, 0, 1)])), shift
        return projection.after(move), shift
