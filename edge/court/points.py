"""The file that `calibrate --points` reads."""

from pathlib import Path

import numpy as np

from edge import spreadsheet
from edge.arrays import Floats
from edge.court.survey import MOST_POINTS
from edge.errors import UserError

HEADER = "u_px,v_px,x_m,y_m"
NAMES = (("upx", "u"), ("vpx", "v"), ("xm", "x"), ("ym", "y"))


def _point(cells: list[str], where: str) -> list[float]:
    try:
        point = [spreadsheet.number(cell) if cell else np.nan for cell in cells]
        if not np.isfinite(point[:2]).all() or not np.isfinite(point[2:]).any():
            raise ValueError
        if np.nanmax(np.abs(point)) > 1e5:
            raise ValueError
    except ValueError:
        raise UserError(
            f"{where}: expected the numbers {HEADER}, of which only x_m or y_m may be empty, but "
            f"found {' | '.join(cells)!r}."
        ) from None
    return point


def read_points(path: Path) -> tuple[Floats, list[str]]:
    """Rows of u, v, x and y, with NaN along a line; and what to call each row."""
    columns: list[int | None] = [None]
    points, names, width = [], [], 0
    for line, cells in spreadsheet.rows(path):
        found = spreadsheet.find_columns([spreadsheet.plain(cell) for cell in cells], NAMES)
        if None not in found:
            columns, width = found, len(cells)
        elif None not in columns:
            if any(cells[width:]) and cells[width].lstrip("-").isdigit():
                raise UserError(
                    f"{path}, line {line} has more numbers than the header has names. With "
                    "decimal commas, separate the columns by semicolons."
                )
            points.append(_point(spreadsheet.picked(cells, columns), f"{path}, line {line}"))
            names.append(f"line {line}")
        if len(points) > MOST_POINTS:
            raise UserError(f"{path} has over {MOST_POINTS} points. Twenty are plenty.")
    if None in columns:
        raise UserError(f"{path} has no header. Save it as UTF-8 CSV that starts with {HEADER}.")
    return np.reshape(points, (-1, 4)), names
