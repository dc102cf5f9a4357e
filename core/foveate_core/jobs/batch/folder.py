"""Writing into a results folder without losing anything that is in it.

One batch holds the folder. It drafts its files out of sight and then puts them in place. A file in
the way is replaced only if it is proven to say nothing that the new one does not. Any other result
is set aside, and a file of the user's own is never touched.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from foveate_core.errors import FoveateError
from foveate_core.files.atomic import (
    explained,
    hidden_beside,
    make_room_for,
    move,
    remove_drafts_in,
)
from foveate_core.files.bundles import MARKERS, is_store
from foveate_core.files.digests import digest_file
from foveate_core.files.exports.marks import is_ours
from foveate_core.files.locks import try_lock
from foveate_core.files.names import folded
from foveate_core.jobs.batch.records import NOTES, files_of, record_path, record_paths
from foveate_core.project.outputs import Output
from foveate_core.words import free_name
from foveate_core.work import Work

ASIDE, SIGN = "earlier results", "BATCH NOT FINISHED.txt"
SIGN_WORDS = """\
A batch is running in this folder, or was stopped before it finished. Until it has finished, the
files here are incomplete, and any tables here may not match them.

Start the same batch again in Foveate. It goes on where it stopped, and removes this file.
"""
_DRAFTS, _HELD = f"{NOTES}/drafts", "held"


class FolderTaken(FoveateError):
    """It ends a whole batch."""


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with explained(path):
        (path / NOTES).mkdir(parents=True, exist_ok=True)
    if (lock := try_lock(path / NOTES / "lock")) is None:
        raise FolderTaken(
            f'Another batch is writing into "{path}". Wait until it has finished, or choose '
            "another folder."
        )
    with closing(lock):
        yield


@dataclass(frozen=True)
class Folder:
    """As one run holds it. Plain values, since a cluster's workers write through it too."""

    path: Path
    aside_name: str
    run: str

    @classmethod
    @contextmanager
    def begun(cls, path: Path, aside_name: str, has_sign: bool = True) -> Iterator["Folder"]:
        """Once it is `locked`. Unless the run ends well, it leaves a sign that says so."""
        folder = cls(path, aside_name, uuid4().hex[:8])
        shutil.rmtree(path / _DRAFTS, ignore_errors=True)
        remove_drafts_in(path, [NOTES, *Output])
        try:
            with explained(path):
                if has_sign:
                    (path / SIGN).write_text(SIGN_WORDS, "utf-8")
                folder.drafts.mkdir(parents=True)
                (folder.drafts / _HELD).touch()
            yield folder
            with explained(path):
                (path / SIGN).unlink(missing_ok=True)
        finally:
            shutil.rmtree(folder.drafts, ignore_errors=True)

    @property
    def aside(self) -> Path:
        return self.path / ASIDE / self.aside_name

    @property
    def drafts(self) -> Path:
        return hidden_beside(self.path / _DRAFTS / "run", f"{self.run}.part")

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Yields a hidden folder to write in, as if it were this one. Whoever puts its files in
        place must `flush` them."""
        try:
            yield self.drafts
        except FoveateError as error:
            raise type(error)(str(error).replace(str(self.drafts), str(self.path))) from error

    def put(self, names: Iterable[str], spare: Mapping[str, str], work: Work) -> dict[str, str]:
        """Move drafts into place, and give their digests. `spare` has the digests of files that
        the new ones make needless."""
        self.require_held()
        digests = {name: digest_file(self.drafts / name, work) for name in names}
        for name, new in digests.items():
            if os.path.lexists(target := self.path / name):
                there = digest_file(target, work)
                if not there or there not in (new, spare.get(name)):
                    self.set_aside([name])
            _move(self.drafts / name, target)
        return digests

    def require_held(self) -> None:
        """A cluster's workers may outlive their batch, and some drives cannot lock."""
        if not (self.drafts / _HELD).exists():
            raise FolderTaken(
                f'"{self.path}" was moved, or another batch began to write into it. Start again '
                "once nothing else uses it. On a cluster, every computer must share it."
            )

    def set_aside(self, names: Iterable[str]) -> None:
        for name in names:
            is_inside = not Path(name).anchor and ".." not in Path(name).parts  # a record says it
            if is_inside and ((self.path / name).is_file() or is_store(self.path / name)):
                _move(self.path / name, _free_path(self.aside / name))

    def keep_only(self, stems: Collection[str], work: Work) -> None:
        """Set aside all that was written for other inputs, or for none that is known."""
        own = {record_path(self.path, stem) for stem in stems}
        others = [path for path in record_paths(self.path) if path not in own]
        kept = {name for path in own for name in files_of(path)}
        listed = {name for path in others for name in files_of(path)}
        spellings = {folded(name): name for name in kept}
        for output in Output:
            for name in files_in_form(self.path, output):
                work.check()
                if name in kept or self._is_same(name, spellings.get(folded(name))):
                    continue
                if name in listed or is_ours(self.path / name):
                    self.set_aside([name])
            _remove_empty(self.path / output)
        self.set_aside(f"{NOTES}/{path.name}" for path in others)

    def _is_same(self, name: str, other: str | None) -> bool:
        """Windows and macOS may list a file in another spelling than it was written in."""
        with suppress(OSError):
            return other is not None and (self.path / name).samefile(self.path / other)
        return False


def files_in_form(out: Path, output: Output) -> Iterator[str]:
    """The files in the subfolder for one form of result, whoever wrote them."""
    for parent, subfolders, names in os.walk(out / output):
        if NOTES in subfolders:  # a results folder of its own
            subfolders.clear()
        elif not MARKERS.isdisjoint(names):
            subfolders.clear()
            yield Path(parent).relative_to(out).as_posix()
        else:
            yield from (Path(parent, name).relative_to(out).as_posix() for name in names)


def _remove_empty(folder: Path) -> None:
    for parent, _, names in os.walk(folder, topdown=False):
        if not names:
            with suppress(OSError):
                Path(parent).rmdir()


def _free_path(path: Path) -> Path:
    def named(stem: str) -> Path:
        return path.with_name(stem + path.suffix)

    return named(free_name(path.stem, lambda stem: named(stem).exists()))


def _move(source: Path, target: Path) -> None:
    make_room_for(target)
    move(source, target)
