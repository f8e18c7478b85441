"""Rows of a CSV file, as programs write them and as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

LONGEST_LINE = 1000
COMMENT = re.compile(r"#(?!\d|[A-Z/0]+[!?]|N/A)")
"""Not a shirt's number, nor a spreadsheet's #VALUE!, which must be seen and refused."""


def _cells(line: str) -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line)
    separator = next((mark for mark in ";\t," if mark in unquoted), " ")
    (cells,) = csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in cells]


def rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells, without empty rows and # comments."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            cells = _cells(line[:LONGEST_LINE].replace("\0", "?"))
            if any(cells) and not COMMENT.match(cells[0]):
                yield number, cells


def number(cell: str) -> float:
    """Once a line is split, any comma left in a cell is a decimal point."""
    return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def find_columns(headings: Sequence[str], names: Sequence[Sequence[str]]) -> list[int | None]:
    """For each column wanted, where the first of its names stands among the `plain` headings."""
    return [next((headings.index(n) for n in known if n in headings), None) for known in names]


def picked(cells: Sequence[str], columns: Sequence[int | None]) -> list[str]:
    return [cells[c] if c is not None and c < len(cells) else "" for c in columns]
