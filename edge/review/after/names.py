"""The `--names` file: who each track is. Tracks with the same name are merged."""

import re
from pathlib import Path
from typing import NamedTuple

from edge import spreadsheet
from edge.errors import UserError
from edge.review.after.samples import Key
from edge.values import CLASSES, Team

COLUMNS = (("id", "track", "ids", "tracks", "trackid"), ("name", "player"), ("team",), ("session",))
TEAMS = {spreadsheet.plain(team): team for team in CLASSES}


class Named(NamedTuple):
    key: Key
    name: str
    team: Team | None
    where: str


def _numbers(cell: str, where: str) -> list[int]:
    parts = re.split(r"[\s+]+", re.sub(r"[.,]0+\b", "", cell).replace("#", ""))
    if not all(re.fullmatch("[0-9]{1,10}", part) for part in parts):
        raise UserError(f"{where}: {cell!r} is not a whole number. Separate several with spaces.")
    return [int(part) for part in parts]


def read_names(path: Path) -> list[Named]:
    columns: list[int | None] = [None] * len(COLUMNS)
    named, width = [], 0
    for line, cells in spreadsheet.rows(path):
        where = f"{path}, line {line}"
        if None in columns[:2]:
            columns = spreadsheet.find_columns([spreadsheet.plain(cell) for cell in cells], COLUMNS)
            width = len(cells)
            continue
        ids, name, team, session = spreadsheet.picked(cells, columns)
        if "\N{REPLACEMENT CHARACTER}" in name:
            raise UserError(f"{where}: the name is not UTF-8. Save the file as CSV UTF-8.")
        if any(cells[width:]):
            raise UserError(
                f"{where} has more cells than the header. Put a name with a comma in quotes."
            )
        if team and spreadsheet.plain(team) not in TEAMS:
            raise UserError(f"{where}: the team must be empty or one of {', '.join(CLASSES)}.")
        number = _numbers(session or "1", where)[0]
        for track_id in _numbers(ids, where) if name else ():
            named.append(
                Named(
                    (number, track_id),
                    " ".join(name.split()),
                    TEAMS.get(spreadsheet.plain(team)),
                    where,
                )
            )
    if None in columns[:2]:
        raise UserError(f"{path} has no header. Save it as UTF-8 CSV that starts with id,name.")
    return named
