"""A batch's CSV tables of kinds and of regions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from foveate_core.analysis.scale import OF_STACKS
from foveate_core.files.exports.columns import Row
from foveate_core.files.exports.tables import Table
from foveate_core.jobs.batch.overview import Entry, Failure, Overview
from foveate_core.jobs.batch.records import State
from foveate_core.jobs.batch.reporting.tables import Cells, name_cells, name_titles
from foveate_core.words import free_name
from foveate_core.work import Work

_PLACE = "file", "t", "z", "region", "status", "class"
KINDS = (*_PLACE, "kind", "objects", "percent_objects", "per_mm2", "time_s", "model")
REGIONS = (
    *(*_PLACE, "pixels", "percent", "area_um2", "objects", "median_area_um2", "median_pixels"),
    *("per_mm2", "measured_um2", "time_s", "model"),
)


def write_kinds(path: Path, overview: Overview, work: Work) -> None:
    """A row for each kind in the whole frame, whose region is blank, and in each region."""
    rules = overview.batch.rules

    def cells(entry: Entry) -> Iterator[Cells]:
        for region in (None, *entry.regions):
            for of in rules.counted:
                for kind in rules.counting(of.value).kinds:
                    names: Cells = {"class": of.name, "kind": kind.name}
                    names["region"] = region.name if region else None
                    own = map(entry.scale.name, KINDS[7:-2])
                    yield {n: entry.figure(n, of, kind, region) for n in own} | names

    _write(path, KINDS, cells, overview, work)


def write_regions(path: Path, overview: Overview, work: Work) -> None:
    """A row for each class in each region that a frame has."""

    def cells(entry: Entry) -> Iterator[Cells]:
        for region in entry.regions:
            for of in overview.classes:
                own = map(entry.scale.name, REGIONS[6:-2])
                figures: Cells = {n: entry.figure(n, of, None, region) for n in own}
                yield figures | {"region": region.name, "class": of.name}

    _write(path, REGIONS, cells, overview, work)


def _write(
    path: Path,
    columns: Sequence[str],
    cells_of: Callable[[Entry], Iterable[Cells]],
    overview: Overview,
    work: Work,
) -> None:
    def row(name: str, cells: Cells) -> Row:
        cells |= {"file": name, "model": overview.batch.model.card.name}
        return *map(cells.get, columns), *name_cells(overview, name)

    if overview.has_volumes:
        columns = *columns, *filter(None, map(OF_STACKS.get, columns))
    own_titles = [free_name(each, columns.__contains__) for each in name_titles(overview)]
    with closing(Table(path, columns, own_titles)) as table:
        for own in overview.images():
            work.check()
            if isinstance(own, Failure):
                table.add([row(own.name, {"status": State.FAILED})])
                continue
            for each in own:
                (t, z), name = each.t_and_z, each.image.name
                place: Cells = {"t": t, "z": z, "time_s": each.seconds, "status": each.state}
                table.add(row(name, cells | place) for cells in cells_of(each))
        table.save()
