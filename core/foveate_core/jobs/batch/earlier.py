"""What an earlier batch has left in a results folder."""

import shutil
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, replacing
from foveate_core.jobs.batch.aside import aside_in
from foveate_core.jobs.batch.one_file import Batch, Finished
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.records import FOLDER, origin, read_record
from foveate_core.jobs.batch.tables import workbook_in
from foveate_core.project.project import Project
from foveate_core.work import Work


def recalled(project: Project, work: Work) -> Overview:
    """The results of the project's last batch as they stand, with nothing segmented."""
    batch = Batch(project, Path(project.last_batch.target))
    inputs = plan_batch([Path(project.last_batch.source)], project.reading, work)
    records = work.quiet(1).map(lambda each: read_record(batch.out, each), inputs)
    done = [(each, Finished.of(own)) for each, own in zip(inputs, records, strict=True) if own]
    if not done:
        raise FoveateError(f'The results are no longer in "{batch.out}". Run the batch again.')
    return Overview(batch, [each for each, _ in done], [end for _, end in done])


def keep_tables_of_other_images(overview: Overview) -> Path | None:
    """Copy the tables aside if the new ones will lack any of their images, and say where to."""
    out = overview.batch.out
    note, summary = out / FOLDER / "inputs", out / "summary.csv"
    pairs = zip(overview.inputs, overview.finished, strict=True)
    now = {origin(each) for each, end in pairs if end.has_record}
    kept = None
    with explained(out):
        if (
            note.exists()
            and summary.exists()
            and not now.issuperset(note.read_text("latin-1").split())
        ):
            kept = aside_in(out)
            kept.mkdir(parents=True, exist_ok=True)
            others = (out / name for name in ("objects.csv", "legend.csv", "report.html"))
            for path in filter(Path.exists, (summary, workbook_in(out), *others)):
                with replacing(kept / path.name) as draft:
                    shutil.copyfile(path, draft)
        note.parent.mkdir(parents=True, exist_ok=True)
    with replacing(note) as draft:
        draft.write_text("\n".join(sorted(now)), "latin-1")
    return kept
