"""What the court network saw in one frame."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Ints
from edge.body import STRIDE_PX
from edge.columns import Columns

COURT_INPUT_PX = (512, 288)
OUTPUTS = ("seen", "offsets", "place", "spread")
LEAST_SEEN = 0.4
MOST_MARKS, MOST_PLACES = 240, 45


@dataclass(frozen=True)
class Marks(Columns):
    """Points on painted lines, in the network's pixels."""

    points_px: Floats
    kinds: Ints  # of `Marking`
    errors_px: Floats  # expected, across the line


@dataclass(frozen=True)
class Places(Columns):
    """Rough guesses all over the floor, with the court's edges at -1 and 1."""

    points_px: Floats
    places: Floats
    errors: Floats


@dataclass(frozen=True)
class Sighting:
    marks: Marks
    places: Places


def _thinned(indices: tuple[Ints, ...], most: int) -> tuple[Ints, ...]:
    count = len(indices[0])
    kept = np.linspace(0, count - 1, min(count, most)).astype(int)
    return tuple(index[kept] for index in indices)


def read_sighting(seen: Floats, offsets: Floats, place: Floats, spread: Floats) -> Sighting:
    """From the network's maps, each of rows, columns and channels."""
    kinds, rows, columns = _thinned(
        np.nonzero(seen.transpose(2, 0, 1)[:-1] > LEAST_SEEN), MOST_MARKS
    )
    to_line = offsets.reshape(*seen.shape[:2], -1, 2)[rows, columns, kinds]
    marks = Marks(
        (np.column_stack([columns, rows]) + 0.5 + to_line) * STRIDE_PX,
        kinds,
        np.exp(spread[rows, columns, kinds]) * STRIDE_PX / seen[rows, columns, kinds],
    )
    rows, columns = _thinned(np.nonzero(seen[..., -1] > LEAST_SEEN), MOST_PLACES)
    cells_px = (np.column_stack([columns, rows]) + 0.5) * STRIDE_PX
    return Sighting(
        marks, Places(cells_px, place[rows, columns], np.exp(spread[rows, columns, -1]))
    )
