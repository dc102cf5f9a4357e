"""Connected pieces of a class. They are found among runs, so a plane may be of any size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.pixels.box import Shape
from foveate_core.pixels.runs import Runs, overlaps


@dataclass(frozen=True)
class Objects:
    """Numbered from 0, in the order of their first pixels."""

    runs: Runs
    owners: np.ndarray  # the object of each run
    count: int

    @classmethod
    def of(cls, runs: Runs, joins_corners: bool = True) -> "Objects":
        """Pixels that touch at a corner are one object, as in Fiji."""
        return cls(runs, *_join(*runs, int(joins_corners)))

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each object, the sum of a value of each run."""
        return np.bincount(self.owners, values, self.count)

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.total(self.runs.lengths).astype(np.int64)

    def on_border(self, shape: Shape) -> np.ndarray:
        rows, starts, ends = self.runs
        return (
            self.total((rows == 0) | (rows == shape[0] - 1) | (starts == 0) | (ends == shape[1]))
            > 0
        )

    def shared(self, other: Runs) -> np.ndarray:
        """The pixels that each object has in common with a region."""
        own, _, common = overlaps(self.runs, other)
        return np.bincount(self.owners[own], common.lengths, self.count)

    def chosen(self, marks: np.ndarray) -> Runs:
        """The runs of the marked objects."""
        return self.runs.at(marks[self.owners])

    def at(self, row: int, column: int) -> Runs:
        """The object on a pixel; empty if there is none."""
        return self.chosen(
            self.shared(Runs(*np.array([[row], [column], [column + 1]], np.int32))) > 0
        )

    def runs_of(self, number: int) -> Runs:
        order, starts = self._grouped
        return self.runs.at(order[starts[number] : starts[number + 1]])

    @cached_property
    def _grouped(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.owners, kind="stable")
        return order, np.searchsorted(self.owners[order], np.arange(self.count + 1))


@kernel
def _join(
    rows: np.ndarray, starts: np.ndarray, ends: np.ndarray, reach: int
) -> tuple[np.ndarray, int]:
    """Union-find, in which a run always points to an earlier one of its object."""
    parents, above = np.arange(len(rows), dtype=np.int32), 0
    for run in range(len(rows)):
        while rows[above] < rows[run] - 1 or (
            rows[above] < rows[run] and ends[above] + reach <= starts[run]
        ):
            above += 1
        other = above
        while rows[other] < rows[run] and starts[other] < ends[run] + reach:
            one, two = run, other
            while parents[one] != one:
                parents[one] = parents[parents[one]]
                one = parents[one]
            while parents[two] != two:
                parents[two] = parents[parents[two]]
                two = parents[two]
            parents[max(one, two)] = min(one, two)
            other += 1
    count = 0
    for run in range(len(rows)):
        is_first = parents[run] == run
        parents[run] = count if is_first else parents[parents[run]]
        count += is_first
    return parents, count
