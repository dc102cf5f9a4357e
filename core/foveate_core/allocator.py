"""Fitting glibc's allocator to arrays that are made and dropped for every tile."""

import ctypes
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8


def reuse_freed_memory() -> None:
    """Fresh pages from the system cost a tenth of a batch's time. Call this before any thread."""
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(M_MMAP_THRESHOLD, 32 * 2**20)
        tune(M_TRIM_THRESHOLD, 128 * 2**20)
        tune(M_ARENA_MAX, 1)  # or each short-lived thread's freed memory is kept for it alone
