"""What an earlier batch has left in a results folder, and what becomes of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import flush, move
from foveate_core.files.digests import digest, digest_file
from foveate_core.files.exports.marks import began_as_ours, is_ours, require_ours
from foveate_core.files.exports.tables import require_table
from foveate_core.files.names import file_safe
from foveate_core.jobs.batch.batch import Batch
from foveate_core.jobs.batch.folder import ASIDE, SIGN, Folder, files_in_form
from foveate_core.jobs.batch.overview import Overview
from foveate_core.jobs.batch.predictions import forget_others
from foveate_core.jobs.batch.records import NOTES, Finished, load, store
from foveate_core.jobs.batch.reporting.part_tables import KINDS, REGIONS
from foveate_core.jobs.batch.reporting.spreadsheet import WORKBOOK, workbook_in
from foveate_core.jobs.batch.reporting.tables import OBJECTS, SUMMARY
from foveate_core.jobs.outputs import LEGEND
from foveate_core.jobs.track_tables import TRACKS
from foveate_core.project.grouping import Grouping
from foveate_core.project.measuring import Cleanup, Measuring
from foveate_core.project.model import ModelCard
from foveate_core.project.outputs import Output
from foveate_core.words import free_name
from foveate_core.work import Work

NOTE, REPORT = f"{NOTES}/tables", "report.html"
COLUMNS: dict[str, Sequence[str]] = {
    "summary.csv": SUMMARY,
    "objects.csv": OBJECTS,
    "legend.csv": LEGEND,
}
COLUMNS |= {"kinds.csv": KINDS, "regions.csv": REGIONS, "tracks.csv": TRACKS}


@dataclass
class Note:
    """Whose results a folder holds, and what its tables were made from."""

    key: str
    signature: str
    card: ModelCard
    measuring: Measuring
    aside: str  # the name that they get when they are set aside
    extras: frozenset[str]  # the forms and tables that a stopped run took over from the last
    rows: list[tuple[str, str, Finished]] = field(default_factory=list)  # with names and stems
    tables: dict[str, str] = field(default_factory=dict)  # with their digests
    cleanup: Cleanup = field(default_factory=Cleanup)
    sources: str = ""  # a digest of all that went into the tables
    warnings: Sequence[str] = ()  # about them


class Earlier:
    def __init__(self, out: Path) -> None:
        self._out, self.note = out, load(out / NOTE, Note)
        self.tables = list(self._tables())
        is_stopped = self.note is not None and (out / SIGN).exists()
        # What an earlier run wrote is renewed, even if this one does not ask for it.
        self.extras = self.note.extras if self.note and is_stopped else self._extras()

    def _tables(self) -> Iterator[str]:
        """Those that a batch wrote, edited or not. The likeliest to be open comes first."""
        out, listed = self._out, self.note.tables if self.note else {}
        workbooks = [*out.glob(WORKBOOK), *sorted(out.glob(WORKBOOK.replace(".", " ([0-9]*).")))]
        yield from (path.name for path in workbooks if path.name in listed or began_as_ours(path))
        for name in (*COLUMNS, REPORT):
            path = out / name
            if path.is_file() and (name in listed or is_ours(path) or _has_our_titles(path)):
                yield name

    def _extras(self) -> frozenset[str]:
        def is_there(output: Output) -> bool:
            return any(is_ours(self._out / name) for name in files_in_form(self._out, output))

        forms = (each for each in Output if each is not Output.LABELS and is_there(each))
        return frozenset([*map(str, forms), *self.tables])

    @property
    def aside_name(self) -> str:
        """For when and with what the tables were written, so that one run's work stays together."""
        if self.note:
            return file_safe(self.note.aside, 120)
        times = [(self._out / name).stat().st_mtime for name in self.tables]
        return self._unused(datetime.fromtimestamp(min(times)) if times else datetime.now())

    def require_room(self, names: Sequence[str]) -> None:
        """A user may have files of their own under the tables' names."""
        for name in (name for name in names if name not in self.tables):
            path = self._out / name
            require_table(path, COLUMNS[name]) if name in COLUMNS else require_ours(path)

    def make_way(self, batch: Batch, folder: Folder, work: Work) -> Folder:
        """Set everything aside, unless it has this model and these settings. Returns the folder
        as the rest of the run holds it."""
        if self.note and self.note.key == batch.key:
            self._store(replace(self.note, extras=self.extras))
            return folder
        folder.set_aside(self.tables)
        folder.keep_only([], work)
        folder.set_aside([NOTE] if folder.aside.exists() else [])
        self.tables = []
        self._store(self._note_on(batch))
        return replace(folder, aside_name=self.aside_name)

    def has_tables(self, overview: Overview, names: Sequence[str], work: Work) -> bool:
        """Whether those that are there, untouched, are what would be written."""
        if not (self.note and self.note.sources == _sources(overview, names)):
            return False
        known = self.note.tables
        return all(digest_file(self._out / name, work) == own for name, own in known.items())

    def renew_tables(
        self, overview: Overview, folder: Folder, names: Sequence[str], work: Work
    ) -> None:
        """Put the drafted tables in place. The old go aside, unless the new say all they did."""
        assert self.note
        old, batch, keys = self.note, overview.batch, {end.key for end in overview.finished}
        folder.require_held()
        if old.signature != batch.signature or any(
            end.key and end.key not in keys for *_, end in old.rows
        ):
            folder.set_aside(self.tables)
        pairs = zip(overview.inputs, overview.finished, strict=True)
        rows = [(each.name, each.stem, end) for each, end in pairs]
        folder.keep_only(stems := [stem for _, stem, end in rows if end.key], work)
        forget_others(folder.path, stems)
        tables = self._put(folder, names, work)
        note = replace(self._note_on(batch), rows=rows, tables=tables, warnings=overview.warnings)
        self._store(replace(note, sources=_sources(overview, names)))

    def regroup_tables(
        self, measuring: Measuring, folder: Folder, names: Sequence[str], work: Work
    ) -> None:
        """Likewise for the same results in other groups. Their project still knows them."""
        assert self.note
        if self.note.measuring.columns or self.note.measuring.grouping != Grouping():
            folder.set_aside(self.tables)
        tables = self._put(folder, names, work)
        self._store(replace(self.note, measuring=measuring, tables=tables, sources=""))

    def _put(self, folder: Folder, names: Sequence[str], work: Work) -> dict[str, str]:
        assert self.note
        workbook = workbook_in(folder.path).name
        for path in filter(Path.exists, (folder.path / name for name in (workbook, *names))):
            move(path, path)  # if one is in use, stop before any is new
        others = set(self.tables) - {workbook, *names}
        folder.set_aside(name for name in others if is_ours(folder.path / name))
        move(folder.drafts / WORKBOOK, folder.drafts / workbook)
        flush([folder.drafts / name for name in (workbook, *names)], work)
        return folder.put([workbook, *names], self.note.tables, work)

    def _note_on(self, batch: Batch) -> Note:
        card = batch.model.card
        aside = self._unused(datetime.now(), f" {file_safe(card.name)}")
        note = Note(batch.key, batch.signature, card, batch.project.measuring, aside, self.extras)
        return replace(note, cleanup=batch.project.cleanup)

    def _unused(self, time: datetime, ending: str = "") -> str:
        name = f"{time:%Y-%m-%d %H.%M.%S}{ending}"
        return free_name(name, lambda each: (self._out / ASIDE / each).exists())

    def _store(self, note: Note) -> None:
        store(self._out / NOTE, note)
        self.note = note


