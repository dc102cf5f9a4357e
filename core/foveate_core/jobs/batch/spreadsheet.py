"""A batch's workbook: its figures as people read them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

from foveate_core.analysis.columns import column
from foveate_core.analysis.figures import Figure, figures_for
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.tables import Row
from foveate_core.files.exports.workbook import Sheet, write_workbook
from foveate_core.jobs.batch.overview import Entry, Failure, Overview
from foveate_core.jobs.batch.records import State
from foveate_core.jobs.batch.tables import name_cells, name_titles, object_rows
from foveate_core.words import free_name
from foveate_core.work import Work

WORKBOOK = "results.xlsx"
MOST_IN_SHEET = 20_000  # rows of objects; a workbook is slow to write


def write_spreadsheet(path: Path, overview: Overview, about: list[str], work: Work) -> None:
    has_stacks = is_calibrated = is_timed = False
    for own in overview.images():
        if not isinstance(own, Failure):
            has_stacks |= len(own) > 1
            is_calibrated |= own[0].image.pixel_size is not None
            is_timed |= own[0].seconds is not None
    figures = figures_for(overview.batch.rules, is_calibrated)
    places = ["Time point", "Z", *["Time (minutes)"] * is_timed]

    def rows(by_plane: bool) -> Iterator[Row]:
        for own in overview.images():
            work.check()
            name = own.name if isinstance(own, Failure) else own[0].image.name
            start = name, *name_cells(overview, name)
            if isinstance(own, Failure):
                where = [None] * (len(places) if by_plane else has_stacks)
                yield *start, *where, State.FAILED, *[None] * (len(figures) + 1), own.message
            elif by_plane:
                for each in own:
                    minutes = [each.seconds and each.seconds / 60] * is_timed
                    yield *start, *each.t_and_z, *minutes, *_cells([each], figures)
            else:
                yield *start, *[len(own)] * has_stacks, *_cells(own, figures)

    first = ["File", *name_titles(overview)]
    rest = ["Status", *(each.title for each in figures), "Doubt (%)", "Message"]
    sheets = [
        Sheet("Images", [*first, *["Planes (figures are means)"] * has_stacks, *rest], rows(False))
    ]
    sheets += [Sheet("Planes", [*first, *places, *rest], rows(True))] * has_stacks
    if overview.batch.rules.measuring.regions:
        sheets.append(_regions(overview, is_calibrated, has_stacks, work))
    if overview.batch.has_objects:
        sheets.append(_objects(overview, work))
    sheets.append(Sheet("Methods", ["How these figures were made"], [[words] for words in about]))
    write_workbook(path, sheets)


def _cells(planes: Sequence[Entry], figures: Sequence[Figure]) -> Row:
    """From the status to the message."""
    found = ([each.figure(*figure) for each in planes] for figure in figures)
    known = ([value for value in own if value is not None] for own in found)
    remarks = [words for each in planes for words in each.record.remarks]
    notes = [words for each in planes for words in each.record.notes]
    return (
        State.CHECK if remarks else State.OK,
        *(fmean(own) if own else None for own in known),
        fmean(each.record.doubt for each in planes),
        " ".join([*dict.fromkeys(remarks)][:2] + [*dict.fromkeys(notes)][:3]),
    )


def _regions(overview: Overview, is_calibrated: bool, has_stacks: bool, work: Work) -> Sheet:
    """A row for each region of each plane."""
    rules = overview.batch.rules
    area = [Figure("measured_um2", rules.classes[0])] * is_calibrated
    figures = figures_for(rules, is_calibrated)

    def rows() -> Iterator[Row]:
        for own in overview.images():
            work.check()
            for each in () if isinstance(own, Failure) else own:
                name = each.image.name
                start = name, *name_cells(overview, name), *each.t_and_z * has_stacks
                for region in each.regions:
                    cells = (each.figure(*f._replace(region=region)) for f in (*area, *figures))
                    yield *start, region.name, each.state, *cells

    first = ["File", *name_titles(overview), *["Time point", "Z"] * has_stacks, "Region", "Status"]
    titles = [*(column(each.name).title for each in area), *(each.title for each in figures)]
    return Sheet("Regions", [*first, *titles], rows())


def _objects(overview: Overview, work: Work) -> Sheet:
    columns, total, blocks = object_rows(overview, work)
    if total <= MOST_IN_SHEET:
        return Sheet("Objects", columns, chain.from_iterable(blocks))
    words = f"All {total:,} are in objects.csv, which Excel opens too."
    return Sheet("Objects", ["Objects"], [[words]])


def workbook_in(out: Path) -> Path:
    """People work in their spreadsheets, so one that was saved again is passed over."""

    def named(stem: str) -> Path:
        return (out / WORKBOOK).with_stem(stem)

    def is_taken(stem: str) -> bool:
        return named(stem).exists() and not is_ours(named(stem))

    return named(free_name(Path(WORKBOOK).stem, is_taken))
