"""The counted objects of a result as the rows of one table, to point at and to list."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foveate_core.analysis.columns import Table, chief_names
from foveate_core.analysis.measures import intensities, shapes
from foveate_core.analysis.result import Analysis, Listed
from foveate_core.analysis.tracking.summary import object_columns
from foveate_core.analysis.tracking.tracks import Tracks
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.runs import LAYER, Runs
from foveate_core.project.classes import Class
from foveate_core.project.counting import Counting
from foveate_core.viewing.numerals import amount
from foveate_core.work import Work


@dataclass(frozen=True, eq=False)
class Census:
    """Rows count from 0, in the order of the objects' ids."""

    analysis: Analysis
    tracks: Tracks | None = None  # of its movie, if they are of these very objects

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

    def row_at(self, plane: int, pixel: tuple[int, int]) -> int | None:
        if plane not in (planes := self.analysis.frame.planes):
            return None
        voxel = planes.index(plane) * LAYER + pixel[0], pixel[1]
        found = ((own.number_at(*voxel), first) for _, own, first in self._parts())
        return next((first + number for number, first in found if number is not None), None)

    def rows_in(self, region: Runs) -> np.ndarray:
        """Of the objects that lie mostly in it."""
        marks = [own.lie_in(region) for _, own, _ in self._parts()]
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

    def figures(self, row: int) -> dict[str, str]:
        """Of an object that nothing more is asked about, without measuring all the others."""
        each, number = next((c, row - k) for c, own, k in self._parts() if row < k + own.count)
        rules, frame = self.analysis.rules, self.analysis.frame
        if rules.counting(each.value) != Counting(each.value) or rules.children(each.value):
            own = self.analysis.measurer(Work(1)).table(each.value)
        else:
            one, number = self.one(row), 0
            own = shapes(one, frame) | intensities(one, frame)
        table = _chief([{name: own[name][number : number + 1] for name in own if name != "id"}])
        return {name: self.words(name, column[0]) for name, column in table.items()}

    def table(self, work: Work) -> Table:
        """Its first column is the id."""
        tables = list(self.analysis.tables(work).values()) if self._listed else []
        table = _chief(tables) if tables else {}
        if table and self.tracks:
            ids = table["id"]
            own = object_columns(self.tracks, self.analysis.frame.t)
            numbers = {k: own[k][ids.astype(int) - 1] for k in ("track", "parent_track")}
            table = {"id": ids} | numbers | table
        return table

    def words(self, name: str, value: float) -> str:
        """A kind, a region or a parent by its name, and nothing for a blank."""
        if np.isnan(value):
            return ""
        if name == "parent":
            return self.name_of(int(value) - self.analysis.first_id)
        if name in ("kind", "region"):
            return self.analysis.rules.names(name)[int(value)]
        is_whole = name.startswith(("count_", "children_px_", "pixels", "track", "parent_track"))
        return amount(int(value) if is_whole else value)


def _chief(tables: list[Table]) -> Table:
    """Of all classes together. A parent's pixels are with its children's here."""
    tables = [each | {"pixels": each.get("area_px", each["pixels"])} for each in tables]
    names = chief_names(dict.fromkeys(k for each in tables for k in each if k != "area_px"))
    return {
        k: np.concatenate([own.get(k, np.nan * own["pixels"]) for own in tables]) for k in names
    }
