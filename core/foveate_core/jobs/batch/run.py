"""A whole batch, from its files to its tables."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import flush, require_writable
from foveate_core.jobs.batch.assistants import are_worthwhile, hired, with_help
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.earlier import REPORT, Earlier
from foveate_core.jobs.batch.folder import SIGN, Folder, locked
from foveate_core.jobs.batch.one_file import process, tried, unchanged
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.records import Finished, State, files_of, record_path
from foveate_core.jobs.batch.reporting.methods import methods_with_references
from foveate_core.jobs.batch.reporting.part_tables import write_kinds, write_regions
from foveate_core.jobs.batch.reporting.report import write_report
from foveate_core.jobs.batch.reporting.spreadsheet import WORKBOOK, past_excel, write_spreadsheet
from foveate_core.jobs.batch.reporting.study import Study
from foveate_core.jobs.batch.reporting.tables import write_objects, write_summary
from foveate_core.jobs.batch.reporting.track_tables import nothing_tracked, write_tracks
from foveate_core.jobs.kinds import with_kinds
from foveate_core.jobs.outputs import write_legend
from foveate_core.project.measuring import Measuring
from foveate_core.project.outputs import Output
from foveate_core.work import Work

Ends = Generator[tuple[int, Finished], None, None]  # each input's index with its end, in any order
Runner = Callable[[Batch, Folder, Sequence[Input], Work], Ends]


def run_here(batch: Batch, folder: Folder, inputs: Sequence[Input], work: Work) -> Ends:
    count = work.threads if are_worthwhile(batch, inputs, work) else 0
    with hired(count, batch, folder, work) as assistants:
        do = with_help(assistants, partial(process, batch, folder))
        with closing(work.spread(do, inputs)) as ends:
            yield from enumerate(ends)


def run_batch(
    batch: Batch,
    inputs: Sequence[Input],
    has_report: bool,
    on_finished: Callable[[int, Finished], object],
    work: Work,
    runner: Runner = run_here,
) -> Overview:
    """A result that is still true is not made again. Whatever is in the way stops it at once."""
    require_writable(batch.out / Output.LABELS)
    batch = replace(batch, project=with_kinds(batch.project, work.quiet()))
    _ = batch.segmenter  # a damaged model is one message, not one for each file
    with locked(batch.out):
        earlier = Earlier(batch.out)
        has_report |= REPORT in earlier.extras
        batch = _with_extras(batch, earlier, has_report)
        tables = _tables_of(batch, has_report)
        earlier.require_room(tables)
        # A mistyped input, or the wrong project, must not disturb earlier results.
        if (earlier.tables or earlier.note) and (failures := _if_all_fail(batch, inputs, work)):
            for index, end in enumerate(failures):
                on_finished(index, end)
            return Overview(batch, inputs, failures)
        with Folder.begun(batch.out, earlier.aside_name) as first:
            folder = earlier.make_way(batch, first, work)
            ends = _brought_up(batch, folder, inputs, on_finished, work.part(0, 0.97), runner)
            overview = Overview(batch, inputs, ends)
            if earlier.note and earlier.has_tables(overview, tables, work):
                overview = replace(overview, warnings=earlier.note.warnings)
            else:
                overview = _draft_tables(overview, folder, has_report, work.part(0.97, 1))
                earlier.renew_tables(overview, folder, tables, work)
    kept = next((each.aside for each in (first, folder) if each.aside.exists()), None)
    return replace(overview, kept=kept)


def _brought_up(
    batch: Batch,
    folder: Folder,
    inputs: Sequence[Input],
    on_finished: Callable[[int, Finished], object],
    work: Work,
    runner: Runner,
) -> list[Finished]:
    """One thread takes the glances: they are nearly all Python, for which threads would queue."""
    ends: dict[int, Finished] = {}
    for index, each in enumerate(inputs):
        work.report(len(ends) / len(inputs))
        if end := unchanged(batch, folder, each, work):
            ends[index] = end
            on_finished(index, end)
    due = [index for index in range(len(inputs)) if index not in ends]
    if due:
        rest = work.part(len(ends) / len(inputs), 1)
        with closing(runner(batch, folder, [inputs[k] for k in due], rest)) as running:
            for k, end in running:
                ends[due[k]] = end
                on_finished(due[k], end)
    records = (record_path(folder.path, inputs[k].stem) for k in due)
    flush([folder.path / name for path in records for name in files_of(path)], work)
    return [ends[index] for index in range(len(inputs))]


def regrouped(overview: Overview, groups: Measuring, work: Work) -> Overview:
    """Write a finished batch's tables anew, with the columns and the grouping of `groups`. Nothing
    is segmented, so its figures stay as they are whatever has become of the project."""
    out, project = overview.batch.out, overview.batch.project
    measuring = replace(project.measuring, columns=groups.columns, grouping=groups.grouping)
    require_writable(out)
    with locked(out):
        earlier, keys = Earlier(out), {end.key for end in overview.finished} - {""}
        rows = earlier.note.rows if earlier.note and not (out / SIGN).exists() else []
        if {end.key for *_, end in rows} - {""} != keys:
            raise FoveateError(f'Another batch has since run in "{out}". Run this one again.')
        has_report = REPORT in earlier.extras
        batch = replace(overview.batch, project=replace(project, measuring=measuring))
        batch = replace(batch, has_objects=batch.has_objects or "objects.csv" in earlier.extras)
        earlier.require_room(tables := _tables_of(batch, has_report))
        with Folder.begun(out, earlier.aside_name, has_sign=False) as folder:
            new = _draft_tables(replace(overview, batch=batch), folder, has_report, work)
            earlier.regroup_tables(measuring, folder, tables, work.quiet())
    return replace(new, kept=folder.aside if folder.aside.exists() else None)


def _tables_of(batch: Batch, has_report: bool) -> list[str]:
    """Besides the workbook."""
    tables = ["summary.csv", "legend.csv"]
    tables += ["objects.csv"] * batch.has_objects + [REPORT] * has_report
    tables += ["tracks.csv"] * batch.rules.is_tracked
    tables += ["kinds.csv"] * bool(batch.rules.kinds)
    return tables + ["regions.csv"] * bool(batch.rules.measuring.regions)


def _with_extras(batch: Batch, earlier: Earlier, has_report: bool) -> Batch:
    outputs = batch.outputs | {each for each in Output if each in earlier.extras}
    if not batch.rules.is_tracked:
        outputs -= {Output.CTC}
    if has_report and batch.rules.counted:  # its pictures show each object
        outputs |= {Output.IDS}
    has_objects = batch.has_objects or "objects.csv" in earlier.extras
    return replace(batch, outputs=outputs - {Output.LABELS}, has_objects=has_objects)


def _if_all_fail(batch: Batch, inputs: Sequence[Input], work: Work) -> list[Finished]:
    failures = []
    for each in inputs:
        work.check()
        if (end := tried(batch, each, work)).state is not State.FAILED:
            return []
        failures.append(end)
    return failures


def _draft_tables(overview: Overview, folder: Folder, has_report: bool, work: Work) -> Overview:
    batch, card, study = overview.batch, overview.batch.model.card, Study.of(overview, work)
    with folder.drafting() as drafts:
        write_summary(drafts / "summary.csv", overview, work)
        write_legend(drafts / "legend.csv", card.classes)
        if batch.has_objects:
            write_objects(drafts / "objects.csv", overview, work)
        if batch.rules.is_tracked:
            write_tracks(drafts / "tracks.csv", overview, work)
        if batch.rules.kinds:
            write_kinds(drafts / "kinds.csv", overview, work)
        if batch.rules.measuring.regions:
            write_regions(drafts / "regions.csv", overview, work)
        about = methods_with_references(study)
        write_spreadsheet(drafts / WORKBOOK, study, about, work.part(0, 0.8))
        if has_report:
            write_report(drafts / REPORT, study, about, work.part(0.8, 1))
    doubts = study.replicates.doubts if batch.samples.is_grouped else []
    return replace(overview, warnings=[*past_excel(study), *nothing_tracked(study), *doubts])
