"""A batch's workbook: its figures as people read them."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from foveate_core.analysis.columns import chief_names, column
from foveate_core.analysis.figures import Figure, figures_for
from foveate_core.files.exports.columns import Columns, Row
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.exports.workbook import MOST_ROWS, Sheet, write_workbook
from foveate_core.jobs.batch.overview import Entry
from foveate_core.jobs.batch.records import State
from foveate_core.jobs.batch.reporting.group_tables import group_sheets
from foveate_core.jobs.batch.reporting.measures import Measure, usual_means
from foveate_core.jobs.batch.reporting.study import Amounts, Study
from foveate_core.jobs.batch.reporting.tables import later, name_cells, name_titles, object_rows
from foveate_core.jobs.batch.reporting.track_tables import track_rows
from foveate_core.words import free_name
from foveate_core.work import Work

WORKBOOK = "results.xlsx"


def write_spreadsheet(path: Path, study: Study, about: list[str], work: Work) -> None:
    sheets = [*group_sheets(study, work), *_of_images(study, work)]
    if study.rules.measuring.regions:
        sheets.append(_regions(study, work))
    if study.rules.is_tracked:
        sheets.append(_tracks(study, work))
    if study.overview.batch.has_objects:
        sheets.append(_objects(study, work))
    sheets.append(Sheet("Methods", ["How these figures were made"], [[words] for words in about]))
    write_workbook(path, sheets)


def past_excel(study: Study) -> list[str]:
    """What the user must be told, if there are too many objects."""
    words = (
        f"There are {study.objects:,} objects, and Excel opens at most {MOST_ROWS:,} rows. So the "
        "workbook does not list them, and Excel would cut objects.csv short: open that in R or "
        "Python, or segment the folder in parts. All other figures include every object."
    )
    return [words] * (study.overview.batch.has_objects and study.objects > MOST_ROWS)


def _of_images(study: Study, work: Work) -> list[Sheet]:
    """Where images have several frames, also a sheet of those."""
    overview, entries, has_series = study.overview, study.entries, study.has_series
    measures = _usual(study)
    amounts = study.amounts(measures, work)
    is_timed = any(each.seconds is not None for each in entries)
    places = [*_place_titles(study), *["Time (minutes)"] * is_timed]

    def rows(by_frame: bool) -> Iterator[Row]:
        for own in study.images:
            work.check()
            name = entries[own[0]].image.name if isinstance(own, range) else own.name
            start = name, *name_cells(overview, name)
            if not isinstance(own, range):
                where = [None] * (len(places) if by_frame else has_series)
                yield *start, *where, State.FAILED, *[None] * (len(measures) + 1), own.message
            elif by_frame:
                for k, each in zip(own, entries[own.start : own.stop], strict=True):
                    minutes = [each.seconds and each.seconds / 60] * is_timed
                    yield *start, *_place(study, each), *minutes, *cells(slice(k, k + 1))
            else:
                yield *start, *[len(own)] * has_series, *cells(slice(own.start, own.stop))

    def cells(own: slice) -> Row:
        """From the status to the message."""
        frames = entries[own]
        remarks = frames[0].image.remarks if len(frames) > 1 else frames[0].record.remarks
        notes = [words for each in frames for words in each.record.notes]
        doubts = [each.record.doubt for each in frames if not each.record.is_missing]
        return (
            State.CHECK if remarks else State.OK,
            *(_figure(m, a, own, frames[0]) for m, a in zip(measures, amounts, strict=True)),
            fmean(doubts) if doubts else None,
            " ".join(remarks[:2] + [*dict.fromkeys(notes)][:3]),
        )

    first = ["File", *name_titles(overview)]
    rest = ["Status", *(each.title for each in measures), "Doubt (%)", "Message"]
    title = "Slices" if study.is_sliced else "Time points"
    means = [f"{title} (figures are means)"] * has_series
    images = Sheet("Images", [*first, *means, *rest], rows(False))
    return [images, *[Sheet(title, [*first, *places, *rest], rows(True))] * has_series]


def _place_titles(study: Study) -> list[str]:
    return ["Time point"] * study.is_timed + ["Z"] * study.is_sliced


def _place(study: Study, entry: Entry) -> list[int | None]:
    t, z = entry.t_and_z
    return [*[t] * study.is_timed, *[z] * study.is_sliced]


def _usual(study: Study) -> list[Measure]:
    return [*figures_for(study.rules, study.scales), *usual_means(study.measures)]


def _figure(measure: Measure, amounts: Amounts, frames: slice, first: Entry) -> float | None:
    """One frame's is just what summary.csv has."""
    per = amounts.per[frames]
    if isinstance(measure, Figure) and (len(per) == 1 or not per.any()):
        return first.figure(*measure)
    return float(amounts.values[frames].sum() / per.sum()) if per.any() else None


