"""MOTChallenge rows, as programs write them and as spreadsheets save them."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edge import spreadsheet
from edge.arrays import Floats
from edge.errors import UserError

MOST_BOXES_PER_FRAME = 1000
COLUMNS = "frame, id, left, top, width, height, score"
MOT_COLUMNS: list[int | None] = [0, 2, 3, 4, 5, 6]
NAMES = (
    ("frame",),
    ("left", "x"),
    ("top", "y"),
    ("width", "w"),
    ("height", "h"),
    ("score", "conf", "confidence"),
)
CORNER_NAMES = {"x2", "y2", "xmax", "ymax", "right", "bottom"}
LARGEST_VALUE = 1e9


def _named_columns(cells: list[str], where: str) -> list[int | None] | None:
    """Where a header puts the frame, the box and the score. None for a title."""
    names = [re.sub("^bb(ox)?", "", spreadsheet.plain(cell)) for cell in cells]
    if CORNER_NAMES.intersection(names):
        raise UserError(f"{where}: the columns must be {COLUMNS}, not two corners.")
    columns = spreadsheet.find_columns(names, NAMES)
    if None in columns[:-1]:
        return None
    if columns[-1] is None and columns[:-1] == MOT_COLUMNS[:-1]:
        return MOT_COLUMNS  # the score, by some other name
    return columns


def _row(cells: list[str], columns: list[int | None], where: str) -> list[float]:
    *required, score = spreadsheet.picked(cells, columns)
    try:
        row = [spreadsheet.number(cell) for cell in (*required, score or "1")]
        if not all(abs(value) < LARGEST_VALUE for value in row) or row[0] % 1:
            raise ValueError
    except ValueError:
        raise UserError(
            f"{where}: expected the numbers {COLUMNS}, but found {' '.join(cells[:7])!r}."
        ) from None
    if row[0] < 1:
        raise UserError(f"{where}: frames count from 1, not {required[0]}. Renumber them.")
    return row


def _rows(path: Path) -> Iterator[list[float]]:
    columns, started, skipped = MOT_COLUMNS, False, False
    for number, cells in spreadsheet.rows(path):
        where = f"{path}, line {number}"
        started = started or (len(cells) > 2 and bool(re.fullmatch(r"[-+.,0-9eE]+", cells[0])))
        if started:
            yield _row(cells, columns, where)
        else:
            columns, skipped = _named_columns(cells, where) or columns, True
    if skipped and not started:
        raise UserError(
            f"{path} has no rows of {COLUMNS}. Save it as UTF-8 text with those columns."
        )


def read_boxes(path: Path) -> dict[int, Floats]:
    """For each frame that has any, rows of left, top, right, bottom and a score from 0 to 1."""
    table: Floats = np.fromiter(_rows(path), np.dtype((float, 6)))
    table = table[(table[:, 3:5] > 0).all(axis=1)]
    table = table[np.argsort(table[:, 0], kind="stable")]
    boxes, scores = np.hstack([table[:, 1:3], table[:, 1:3] + table[:, 3:5]]), table[:, 5]
    if len(table) and table[:, 3:5].max() <= 1:
        raise UserError(
            f"{path} has no box over a pixel in size. Give pixels, not shares of the picture."
        )
    best = scores.max(initial=-1)
    # -1 throughout is the format's "no score". Some detectors give percentages or raw margins.
    scores = (
        np.ones_like(scores)
        if best <= 0
        else scores.clip(0) / (100 if 10 < best <= 100 else max(best, 1))
    )
    frames, starts, counts = np.unique(table[:, 0], return_index=True, return_counts=True)
    if counts.max(initial=0) > MOST_BOXES_PER_FRAME:
        raise UserError(
            f"{path} has {counts.max()} boxes in frame {frames[counts.argmax()]:.0f}; the limit is "
            f"{MOST_BOXES_PER_FRAME}. Drop the weakest."
        )
    everyone = np.column_stack([boxes, scores])
    return {
        int(f): everyone[start : start + n]
        for f, start, n in zip(frames, starts, counts, strict=True)
    }
