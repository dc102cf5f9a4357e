"""Many rows of a table, held by column so that their numbers are printed a row at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

Cell = str | float | None
Row = Sequence[Cell]
Column = np.ndarray | list[Cell] | Cell  # or the one cell that all rows have


@dataclass(frozen=True)
class Columns:
    length: int
    columns: Sequence[Column]

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Columns":
        return cls(len(rows), [*map(list, zip(*rows, strict=True))])

    def __iter__(self) -> Iterator[Row]:
        return zip(*map(self._cells, self.columns), strict=True)

    def picked(self, places: Sequence[int]) -> "Columns":
        return Columns(self.length, [self.columns[k] for k in places])

    def printed(
        self, row: Callable[[list[str]], str], cell: Callable[[Cell], str], form: str, most: float
    ) -> str:
        """`row` joins what `cell` prints. The % `form` does as well for numbers below `most`."""
        forms, values = [], list[list[object]]()
        for own in self.columns:
            if not isinstance(own, np.ndarray | list):
                forms.append(cell(own).replace("%", "%%"))
            elif isinstance(own, np.ndarray) and np.abs(own).max(initial=0) < most:  # and no NaN
                forms.append(form)
                values.append((own + 0.0).tolist())  # or -0 would keep its sign
            else:
                forms.append("%s")
                values.append([*map(cell, self._cells(own))])
        rows = zip(*values, strict=True) if values else repeat((), self.length)
        return "".join(map(row(forms).__mod__, rows))

    def _cells(self, own: Column) -> list[Cell]:
        if isinstance(own, np.ndarray):
            return list(own.tolist())
        return own if isinstance(own, list) else [own] * self.length
