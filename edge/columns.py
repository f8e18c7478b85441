"""Tables kept as one array a field, so that a frame's people need no Python loop."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from edge.arrays import Bools, Ints

Table = TypeVar("Table", bound="Columns")


class Columns:
    """For a dataclass whose every field is an array with a row for each item."""

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self: Table, rows: Ints | Bools | slice) -> Table:
        return type(self)(*[column[rows] for column in vars(self).values()])

    def __setitem__(self: Table, rows: Ints | Bools, values: Table) -> None:
        for column, new in zip(vars(self).values(), vars(values).values(), strict=True):
            column[rows] = new

    @classmethod
    def joined(cls: type[Table], parts: Sequence[Table]) -> Table:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
