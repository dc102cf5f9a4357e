"""A batch's tidy CSV tables, for scripts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from foveate_core.analysis.columns import NAMED, OF_CLASSES, OF_COUNTED, is_later
from foveate_core.analysis.figures import Figure
from foveate_core.analysis.scale import Scale
from foveate_core.files.exports.columns import Column, Columns, Row
from foveate_core.files.exports.tables import Table
from foveate_core.jobs.batch.overview import Entry, Failure, Overview
from foveate_core.jobs.batch.records import State
from foveate_core.project.rules import Rules
from foveate_core.words import free_name
from foveate_core.work import Work

# Scripts may know columns by their places, so new ones go at the end.
SUMMARY = (
    *("file", "t", "z", "status", "class", "pixels", "percent", "area_um2", "model", "message"),
    *("objects", "doubt", "time_s"),
)
OBJECTS, LAST_OF_OBJECTS = ("file", "t", "z", "class", "object", "pixels", "area_um2"), ("id",)
OF_STACK = "objects", "volume_um3", "voxels", "percent", "median_volume_um3"
BLOCK = 10_000  # rows of objects

Cells = dict[str, str | float | None]


def write_summary(path: Path, overview: Overview, work: Work) -> None:
    write_rows(path, SUMMARY, *summary_rows(overview, work))


def write_rows(
    path: Path, first: Sequence[str], titles: Sequence[str], blocks: Iterable[Iterable[Row]]
) -> None:
    """The titles begin with those that are always `first`."""
    with closing(Table(path, first, titles[len(first) :])) as table:
        for block in blocks:
            table.add(block)
        table.save()


def summary_rows(overview: Overview, work: Work) -> tuple[list[str], Iterator[list[Row]]]:
    last = [each.name for each in OF_COUNTED if overview.batch.rules.counted]
    last += [f"stack_{name}" for name in OF_STACK] * overview.has_volumes
    model = overview.batch.model.card.name

    def row(name: str, cells: Cells) -> Row:
        cells |= {"file": name, "model": model}
        return *map(cells.get, SUMMARY), *name_cells(overview, name), *map(cells.get, last)

    def rows() -> Iterator[list[Row]]:
        for own in overview.images():
            work.check()
            if isinstance(own, Failure):
                yield [row(own.name, {"status": State.FAILED, "message": own.message})]
            else:
                yield [row(each.image.name, cells) for each in own for cells in _rows(each)]

    return [*SUMMARY, *name_titles(overview), *later(overview, last)], rows()


def _rows(entry: Entry) -> Iterator[Cells]:
    """One for each plane and class. Those of a z-stack also have the figures of all of it."""
    (t, first), record, rules = entry.t_and_z, entry.record, entry.rules
    scale = Scale.given(entry.image.pixel_size, None, 1)
    for z, part in enumerate(record.slices or [record.whole], first or 1):
        for of in rules.classes:
            names = (each.name for each in (*OF_CLASSES, *OF_COUNTED) if not record.is_missing)
            yield {
                "t": t,
                "z": z,
                "time_s": entry.seconds,
                "status": entry.state,
                "message": " ".join(record.messages),
                "doubt": None if record.is_missing else round(record.doubt, 2),
                "class": of.name,
                **{name: Figure(name, of).value(part, scale, rules) for name in names},
                **{f"stack_{name}": entry.figure(name, of) for name in OF_STACK if record.slices},
            }


def write_objects(path: Path, overview: Overview, work: Work) -> None:
    titles, _, rows = object_rows(overview, work)
    write_rows(path, OBJECTS, titles, rows)


def object_rows(overview: Overview, work: Work) -> tuple[list[str], int, Iterator[Columns]]:
    """Every column that any image has; the number of rows; and the rows, in blocks."""

    def blocks() -> Iterator[tuple[Entry, int, dict[str, bytes]]]:
        for own in overview.images():
            work.check()
            for each in () if isinstance(own, Failure) else own:
                yield from ((each, *block) for block in each.record.objects.items())

    def rows() -> Iterator[Columns]:
        for each, value, columns in blocks():
            t, z = each.t_and_z
            named, count = name_cells(overview, each.image.name), len(columns["pixels"]) // 8
            for first in range(0, count, BLOCK):
                own = slice(first, min(first + BLOCK, count))
                cells = (
                    each.image.name,
                    t,
                    z or np.frombuffer(columns["z_px"], "<f8")[own] // 1 + 1,
                    classes[value],
                    np.arange(own.start, own.stop) + 1,
                    *(_column(columns, name, own, rules) for name in sizes),
                    *named,
                    *(_column(columns, name, own, rules) for name in others),
                    model,
                    *(_column(columns, name, own, rules) for name in last),
                )
                yield Columns(own.stop - first, cells)

    rules, model, sizes = overview.batch.rules, overview.batch.model.card.name, OBJECTS[-2:]
    classes = {each.value: each.name for each in overview.classes}
    measures, total = dict[str, None](), 0
    for *_, columns in blocks():
        measures |= dict.fromkeys(columns)
        total += len(columns["pixels"]) // 8
    named = [each.name for each in NAMED if rules.counted or each.name in measures]
    last = list(dict.fromkeys([*LAST_OF_OBJECTS, *named, *filter(is_later, measures)]))
    others = [name for name in measures if name not in (*sizes, *last)]
    titles = [*OBJECTS, *name_titles(overview), *others, "model", *later(overview, last)]
    return titles, total, rows()


def _column(columns: dict[str, bytes], name: str, rows: slice, rules: Rules) -> Column:
    if name not in columns:
        return None
    values = np.frombuffer(columns[name], "<f8")[rows]
    return [*map(rules.names(name).get, values.tolist())] if name in ("kind", "region") else values


def name_titles(overview: Overview) -> list[str]:
    """Of the user's own columns: from file names, and from a sample sheet."""
    return overview.batch.samples.titles


def name_cells(overview: Overview, name: str) -> list[str | None]:
    return list(overview.batch.samples.cells(name).values())


def later(overview: Overview, titles: Sequence[str]) -> list[str]:
    """A project's own column keeps its title, if it had that before Foveate did."""
    return [free_name(each, name_titles(overview).__contains__) for each in titles]
