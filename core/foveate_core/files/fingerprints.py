"""Telling at a glance whether a file is the one that it was."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from imagecodecs import zlibng_crc32

from foveate_core.errors import FoveateError
from foveate_core.files.bundles import members
from foveate_core.files.readers.scene import blaming
from foveate_core.project.sets import Series

SAMPLED, PLACES = 2**16, 16  # bytes at each of up to so many places in a file, or in so many files
MOST_MEMBERS = 4096  # of a folder that are looked at
ADDED_LATER = "labels", "tables"  # by other programs, to a Zarr folder whose pixels stay the same


def stamp_of(path: Path) -> tuple[int, ...]:
    """Its size and times. Some programs put a changed file's modification time back, but none can
    do so with ctime."""
    try:
        found = [each.stat() for each in members(path)]
    except OSError:
        return ()
    stamps = ((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found)
    return tuple(sum(each) % 2**63 for each in zip(*stamps, strict=True))


def fingerprint(paths: Sequence[Path], series: Series | None = None) -> int:
    """The same wherever it has been copied to."""
    files = [each for path in paths for each in islice(members(path, ADDED_LATER), MOST_MEMBERS)]
    if not series and files == list(paths):
        return _sampled(files)
    checksum = zlibng_crc32(repr([stamp_of(each)[:1] for each in files]).encode())
    for path in files[:: -(-len(files) // PLACES)]:
        with suppress(FoveateError):  # it is named when it is read
            checksum = zlibng_crc32(_sampled([path]).to_bytes(4), checksum)
    return checksum


def _sampled(paths: Sequence[Path]) -> int:
    checksum = 0
    for path in paths:
        with blaming(path), path.open("rb") as stream:
            size = stream.seek(0, 2)
            checksum = zlibng_crc32(size.to_bytes(8), checksum)
            count = min(-(-size // SAMPLED), PLACES)
            places = np.linspace(0, size - SAMPLED, count, dtype=np.int64) if count > 1 else [0]
            for place in places:
                stream.seek(place)
                checksum = zlibng_crc32(stream.read(SAMPLED), checksum)
    return checksum
