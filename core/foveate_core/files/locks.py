"""Locks that the system holds for a process, so that a crash can leave none behind."""

import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from foveate_core.work import Work


class Lock:
    """Held until it is closed or dropped. That its file exists, or what is in it, means nothing."""

    def __init__(self, lock: BaseFileLock) -> None:
        self.close = weakref.finalize(self, _release, lock)


def try_lock(path: Path) -> Lock | None:
    """None if another has it. A drive that cannot lock is no reason to refuse the work."""
    # filelock's fallback is a marker file, which only the computer that wrote it can expire.
    lock = FileLock(path, mode=0o666, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError:
        pass
    return Lock(lock)


@contextmanager
def in_turn(path: Path, work: Work) -> Iterator[None]:
    """Hold the lock at `path`, once any other holder has finished."""
    while (lock := try_lock(path)) is None:
        work.check()
        time.sleep(0.05)
    with closing(lock):
        yield


def _release(lock: BaseFileLock) -> None:
    with suppress(OSError):  # Windows refuses, and there filelock removes it
        Path(lock.lock_file).unlink()  # while it is held, or the next holder's file might go
    lock.release()