def _sources(overview: Overview, names: Sequence[str]) -> str:
    batch, card = overview.batch, overview.batch.model.card
    ends = [each._replace(is_reused=False) for each in overview.finished]
    inputs = [(each.name, each.stem) for each in overview.inputs]
    about = version("foveate"), card, batch.project.score_of(card), repr(batch.view)
    return digest([batch.signature, names, sorted(batch.outputs), inputs, ends, about])


def news_of(overview: Overview) -> Iterator[str]:
    """What the user must know of the folder after a run."""
    out = overview.batch.out
    yield from overview.warnings
    if overview.kept:
        yield f'Earlier results are kept in "{overview.kept.relative_to(out)}".'
    if overview.has_results and (workbook := workbook_in(out)).name != WORKBOOK:
        yield (
            f'The new workbook is "{workbook.name}". "{WORKBOOK}" was left as it is, since you '
            "have saved it or have it open."
        )


def _has_our_titles(path: Path) -> bool:
    """With whatever separators and quotes a spreadsheet has saved it."""
    if path.name not in COLUMNS:
        return False
    titles = [each.encode() for each in COLUMNS[path.name][:4]]
    try:
        with path.open("rb") as stream:
            return re.findall(rb"\w+", stream.readline(200))[: len(titles)] == titles
    except OSError as error:
        raise FoveateError(
            f'Cannot read "{path}": {str(error.strerror).lower()}. Close any program that has it '
            "open, or choose another folder."
        ) from error
