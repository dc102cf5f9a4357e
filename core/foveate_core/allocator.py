"""Fitting glibc's allocator to arrays that are made and dropped for every tile."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def share_freed_memory() -> None:
    """Or what each short-lived thread has freed is kept for it alone. Call it before any starts."""
    _tune(M_ARENA_MAX, 1)


def keep_freed_memory() -> None:
    """Fresh pages cost a tenth of a batch's time. Not for training, whose peak it would raise."""
    _tune(M_MMAP_THRESHOLD, 32 * 2**20)
    _tune(M_TRIM_THRESHOLD, 128 * 2**20)


def _tune(option: int, value: int) -> None:
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(option, value)
