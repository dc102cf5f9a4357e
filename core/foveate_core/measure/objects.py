"""Connected pieces of a class. They are found among runs, so a plane may be of any size."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foveate_core.project.runs import FAR, Runs, counting


def neighbours(runs: Runs, shift: int, reach: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a run and one in the next row that lies under it, once that is moved right by
    `shift` and lengthened by `reach` at each end."""
    first = np.searchsorted(
        runs.places(runs.ends), runs.places(runs.starts + shift - reach) + FAR, "right"
    )
    last = np.searchsorted(runs.places(runs.starts), runs.places(runs.ends + shift + reach) + FAR)
    upper, step = counting(last - first)
    return upper, first[upper] + step


@dataclass(frozen=True)
class Objects:
    """Numbered from 0, in the order of their first pixels."""

    runs: Runs
    owners: np.ndarray  # the object of each run
    count: int

    @classmethod
    def of(cls, runs: Runs, joins_corners: bool = True) -> "Objects":
        """Pixels that touch at a corner are one object, as in Fiji."""
        from scipy.sparse import coo_array  # slow to import
        from scipy.sparse.csgraph import connected_components

        if not (size := len(runs.rows)):
            return cls(runs, np.empty(0, np.int32), 0)
        pairs = neighbours(runs, 0, int(joins_corners))
        links = coo_array((np.ones(len(pairs[0]), bool), pairs), (size, size))
        count, owners = connected_components(links, directed=False)
        return cls(runs, owners, count)

    def total(self, values: np.ndarray) -> np.ndarray:
        """For each object, the sum of a value of each run."""
        return np.bincount(self.owners, values, self.count)

    @cached_property
    def pixels(self) -> np.ndarray:
        return self.total(self.runs.lengths).astype(np.int64)

    def runs_of(self, number: int) -> Runs:
        order, starts = self._grouped
        return self.runs.at(order[starts[number] : starts[number + 1]])

    @cached_property
    def _grouped(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.owners, kind="stable")
        return order, np.searchsorted(self.owners[order], np.arange(self.count + 1))
