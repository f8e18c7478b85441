"""A window: a region of the picture and the size at which the network sees it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Bools, Floats
from edge.body import STRIDE_PX
from edge.picture import Region

WINDOW_PX = (432, 368)
"""The network's native input, and the unit of `--budget`."""
WINDOW_AREA_PX = WINDOW_PX[0] * WINDOW_PX[1]
SIZE_STEP_PX = 16
LEAST_SIZE_PX = 48


def _steps(length_px: float) -> int:
    return max(LEAST_SIZE_PX, round(length_px / SIZE_STEP_PX) * SIZE_STEP_PX)


@dataclass(frozen=True)
class Window:
    """Always inside the picture, so nothing is padded. The two scales may differ a little."""

    region: Region
    size: tuple[int, int]

    @classmethod
    def scaled(cls, region: Region, scale: float) -> "Window":
        left, top, right, bottom = region
        return cls(region, (_steps((right - left) * scale), _steps((bottom - top) * scale)))

    @classmethod
    def costing(cls, region: Region, cost: float) -> "Window":
        """About the largest size that costs no more."""
        window = cls.scaled(region, math.sqrt(cost * WINDOW_AREA_PX / area_px(region)))
        width, height = window.size
        affordable = int(cost * WINDOW_AREA_PX / min(width, height)) // SIZE_STEP_PX * SIZE_STEP_PX
        longer = max(LEAST_SIZE_PX, min(max(width, height), affordable))
        return cls(region, (longer, height) if width >= height else (width, longer))

    @property
    def cost(self) -> float:
        return self.size[0] * self.size[1] / WINDOW_AREA_PX

    @property
    def scale(self) -> float:
        return self.size[1] / (self.region[3] - self.region[1])

    @cached_property
    def cell_px(self) -> Floats:
        """The width and height of an output cell, in source pixels."""
        left, top, right, bottom = self.region
        return np.array([(right - left) / self.size[0], (bottom - top) / self.size[1]]) * STRIDE_PX

    def to_source(self, cells: Floats) -> Floats:
        """From x and y in cells, where the first cell's centre is at 0.5."""
        return cells * self.cell_px + self.region[:2]

    def to_cells(self, points_px: Floats) -> Floats:
        return (points_px - self.region[:2]) / self.cell_px

    def cuts(self, boxes_px: Floats, size_px: tuple[int, int]) -> Bools:
        """Which boxes run into an edge of the window that is not the picture's own."""
        inner = np.not_equal(self.region, (0, 0, *size_px))
        gaps = (boxes_px - self.region) * (1, 1, -1, -1)
        return (inner & (gaps < self.cell_px[0] / 2)).any(axis=1)


def area_px(region: Region) -> int:
    return (region[2] - region[0]) * (region[3] - region[1])


def region_around(
    centre_px: Sequence[float] | Floats, span_px: Sequence[float] | Floats, size_px: tuple[int, int]
) -> Region:
    """Slid, and if need be shrunk, to lie inside the picture, on the chroma planes' grid."""
    (left, right), (top, bottom) = (
        _span_around(centre, span, size)
        for centre, span, size in zip(centre_px, span_px, size_px, strict=True)
    )
    return left, top, right, bottom


def _span_around(centre: float, span: float, size: int) -> tuple[int, int]:
    length = min(max(round(span / 4) * 4, 4), size)
    start = max(round((centre - length / 2) / 4) * 4, 0)
    if start > size - length - 4:  # a sliver left at the edge would pass for an inner edge
        start = size - length
    return start, start + length


def tiles(
    region: Region, span_px: Sequence[float], overlap: float, size_px: tuple[int, int]
) -> list[Region]:
    """A sliding window's positions, spread evenly, overlapping by at least that share."""
    axes = []
    for start, end, span in zip(region[:2], region[2:], span_px, strict=True):
        slack = max(end - start - span, 0)
        count = math.ceil(slack / (span * (1 - overlap))) + 1
        axes.append((start + end) / 2 + np.linspace(-slack / 2, slack / 2, count))
    return [region_around((x, y), span_px, size_px) for y in axes[1] for x in axes[0]]
