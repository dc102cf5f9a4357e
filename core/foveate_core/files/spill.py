"""Chunks on disk, for results that are too large for memory until they are written."""

import weakref
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from threading import Lock

from foveate_core.files.atomic import explained, scratch_file
from foveate_core.pixels.packed import ChunkKey


class SpilledChunks(MutableMapping[ChunkKey, bytes]):
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, Lock()
        self._places: dict[ChunkKey, tuple[int, int]] = {}
        self._file = scratch_file(folder)
        weakref.finalize(self, self._file.raw.close)

    def __setitem__(self, key: ChunkKey, chunk: bytes) -> None:
        with self._lock, explained(self._folder):
            self._places[key] = self._file.seek(0, 2), self._file.write(chunk)
            self._file.flush()

    def __getitem__(self, key: ChunkKey) -> bytes:
        start, size = self._places[key]
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def __delitem__(self, key: ChunkKey) -> None:
        del self._places[key]

    def __iter__(self) -> Iterator[ChunkKey]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