def _regions(study: Study, work: Work) -> Sheet:
    """A row for each region of each frame."""
    rules, overview = study.rules, study.overview
    names = sorted({each.name("measured_um2") for each in study.scales if each.microns})
    area = [Figure(name, rules.classes[0]) for name in names]
    figures = figures_for(rules, study.scales)
    means = {r: usual_means(study.measures, r) for r in rules.measuring.regions}
    study.amounts([each for own in means.values() for each in own], work)  # in one reading
    found = {r: [each.each for each in study.amounts(own, work)] for r, own in means.items()}

    def rows() -> Iterator[Row]:
        for k, each in enumerate(study.entries):
            work.check()
            name = each.image.name
            start = name, *name_cells(overview, name), *_place(study, each)
            for region in each.regions:
                cells = (each.figure(*f._replace(region=region)) for f in (*area, *figures))
                yield *start, region.name, each.state, *cells, *(own[k] for own in found[region])

    first = ["File", *name_titles(overview), *_place_titles(study), "Region", "Status"]
    titles = [each.title for each in _usual(study)]
    return Sheet("Regions", [*first, *(column(each.name).title for each in area), *titles], rows())


def _tracks(study: Study, work: Work) -> Sheet:
    columns, total, blocks = track_rows(study.overview, work)
    if total > MOST_ROWS:
        words = f"There are {total:,} tracks, which is more than Excel opens. See tracks.csv."
        return Sheet("Tracks", ["Tracks"], [[words]])
    is_metric = "path_um" in columns
    order = sorted(columns, key=lambda name: (name == "model", is_metric and "_px" in name))
    return _readable("Tracks", study, columns, order, blocks, total)


def _objects(study: Study, work: Work) -> Sheet:
    if words := past_excel(study):
        return Sheet("Objects", ["Objects"], [words])
    columns, total, blocks = object_rows(study.overview, work)

    def checked() -> Iterator[Columns]:
        done = 0
        for block in blocks:
            work.report((done := done + block.length) / total)
            yield block

    measured = dict.fromkeys(name for own in study.columns.values() for name in own)
    has_z = any(each.image.slices > 1 for each in study.entries)
    first = ["file", *name_titles(study.overview), *["t"] * study.is_timed, *["z"] * has_z]
    first += ["class", "object", "track", "parent_track"]
    order = [*first, *chief_names(measured), *measured, "model"]
    return _readable("Objects", study, columns, order, checked(), total)


def _readable(
    name: str,
    study: Study,
    columns: list[str],
    order: list[str],
    blocks: Iterator[Columns],
    length: int,
) -> Sheet:
    """Those of a CSV table's columns that are in `order`, with titles in words."""
    own = name_titles(study.overview)
    renamed = dict(zip(own, later(study.overview, own), strict=True))  # ours, beside the user's
    former = {new: old for old, new in renamed.items()}
    both = (k for each in order for k in (each, renamed.get(each, each)))
    names = [k for k in dict.fromkeys(both) if k in columns]
    titles = [k if k in own else column(former.get(k, k)).title for k in names]
    places = [*map(columns.index, names)]
    return Sheet(name, titles, blocks=(each.picked(places) for each in blocks), length=length)


def workbook_in(out: Path) -> Path:
    """People work in their spreadsheets, so one that was saved again is passed over."""

    def named(stem: str) -> Path:
        return (out / WORKBOOK).with_stem(stem)

    def is_taken(stem: str) -> bool:
        return named(stem).exists() and not is_ours(named(stem))

    return named(free_name(Path(WORKBOOK).stem, is_taken))
