"""What an earlier batch has left in a results folder."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import msgspec

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import explained, replacing
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.images import fingerprint
from foveate_core.jobs.batch.aside import FOLDER, aside_in, edited
from foveate_core.jobs.batch.one_file import Batch, Finished, State
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.plan import plan_batch
from foveate_core.jobs.batch.records import read_record
from foveate_core.jobs.batch.tables import workbook_in
from foveate_core.project.project import Project
from foveate_core.work import Work

NOTE = f"{FOLDER}/tables"
TABLES = ("summary.csv", "objects.csv", "legend.csv", "report.html")


class _Note(NamedTuple):
    """About the tables that were written last."""

    origins: set[str]
    fingerprints: dict[str, int]
    is_finished: bool = False  # if not, a later run has begun, and the records may not match


def recalled(project: Project, work: Work) -> Overview:
    """The results of the project's last batch as they stand, with nothing segmented."""
    batch = Batch(project, Path(project.last_batch.target))
    if (note := _read_note(batch.out)).origins and not note.is_finished:
        raise FoveateError("The last batch did not finish. Start it again to go on with it.")
    inputs = plan_batch([Path(project.last_batch.source)], project.reading, work)
    records = work.quiet(1).map(lambda each: read_record(batch.out, each), inputs)
    lacking = Finished(State.FAILED, "It has no result.")
    ends = [Finished.of(own) if own and own.origin in note.origins else lacking for own in records]
    if not (overview := Overview(batch, inputs, ends)).has_results:
        raise FoveateError(f'There are no finished results in "{batch.out}". Run the batch again.')
    return overview


def note_start(out: Path) -> None:
    if (note := _read_note(out)).is_finished:
        _write_note(out, note._replace(is_finished=False))


def edited_tables(out: Path) -> list[str]:
    return [name for name in edited(out, _read_note(out).fingerprints) if name in TABLES]


@contextmanager
def renewing_tables(overview: Overview) -> Iterator[Path | None]:
    """Old ones that were edited, or list other images, are first copied aside. Yields where to."""
    out, kept = overview.batch.out, None
    origins, edits = {end.origin for end in overview.finished if end.has_record}, edited_tables(out)
    if edits or (_read_note(out).origins - origins and (out / "summary.csv").exists()):
        with explained(out):
            (kept := aside_in(out)).mkdir(parents=True, exist_ok=True)
            for path in filter(Path.exists, (workbook_in(out), *(out / name for name in TABLES))):
                with replacing(kept / path.name) as draft:
                    shutil.copyfile(path, draft)
            for name in edits:  # they may no longer be known for ours
                (out / name).unlink()
    _write_note(out, _Note(origins, {}))  # or a stop halfway would leave what looks like edits
    yield kept
    written = {name: fingerprint([out / name]) for name in _own_tables(overview)}
    _write_note(out, _Note(origins, written, True))


def _own_tables(overview: Overview) -> list[str]:
    """A user may have a file of their own under the name of one that was not asked for."""
    out = overview.batch.out
    is_written = True, overview.batch.has_objects, True, is_ours(out / "report.html")
    return list(compress(TABLES, is_written))


def _read_note(out: Path) -> _Note:
    with suppress(OSError, msgspec.MsgspecError):
        return msgspec.msgpack.decode((out / NOTE).read_bytes(), type=_Note)
    return _Note(set(), {})


def _write_note(out: Path, note: _Note) -> None:
    with explained(out):
        (out / FOLDER).mkdir(parents=True, exist_ok=True)
    with replacing(out / NOTE) as draft:
        draft.write_bytes(msgspec.msgpack.encode(note))
