"""Writing a file so that its name only ever holds the old contents or the whole of the new."""

import errno
import io
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from uuid import uuid4

from foveate_core.errors import DiskFull, FileInUse, FoveateError
from foveate_core.files.bundles import is_store, members
from foveate_core.work import Work

PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds between tries at a file that is in use
_ANY_DRAFT = "????????.part"
_IN_DRAFT = re.compile(r"/\.[^/]+\.[0-9a-f]{8}\.part/")


@contextmanager
def replacing(path: Path, is_precious: bool = True) -> Iterator[Path]:
    """Yield a hidden file beside `path` to write, or to make a Zarr folder of. Unless that
    fails, it then becomes `path`.

    A precious file is on the disk by then, so that not even a loss of power leaves half of it.
    A file in a folder that is itself a draft needs neither, and is written as it is.
    """
    if _IN_DRAFT.search(path.as_posix()):
        with explained(path):
            yield path
        return
    target = path.resolve() if os.path.islink(path) else path  # noqa: PTH114  # a link stays one
    draft = _new_draft(target)
    try:
        with explained(path):
            if (exists := target.exists()) and not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
            yield draft
            for each in members(draft) if is_precious else ():
                _once_free(path, partial(_sync, each, os.O_RDWR))
            if exists:
                with suppress(OSError):  # a drive without permissions
                    shutil.copymode(target, draft)
            _once_free(path, lambda: _rename(draft, target))
    except BaseException:
        _remove([draft])
        raise


def move(source: Path, target: Path) -> None:
    """Rename, over any file that is there. `FileInUse` if another program holds either."""
    with explained(target):
        _once_free(target if target.exists() else source, lambda: _rename(source, target))


def _rename(source: Path, target: Path) -> None:
    """No system renames one folder over another, so the old one steps aside first."""
    if not (is_store(source) and is_store(target)):
        source.replace(target)
        return
    old = target.rename(_new_draft(target))
    try:
        source.rename(target)
    except OSError:
        old.rename(target)
        raise
    _remove([old])


def make_room_for(path: Path) -> None:
    """Its folder, and any above that."""
    with explained(folder := path.parent):
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)


def hidden_beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name[:50]}.{ending}")


def flush(paths: Sequence[Path], work: Work) -> None:
    """Put files on the disk. Together they cost a fraction of what each would as it is written."""

    def one(path: Path) -> None:
        with explained(path), suppress(PermissionError, FileNotFoundError):  # in use, or gone
            for each in members(path):
                _sync(each, os.O_RDWR, empties_cache=path is paths[-1])

    list(work.quiet().map(one, paths[:-1]))
    list(map(one, paths[-1:]))


def sync_name(path: Path) -> None:
    """Or a loss of power may still bring back the file that it replaced."""
    with suppress(OSError):  # Windows cannot open a folder, and need not
        _sync(path.resolve().parent, os.O_RDONLY)


def remove_drafts(*paths: Path) -> None:
    """What killed jobs left of these. The caller knows that no other is writing them now."""
    own = {hidden_beside(path.resolve(), _ANY_DRAFT) for path in paths}
    for folder in {each.parent for each in own}:
        drafts = folder.glob(f".*.{_ANY_DRAFT}")
        _remove(d for d in drafts if folder / (d.name[: -len(_ANY_DRAFT)] + _ANY_DRAFT) in own)


def remove_drafts_in(folder: Path, names: Iterable[str]) -> None:
    """Likewise for the files with these names, and for all in the subfolders with these names."""
    for name in names:
        remove_drafts(folder / name)
        _remove((folder / name).rglob(f".*.{_ANY_DRAFT}"))


def require_writable(folder: Path, may_create: bool = True) -> None:
    """Fail before long work rather than after it. Leaves nothing behind."""
    with explained(folder):
        probe = _new_draft((nearest_folder(folder) if may_create else folder) / "foveate")
        probe.touch(exist_ok=False)
    _remove([probe])


def scratch_file(folder: Path) -> io.BufferedRandom:
    """On the drive that the results go to, so that no other can be full. It has no name, so even
    a kill leaves nothing behind."""
    require_writable(folder)  # on Windows, tempfile meets a refusal by trying names for hours
    with explained(folder):
        return tempfile.TemporaryFile(dir=nearest_folder(folder))


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """For the parts that `path` is made from. After a kill it counts among its drafts."""
    folder = _new_draft(path.resolve())
    try:
        folder.mkdir()
        yield folder
    finally:
        _remove([folder])


def nearest_folder(folder: Path) -> Path:
    """That exists."""
    return next(each for each in (folder, *folder.absolute().parents) if each.exists())


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a sentence."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        cause = "the disk is full" if is_full else (error.strerror or str(error)).lower()
        remedy = "Free some space, or choose another drive" if is_full else "Choose another place"
        raise (DiskFull if is_full else FoveateError)(
            f'Cannot write to "{path}": {cause}. {remedy}.'
        ) from error


def _new_draft(path: Path) -> Path:
    return hidden_beside(path, f"{uuid4().hex[:8]}.part")


def _remove(drafts: Iterable[Path]) -> None:
    with suppress(OSError):
        for draft in list(drafts):
            with suppress(OSError):
                shutil.rmtree(draft) if draft.is_dir() else draft.unlink()


def _once_free(path: Path, step: Callable[[], object]) -> None:
    """Windows, and a folder that it shares, refuse a file that another program has open.

    A virus scanner lets go within moments, but Excel does not.
    """
    for pause in (*PAUSES, 0):
        try:
            step()
            return
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EBUSY):
                raise
        time.sleep(pause)
    is_table = path.suffix.lower() in (".xlsx", ".csv")
    holder = "Excel" if is_table else "a viewer, a virus scanner or a program that syncs the folder"
    raise FileInUse(
        f'Cannot change "{path}": another program has it open, probably {holder}. '
        "Close it there and try again, or choose another name."
    )


def _sync(path: Path, flags: int, empties_cache: bool = True) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and empties_cache:  # fsync stops at the drive's own
            import fcntl

            with suppress(OSError):  # network drives do not offer it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
