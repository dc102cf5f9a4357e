"""Stacks of planes that are read by region."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import imagecodecs
import numpy as np

from foveate_core.project.box import Box

CHUNK = 256
ChunkKey = tuple[int, int, int]  # plane, top, left


class Pixels(Protocol):
    @property
    def shape(self) -> tuple[int, ...]:
        """(planes, channels, rows, columns)"""

    @property
    def dtype(self) -> np.dtype: ...

    def read(self, plane: int, box: Box | None = None) -> np.ndarray:
        """(channels, rows, columns), not to be written to."""


@dataclass(frozen=True, eq=False)
class ArrayPixels:
    array: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def dtype(self) -> np.dtype:
        return self.array.dtype

    def read(self, plane: int, box: Box | None = None) -> np.ndarray:
        return self.array[plane, :, *(box or Box.of(self.shape)).slices]


@dataclass(frozen=True, eq=False)
class PackedPixels:
    """Immutable, in deflated chunks that the project file stores as they are.

    An absent chunk is all zeros, and an edit shares the chunks that it leaves alone. So sparse
    labels, undo steps and the snapshots given to workers all cost next to nothing.
    """

    shape: tuple[int, ...]
    dtype: np.dtype
    chunks: Mapping[ChunkKey, bytes] = field(default_factory=dict)

    @classmethod
    def pack(cls, pixels: Pixels) -> "PackedPixels":
        if isinstance(pixels, PackedPixels):
            return pixels
        packed = cls(pixels.shape, pixels.dtype)
        chunks = {
            (plane, cell.top, cell.left): packed._deflate(values)
            for plane in range(pixels.shape[0])
            for cell in Box.of(pixels.shape).tiles(CHUNK, CHUNK)
            if (values := pixels.read(plane, cell)).any()
        }
        return replace(packed, chunks=chunks)

    @cached_property
    def checksum(self) -> int:
        checksum = zlib.crc32(np.array([self.shape[1:], *sorted(self.chunks)], "<i8").tobytes())
        for key in sorted(self.chunks):
            checksum = zlib.crc32(self.chunks[key], checksum)
        return checksum

    @property
    def chunk_shape(self) -> tuple[int, int, int]:
        return self.shape[1], min(CHUNK, self.shape[2]), min(CHUNK, self.shape[3])

    def read(self, plane: int, box: Box | None = None) -> np.ndarray:
        box = box or Box.of(self.shape)
        region = np.zeros((self.shape[1], *box.shape), self.dtype)
        for cell in self._cells(box):
            if chunk := self.chunks.get((plane, cell.top, cell.left)):
                shared = cell.clipped(box)
                values = self._inflate(chunk)[:, *shared.within(cell).slices]
                region[:, *shared.within(box).slices] = values
        return region

    def written(self, plane: int, box: Box, value: int, where: np.ndarray) -> "PackedPixels":
        """A copy with `value` at the pixels of `box` that `where` marks."""
        chunks = dict(self.chunks)
        for cell in self._cells(box):
            shared, key = cell.clipped(box), (plane, cell.top, cell.left)
            values = self.read(plane, cell)
            values[:, *shared.within(cell).slices][:, where[shared.within(box).slices]] = value
            if values.any():
                chunks[key] = self._deflate(values)
            else:
                chunks.pop(key, None)
        return replace(self, chunks=chunks)

    def looked_up(self, table: np.ndarray) -> "PackedPixels":
        """A copy with `table[value]` for each value but 0."""
        changed = ((key, table[self._inflate(chunk)]) for key, chunk in self.chunks.items())
        return replace(self, chunks={key: self._deflate(new) for key, new in changed if new.any()})

    def _cells(self, box: Box) -> Iterator[Box]:
        for cell in box.aligned(CHUNK).tiles(CHUNK, CHUNK):
            whole = Box(cell.top, cell.left, cell.top + CHUNK, cell.left + CHUNK)
            yield whole.clipped(Box.of(self.shape))

    def _inflate(self, chunk: bytes) -> np.ndarray:
        values = np.empty(self.chunk_shape, self.dtype)
        imagecodecs.deflate_decode(chunk, out=values.reshape(-1).view(np.uint8).data)
        return values

    def _deflate(self, values: np.ndarray) -> bytes:
        whole = np.zeros(self.chunk_shape, self.dtype)
        whole[:, *Box.of(values.shape).slices] = values
        return bytes(imagecodecs.deflate_encode(whole.tobytes(), level=1))
