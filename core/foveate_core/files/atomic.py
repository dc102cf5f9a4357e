"""Writing a file so that its name only ever holds the old contents or the whole of the new."""

import errno
import glob
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from uuid import uuid4

from foveate_core.errors import DiskFull, FileInUse, FoveateError

ABANDONED = 3600  # seconds after which a temporary file is taken to be left from a kill
PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds between tries at a file that is in use


@contextmanager
def replacing(path: Path, is_precious: bool = True) -> Iterator[Path]:
    """Yield a hidden file beside `path` to write. Unless that fails, it then becomes `path`.

    A precious file is on the disk by then, so that not even a loss of power leaves half of it.
    """
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".{target.name[:50]}.{uuid4().hex[:8]}.part")
    try:
        with explained(path):
            if target.exists() and not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
            yield draft
            if is_precious:
                _once_free(path, lambda: _sync(draft, os.O_RDWR))
            with suppress(OSError):  # a new file, or a drive without permissions
                shutil.copymode(target, draft)
            _once_free(path, lambda: draft.replace(target))
    finally:
        with suppress(OSError):
            draft.unlink()


def sync_name(path: Path) -> None:
    """Or a loss of power may still bring back the file that it replaced."""
    with suppress(OSError):  # Windows cannot open a folder, and need not
        _sync(path.resolve().parent, os.O_RDONLY)


def remove_abandoned_drafts(path: Path) -> None:
    with suppress(OSError):
        for draft in path.resolve().parent.glob(f".{glob.escape(path.name[:50])}.*.part"):
            if time.time() - draft.stat().st_mtime > ABANDONED:
                draft.unlink()


def remove_drafts_in(folder: Path, subfolders: Iterable[str]) -> None:
    """What a killed job left in folders that only it writes to."""
    pattern = ".*.????????.part"
    deeper = ((folder / name).rglob(pattern) for name in subfolders)
    with suppress(OSError):
        for draft in chain(folder.glob(pattern), *deeper):
            if draft.parent != folder or time.time() - draft.stat().st_mtime > ABANDONED:
                draft.unlink()


def require_writable(folder: Path, may_create: bool = True) -> None:
    """Fail before long work rather than after it. Creates nothing."""
    with explained(folder):
        tempfile.TemporaryFile(dir=nearest_folder(folder) if may_create else folder).close()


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
        f'Cannot replace "{path}": another program has it open, probably {holder}. '
        "Close it there and try again, or choose another name."
    )


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where fsync stops at the drive's own cache
            import fcntl

            with suppress(OSError):  # network drives do not offer it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
