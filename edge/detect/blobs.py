"""The fixed profile's detector: connected components of the foreground that could be people."""

from collections.abc import Iterator

import cv2
import numpy as np

from edge.arrays import Bools, Floats, Image
from edge.detect.foreground import Segmenter
from edge.detect.windows import area_px, region_around
from edge.geometry import bottom_centres, centres, clipped, sizes
from edge.picture import Region
from edge.projection import USUAL_STATURE_M, Projection, upright_px
from edge.values import CourtView, Detections, Expected, Frame, People

MOST_AREA_PX = 960 * 540
"""Segmentation's cost grows with this. Only the court, where it is known, is segmented."""
COURT_MARGIN = np.array([-1.0, -2.0, 1.0, 1.0])
"""In a far player's heights."""
LEAST_HEIGHT_PX = 9
UPRIGHT_SHARE, BODY_SHARE = 0.45, 0.6
"""Of a blob's fullest column: below the first a column is shadow, a limb or a gap."""
LIMB_HEIGHTS = 0.06
TALLNESS = (0.9, 7.0)
"""Height over width: two players side by side, to one seen edge on."""
STATURE_M = (0.9, 3.2)
LEAST_HEIGHT_SHARE = 0.04
"""Of the picture, where there is no calibration to say how tall people are."""
MOST_BLOBS = 100
SCORE = 0.8


def _region(size_px: tuple[int, int], projection: Projection | None) -> Region:
    if projection is None or projection.extent is None:
        return (0, 0, *size_px)
    box_px, metre_px = projection.extent
    box_px = clipped(box_px + COURT_MARGIN * USUAL_STATURE_M * metre_px, size_px)
    return region_around(centres(box_px), sizes(box_px), size_px)


def _human(boxes_px: Floats, size_px: tuple[int, int], projection: Projection | None) -> Bools:
    """The paper's first filter."""
    width_px, height_px = sizes(boxes_px).T
    shaped = (height_px > TALLNESS[0] * width_px) & (height_px < TALLNESS[1] * width_px)
    if projection is None:
        return shaped & (height_px > LEAST_HEIGHT_SHARE * size_px[1])
    statures_m = height_px / upright_px(projection.linearised(bottom_centres(boxes_px))[1])
    return shaped & (statures_m > STATURE_M[0]) & (statures_m < STATURE_M[1])


def _uprights(mask: Image) -> Iterator[tuple[float, float, float, float]]:
    """Boxes of the tall parts of each blob: without its shadow, and apart if side by side."""
    # Tracing each component's outline is ten times as quick as labelling every pixel.
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True)[:MOST_BLOBS]:
        left, top, width, height = cv2.boundingRect(outline)
        if height < LEAST_HEIGHT_PX:
            continue
        blob = np.zeros((height, width), np.uint8)
        cv2.drawContours(blob, [outline], 0, (1,), -1, offset=(-left, -top))
        counts = blob.sum(axis=0)
        upright = np.diff(counts > UPRIGHT_SHARE * counts.max(), prepend=False, append=False)
        for start, end in np.flatnonzero(upright).reshape(-1, 2).tolist():
            rows = np.flatnonzero(blob[:, start:end].any(axis=1))
            first, last = int(rows[0]), int(rows[-1]) + 1
            if counts[start:end].max() > BODY_SHARE * counts.max():  # and so is no arm or leg
                limbs = LIMB_HEIGHTS * (last - first)
                yield (
                    left + max(start - limbs, 0),
                    top + first,
                    left + min(end + limbs, width),
                    top + last,
                )


class BlobDetector:
    def __init__(self) -> None:
        self._segmenter = Segmenter()
        self._region: Region | None = None
        self._view: tuple[tuple[int, int], bool] | None = None

    def detect(
        self, frame: Frame, court: CourtView, expected: Expected, budget: float
    ) -> Detections:
        assert frame.picture is not None
        view = frame.size_px, court.projection is not None
        if self._region is None or view != self._view or court.camera_moved:
            self._region, self._view = _region(frame.size_px, court.projection), view
            self._segmenter = Segmenter()
        span_px = np.subtract(self._region[2:], self._region[:2])
        shrink = min((MOST_AREA_PX / area_px(self._region)) ** 0.5, 1)
        width, height = np.maximum(span_px * shrink // 2 * 2, 2).astype(int).tolist()
        mask = self._segmenter.apply(frame.picture.rgb(self._region, (width, height)), frame.time_s)
        corners = np.reshape(list(_uprights(mask)), (-1, 2, 2))
        boxes_px = (corners * span_px / (width, height) + self._region[:2]).reshape(-1, 4)
        boxes_px = boxes_px[_human(boxes_px, frame.size_px, court.projection)]
        return Detections(
            People.from_boxes(boxes_px, np.full(len(boxes_px), SCORE)), [self._region]
        )
