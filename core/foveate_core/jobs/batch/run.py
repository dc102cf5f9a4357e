"""A whole batch, from its files to its tables."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace

from foveate_core.files.atomic import remove_drafts_in, require_writable
from foveate_core.files.exports.marks import is_ours, require_ours
from foveate_core.files.exports.tables import is_table, require_table
from foveate_core.jobs.batch.aside import FOLDER
from foveate_core.jobs.batch.earlier import edited_tables, note_start, renewing_tables
from foveate_core.jobs.batch.methods import CITATIONS, methods_paragraph
from foveate_core.jobs.batch.one_file import Batch, Finished
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.plan import Input
from foveate_core.jobs.batch.tables import (
    OBJECTS,
    SUMMARY,
    write_objects,
    write_spreadsheet,
    write_summary,
)
from foveate_core.jobs.outputs import LEGEND, write_legend
from foveate_core.project.outputs import Output
from foveate_core.work import Work

# Works through the inputs somewhere, and yields each one's index with its end, in any order.
Runner = Callable[[Batch, Sequence[Input], Work], Generator[tuple[int, Finished], None, None]]


def run_here(
    batch: Batch, inputs: Sequence[Input], work: Work
) -> Generator[tuple[int, Finished], None, None]:
    with closing(work.spread(batch.process, inputs)) as ends:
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
    out, card = batch.out, batch.model.card
    require_writable(out / Output.LABELS)
    # Tables and a report from an earlier run are renewed, or they would no longer be true.
    edits = edited_tables(out)
    had_objects = "objects.csv" in edits or is_table(out / "objects.csv", OBJECTS)
    batch = replace(batch, has_objects=batch.has_objects or had_objects)
    has_report |= "report.html" in edits or is_ours(out / "report.html")
    tables = {"summary.csv": SUMMARY, "legend.csv": LEGEND}
    for name, columns in (tables | ({"objects.csv": OBJECTS} if batch.has_objects else {})).items():
        if name not in edits:
            require_table(out / name, columns)
    if has_report and "report.html" not in edits:
        require_ours(out / "report.html")
    _ = batch.segmenter  # a damaged model is one message, not one for each file
    ends, has_changed = dict[int, Finished](), False
    with closing(runner(batch, inputs, work.part(0, 0.97))) as running:
        for index, end in running:
            if end.has_record and not end.is_reused and not has_changed:
                note_start(out)
                has_changed = True
            ends[index] = end
            on_finished(index, end)
    overview = Overview(batch, inputs, [ends[index] for index in range(len(inputs))])
    if not overview.has_results and (out / "summary.csv").exists():
        return overview  # a mistyped input must not cost the tables of an earlier run
    with renewing_tables(overview) as kept:
        write_summary(overview, work)
        write_legend(out / "legend.csv", card.classes)
        if batch.has_objects:
            write_objects(overview, work)
        write_spreadsheet(overview, [methods_paragraph(batch.project, card), *CITATIONS], work)
        if has_report:
            from foveate_core.jobs.batch.report import write_report

            write_report(overview, work.part(0.97, 1))
    remove_drafts_in(out, [FOLDER, *Output])
    return replace(overview, kept=kept)
