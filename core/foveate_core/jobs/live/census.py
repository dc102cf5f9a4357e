"""The counted objects of a result as the rows of one table, to point at and to list."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foveate_core.analysis.columns import Table
from foveate_core.analysis.measures import geometry, intensities
from foveate_core.analysis.result import Analysis, Listed
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.runs import Runs
from foveate_core.project.classes import Class
from foveate_core.work import Work


@dataclass(frozen=True, eq=False)
class Census:
    """Rows count from 0, in the order of the objects' ids."""

    analysis: Analysis

    @cached_property
    def _listed(self) -> list[Listed]:
        return self.analysis.listed() if self.analysis.rules.counted else []

    def _parts(self) -> Iterator[tuple[Class, Objects, int]]:
        """Each with its first row."""
        return ((each, own, first - self.analysis.first_id) for each, own, first in self._listed)

    def name_of(self, row: int) -> str:
        """Its class and its id."""
        name = next(each.name for each, own, first in self._parts() if row < first + own.count)
        return f"{name} {self.analysis.first_id + row}"

    def row_at(self, pixel: tuple[int, int]) -> int | None:
        found = ((own.number_at(*pixel), first) for _, own, first in self._parts())
        return next((first + number for number, first in found if number is not None), None)

    def rows_in(self, region: Runs) -> np.ndarray:
        """Of the objects that lie mostly in it."""
        marks = [2 * own.shared(region) > own.pixels for _, own, _ in self._parts()]
        return np.flatnonzero(np.concatenate([np.empty(0, bool), *marks]))

    def objects(self, rows: np.ndarray) -> Objects:
        return Objects.joined(
            [
                own.only(np.isin(first + np.arange(own.count), rows))
                for _, own, first in self._parts()
            ]
        )

    def one(self, row: int) -> Objects:
        """With its children, as it is measured. Quick however many others there are."""
        each, first = next((each, k) for each, own, k in self._parts() if row < k + own.count)
        runs = next(self.analysis.outlined([each]))[1].runs_of(row - first)
        return Objects(runs, np.zeros(len(runs.rows), np.int32), 1)

    def figures(self, row: int) -> dict[str, float]:
        (image, plane), one = self.analysis.frame, self.one(row)
        own = geometry(one, image.metadata.pixel_size) | intensities(one, image, plane)
        return {name: column[0] for name, column in _chief([own]).items()}

    def table(self, work: Work) -> Table:
        """Its first column is the id."""
        tables = list(self.analysis.tables(work).values()) if self._listed else []
        return _chief(tables) if tables else {}


def _chief(tables: list[Table]) -> Table:
    """A batch's figures, with the chief ones first, and each in one unit."""
    known = tables[0]
    area, unit = ("area_um2", "um") if "area_um2" in known else ("pixels", "px")
    means = [name for name in known if name.startswith("mean_")]
    lengths = (f"{name}_{unit}" for name in ("length", "width", "perimeter", "x", "y"))
    rest = (name for name in known if name.startswith(("max_", "total_")))
    names = (name for name in ("id", area, "circularity", *means, *lengths, *rest) if name in known)
    table = {name: np.concatenate([each[name] for each in tables]) for name in names}
    if area == "pixels":  # a parent's area has its children too
        areas = [each.get("area_px", each["pixels"]) for each in tables]
        table[area] = np.concatenate(areas).astype(int)
    return table
