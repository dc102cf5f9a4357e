"""A batch's tables: tidy CSV for scripts, and a workbook for people."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

import numpy as np

from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.tables import Row, Table
from foveate_core.files.exports.workbook import Sheet, write_workbook
from foveate_core.files.names import bare
from foveate_core.jobs.batch.overview import MEASURES, Entry, Failure, Overview
from foveate_core.jobs.batch.records import State
from foveate_core.project.measuring import name_parts
from foveate_core.words import free_name
from foveate_core.work import Work

# A table is known as ours by these first columns.
SUMMARY = ("file", "t", "z", "status", "class", "pixels", "percent", "area_um2", "model", "message")
OBJECTS = ("file", "t", "z", "class", "object", "pixels", "area_um2")
WORKBOOK = "results.xlsx"
BLOCK, MOST_IN_SHEET = 10_000, 20_000  # rows of objects; a workbook is slow to write
TITLES = {*SUMMARY, *OBJECTS, "objects", "doubt", "time_s", "planes", "circularity"}


def write_summary(path: Path, overview: Overview, work: Work) -> None:
    model = overview.batch.model.card.name
    more = ["objects", "doubt", "time_s", *_name_titles(overview)]
    with closing(Table(path, SUMMARY, more)) as table:
        for own in overview.images():
            work.check()
            if isinstance(own, Failure):
                name, blank = own.name, (None,) * 4
                row = (name, None, None, State.FAILED, *blank, model, own.message, None, None, None)
                table.add([(*row, *_name_cells(overview, name))])
                continue
            named = _name_cells(overview, own[0].image.name)
            table.add(
                (
                    *(each.image.name, *each.t_and_z, each.state, kind.name),
                    *(each.figure(measure, kind) for measure in ("pixels", "percent", "area_um2")),
                    *(model, " ".join(each.record.messages), each.figure("objects", kind)),
                    *(round(each.record.doubt, 2), each.seconds, *named),
                )
                for each in own
                for kind in overview.classes
            )
        table.save()


def write_objects(path: Path, overview: Overview, work: Work) -> None:
    titles, _, rows = _objects(overview, work)
    with closing(Table(path, OBJECTS, titles[len(OBJECTS) :])) as table:
        for block in rows:
            table.add(block)
        table.save()


def _objects(overview: Overview, work: Work) -> tuple[list[str], int, Iterator[list[Row]]]:
    """Every column that any image has; the number of rows; and the rows, in blocks."""

    def blocks() -> Iterator[tuple[Entry, int, dict[str, bytes]]]:
        for own in overview.images():
            work.check()
            for each in () if isinstance(own, Failure) else own:
                yield from ((each, *block) for block in each.record.objects.items())

    def rows() -> Iterator[list[Row]]:
        for each, value, columns in blocks():
            blank = np.full(len(columns["pixels"]) // 8, np.nan).tobytes()
            figures = np.column_stack(
                [np.frombuffer(columns.get(m, blank), "<f8") for m in measures]
            )
            start = (each.image.name, *each.t_and_z, names[value])
            named = _name_cells(overview, each.image.name)
            for first in range(0, len(figures), BLOCK):
                own = enumerate(figures[first : first + BLOCK].tolist(), first + 1)
                yield [(*start, k, *row[:2], *named, *row[2:], model) for k, row in own]

    names = {each.value: each.name for each in overview.classes}
    model = overview.batch.model.card.name
    measures, total = dict.fromkeys(OBJECTS[-2:]), 0
    for *_, columns in blocks():
        measures |= dict.fromkeys(columns)
        total += len(columns["pixels"]) // 8
    return [*OBJECTS, *_name_titles(overview), *list(measures)[2:], "model"], total, rows()


def write_spreadsheet(path: Path, overview: Overview, about: list[str], work: Work) -> None:
    measuring = overview.batch.project.measuring
    left_out = {"percent": overview.batch.rules.outside, "objects": measuring.unlisted}
    has_stacks = is_calibrated = is_timed = False
    for own in overview.images():
        if not isinstance(own, Failure):
            has_stacks |= len(own) > 1
            is_calibrated |= own[0].image.pixel_size is not None
            is_timed |= own[0].seconds is not None
    figures = [
        (measure, kind)
        for measure in MEASURES
        for kind in overview.classes
        if (is_calibrated or measure != "area_um2") and kind.value not in left_out.get(measure, ())
    ]
    titles = [f"{kind.name}: {MEASURES[measure].lower()}" for measure, kind in figures]
    places = ["Time point", "Z", *["Time (minutes)"] * is_timed]

    def row(name: str, planes: list[Entry], *where: float | None) -> Row:
        found = [[each.figure(*figure) for each in planes] for figure in figures]
        means = [None if None in own else float(np.mean(own)) for own in found]  # type: ignore[arg-type]
        remarks = [words for each in planes for words in each.record.remarks]
        notes = [words for each in planes for words in each.record.notes]
        doubt = float(np.mean([each.record.doubt for each in planes]))
        state = State.CHECK if remarks else State.OK
        return (
            name,
            *_name_cells(overview, name),
            *where,
            state,
            *means,
            doubt,
            " ".join([*dict.fromkeys(remarks[:2] + notes[:2])]),
        )

    def rows(by_plane: bool) -> Iterator[Row]:
        for own in overview.images():
            work.check()
            if isinstance(own, Failure):
                name, where = own.name, [None] * (len(places) if by_plane else has_stacks)
                blank = [None] * (len(figures) + 1)
                yield name, *_name_cells(overview, name), *where, State.FAILED, *blank, own.message
            elif by_plane:
                for each in own:
                    minutes = each.seconds and each.seconds / 60
                    yield row(each.image.name, [each], *each.t_and_z, *[minutes] * is_timed)
            else:
                yield row(own[0].image.name, own, *[len(own)] * has_stacks)

    first = ["File", *_name_titles(overview)]
    rest = ["Status", *titles, "Doubt (%)", "Message"]
    sheets = [
        Sheet("Images", [*first, *["Planes (figures are means)"] * has_stacks, *rest], rows(False))
    ]
    sheets += [Sheet("Planes", [*first, *places, *rest], rows(True))] * has_stacks
    if overview.batch.has_objects:
        columns, total, blocks = _objects(overview, work)
        elsewhere = Sheet(
            "Objects", ["Objects"], [[f"All {total:,} are in objects.csv, which Excel opens too."]]
        )
        sheets.append(
            elsewhere
            if total > MOST_IN_SHEET
            else Sheet("Objects", columns, chain.from_iterable(blocks))
        )
    sheets.append(Sheet("Methods", ["How these figures were made"], [[words] for words in about]))
    write_workbook(path, sheets)


def workbook_in(out: Path) -> Path:
    """People work in their spreadsheets, so one that was saved again is passed over."""

    def named(stem: str) -> Path:
        return (out / WORKBOOK).with_stem(stem)

    def is_taken(stem: str) -> bool:
        return named(stem).exists() and not is_ours(named(stem))

    return named(free_name(Path(WORKBOOK).stem, is_taken))


def _name_titles(overview: Overview) -> list[str]:
    return [title for title, _ in overview.batch.project.measuring.columns]


def _name_cells(overview: Overview, name: str) -> list[str | None]:
    columns = overview.batch.project.measuring.columns
    parts = name_parts(bare(name)) if columns else {}
    return [parts.get(address) for _, address in columns]
