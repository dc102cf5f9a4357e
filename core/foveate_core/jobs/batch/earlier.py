"""What an earlier batch has left in a results folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, replacing
from foveate_core.files.images import fingerprint
from foveate_core.jobs.batch.aside import aside_in, edited
from foveate_core.jobs.batch.one_file import Batch, Finished
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.records import FOLDER, origin, read_record
from foveate_core.jobs.batch.tables import workbook_in
from foveate_core.project.project import Project
from foveate_core.work import Work

TABLES = ("summary.csv", "objects.csv", "legend.csv", "report.html")


def recalled(project: Project, work: Work) -> Overview:
    """The results of the project's last batch as they stand, with nothing segmented."""
    batch = Batch(project, Path(project.last_batch.target))
    inputs = plan_batch([Path(project.last_batch.source)], project.reading, work)
    records = work.quiet(1).map(lambda each: read_record(batch.out, each), inputs)
    done = [(each, Finished.of(own)) for each, own in zip(inputs, records, strict=True) if own]
    if not done:
        raise FoveateError(f'The results are no longer in "{batch.out}". Run the batch again.')
    return Overview(batch, [each for each, _ in done], [end for _, end in done])


class _Note(NamedTuple):
    """About the tables that were written last."""

    origins: set[str]
    fingerprints: dict[str, int]


@contextmanager
def renewing_tables(overview: Overview) -> Iterator[Path | None]:
    """Old ones that were edited, or list other images, are first copied aside. Yields where to."""
    out = overview.batch.out
    note, kept = out / FOLDER / "tables", None
    pairs = zip(overview.inputs, overview.finished, strict=True)
    origins = {origin(each) for each, end in pairs if end.has_record}
    old = _Note(set(), {})
    with suppress(OSError, msgspec.MsgspecError):
        old = msgspec.msgpack.decode(note.read_bytes(), type=_Note)
    if (out / "summary.csv").exists() and (old.origins - origins or edited(out, old.fingerprints)):
        with explained(out):
            (kept := aside_in(out)).mkdir(parents=True, exist_ok=True)
        for path in filter(Path.exists, (workbook_in(out), *(out / name for name in TABLES))):
            with replacing(kept / path.name) as draft:
                shutil.copyfile(path, draft)
    yield kept
    written = {name: fingerprint([out / name]) for name in TABLES if (out / name).is_file()}
    with explained(out):
        note.parent.mkdir(exist_ok=True)
    with replacing(note) as draft:
        draft.write_bytes(msgspec.msgpack.encode(_Note(origins, written)))
