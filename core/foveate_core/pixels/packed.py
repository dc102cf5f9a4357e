"""Pixels kept in deflated chunks: a project's images and labels, and segmentations."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import product
from math import prod
from threading import Lock

import imagecodecs
import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.stacks import Pixels
from foveate_core.work import Work

CHUNK = 256
ChunkKey = tuple[int, int, int]  # plane, top, left
Chunks = Mapping[ChunkKey, bytes]
# A result is counted, judged and written just after it was packed, and a stroke trains on the
# pixels that the last one did.
_RECENT = ArrayCache(16 * 2**20)
# Levels for zlib-ng. Ids pack to half the size for little more time, and floats hardly at all.
_HASTY = {np.dtype(np.uint32): 2, np.dtype(np.float32): 0}


@dataclass(frozen=True, eq=False)
class PackedPixels:
    """Immutable, in deflated chunks that the project file stores as they are.

    An absent chunk is all zeros, and an edit shares the chunks that it leaves alone. So sparse
    labels, undo steps and the snapshots given to workers all cost next to nothing.
    """

    shape: tuple[int, ...]
    dtype: np.dtype
    chunks: Chunks = field(default_factory=dict)
    levels: Sequence[Pixels] = ()
    is_hasty: bool = False  # its chunks are packed three times as fast, and are larger

    @classmethod
    def blank(cls, planes: int, shape: Shape, dtype: type = np.uint8) -> "PackedPixels":
        """For class values, ids or probabilities."""
        return cls((planes, 1, *shape), np.dtype(dtype), is_hasty=np.dtype(dtype) != np.uint8)

    @classmethod
    def pack(cls, pixels: Pixels, work: Work | None = None) -> "PackedPixels":
        if isinstance(pixels, PackedPixels):
            return pixels
        packer = Packer(cls(pixels.shape, pixels.dtype))
        bands = product(range(pixels.shape[0]), Box.of(pixels.shape).tiles(CHUNK, 32 * CHUNK))
        list((work or Work(1)).map(lambda at: packer.add(*at, pixels.read(*at)), list(bands)))
        return packer.packed

    @cached_property
    def checksum(self) -> int:
        checksum = zlib.crc32(np.array([self.shape[1:], *sorted(self.chunks)], "<i8").tobytes())
        for key in sorted(self.chunks):
            checksum = zlib.crc32(self.chunks[key], checksum)
        return checksum

    @cached_property
    def counts(self) -> np.ndarray:
        """The pixels of each of the 256 values, for a stack of bytes."""
        counts = np.zeros(256, np.int64)
        for chunk in self.chunks.values():
            counts += chunk_counts(chunk)
        counts[0] += prod(self.shape) - counts.sum()
        return counts

    @property
    def known_counts(self) -> np.ndarray | None:
        """For a thread that must not wait for them."""
        return vars(self).get("counts")

    @property
    def chunk_shape(self) -> tuple[int, int, int]:
        return self.shape[1], min(CHUNK, self.shape[2]), min(CHUNK, self.shape[3])

    def read(self, plane: int, box: Box | None = None) -> np.ndarray:
        box = box or Box.of(self.shape)
        region = np.zeros((self.shape[1], *box.shape), self.dtype)
        for cell in self.cells(box):
            if chunk := self.chunks.get((plane, cell.top, cell.left)):
                shared = cell.clipped(box)
                values = self.inflate(chunk)[:, *shared.within(cell).slices]
                region[:, *shared.within(box).slices] = values
        return region

    def written(
        self, plane: int, box: Box, value: int | np.ndarray, where: np.ndarray
    ) -> "PackedPixels":
        """A copy with `value`, or its values, at the pixels of `box` that `where` marks."""
        changes = {}
        for cell in self.cells(box):
            shared = cell.clipped(box)
            part = shared.within(box).slices
            if where[part].any():
                values = self.read(plane, cell)
                new = value[part] if isinstance(value, np.ndarray) else value
                np.copyto(values[0, *shared.within(cell).slices], new, where=where[part])
                changes[plane, cell.top, cell.left] = self.deflate(values)
        return self.changed(changes)

    def changed(self, changes: Chunks) -> "PackedPixels":
        """A copy with other chunks at some places. An empty one is all zeros."""
        chunks = {**self.chunks, **{k: v for k, v in changes.items() if v != self.chunks.get(k)}}
        for key in changes:
            if not chunks[key]:
                del chunks[key]
        return replace(self, chunks=chunks)

    def looked_up(self, table: np.ndarray) -> "PackedPixels":
        """A copy with `table[value]` for each value but 0."""
        chunks = self.chunks.items()
        return self.changed({key: self.deflate(table[self.inflate(old)]) for key, old in chunks})

    def over(self, other: "PackedPixels") -> "PackedPixels":
        """These values, and those of `other` where these are 0."""
        shared = self.chunks.keys() & other.chunks.keys()
        both = {key: self._covering(self.chunks[key], other.chunks[key]) for key in shared}
        return replace(self, chunks={**other.chunks, **self.chunks, **both})

    def outside(self, mask: "PackedPixels") -> "PackedPixels":
        """A copy with 0 wherever `mask` is not."""
        return self.where(mask, np.logical_not, self.chunks.keys() & mask.chunks.keys())

    def where(
        self,
        other: "PackedPixels",
        keeps: Callable[[np.ndarray], np.ndarray],
        keys: Iterable[ChunkKey] | None = None,
    ) -> "PackedPixels":
        """A copy with 0 wherever the values of `other` fail a test: in some chunks, or in all."""
        changes = {}
        for key in self.chunks if keys is None else keys:
            at = key[0], self.cell(*key[1:])
            changes[key] = self.deflate(self.read(*at) * keeps(other.read(*at)))
        return self.changed(changes) if changes else self

    def of_planes(self, planes: int | range) -> "PackedPixels":
        """A copy in which the other planes are empty."""
        corners = [cell[:2] for cell in self.cells(Box.of(self.shape))]
        own = planes if isinstance(planes, range) else [planes]
        keys = ((each, *corner) for each in own for corner in corners)
        return replace(self, chunks={key: self.chunks[key] for key in keys if key in self.chunks})

    def on_every_plane(self, plane: int) -> "PackedPixels":
        """A copy in which all planes are like this one."""
        own = self.of_planes(plane).chunks.items()
        chunks = {(k, *key[1:]): chunk for key, chunk in own for k in range(self.shape[0])}
        return replace(self, chunks=chunks)

    def repeated(self, times: int) -> "PackedPixels":
        """With each plane so many times in a row."""
        own = self.chunks.items()
        chunks = {(at[0] * times + k, *at[1:]): chunk for at, chunk in own for k in range(times)}
        return PackedPixels((self.shape[0] * times, *self.shape[1:]), self.dtype, chunks)

    def moved(self, places: Sequence[int], planes: int) -> "PackedPixels":
        """A stack of `planes`, with plane k at `places[k]`. Where planes meet, the first wins."""
        chunks: dict[ChunkKey, bytes] = {}
        for (plane, top, left), chunk in sorted(self.chunks.items()):
            key = places[plane], top, left
            chunks[key] = self._covering(chunks[key], chunk) if key in chunks else chunk
        return PackedPixels((planes, *self.shape[1:]), self.dtype, chunks)

    def _covering(self, upper: bytes, lower: bytes) -> bytes:
        over, under = self.inflate(upper), self.inflate(lower)
        values = np.where(over > 0, over, under)
        same = (chunk for chunk, own in ((upper, over), (lower, under)) if (own == values).all())
        return next(same, None) or self.deflate(values)

    def cells(self, box: Box) -> Iterator[Box]:
        """The places of the chunks that `box` touches."""
        for cell in box.aligned(CHUNK).tiles(CHUNK, CHUNK):
            yield self.cell(cell.top, cell.left)

    def cell(self, top: int, left: int) -> Box:
        return Box(top, left, top + CHUNK, left + CHUNK).clipped(Box.of(self.shape))

    def inflate(self, chunk: bytes) -> np.ndarray:
        """Of `chunk_shape`, with zeros beyond the plane's edge. Not to be written to."""

        def make() -> np.ndarray:
            values = np.empty(self.chunk_shape, self.dtype)
            imagecodecs.deflate_decode(chunk, out=values.reshape(-1).view(np.uint8).data)
            return values

        return self._recent(chunk, make)

    def deflate(self, values: np.ndarray) -> bytes:
        """Empty for zeros."""
        if not values.any():
            return b""
        whole = np.zeros(self.chunk_shape, self.dtype)
        whole[:, *Box.of(values.shape).slices] = values
        chunk = deflated(whole, self.is_hasty)
        self._recent(chunk, lambda: whole)
        return chunk

    def _recent(self, chunk: bytes, make: Callable[[], np.ndarray]) -> np.ndarray:
        values = _RECENT.get((chunk, self.chunk_shape, self.dtype), make)
        values.flags.writeable = False
        return values


def deflated(values: np.ndarray, is_hasty: bool) -> bytes:
    if not is_hasty:
        return bytes(imagecodecs.deflate_encode(values.tobytes(), level=1))
    return bytes(imagecodecs.zlibng_encode(values.tobytes(), level=_HASTY.get(values.dtype, 1)))


def inflated(data: bytes) -> np.ndarray:
    """Of unknown size. libdeflate would start again each time that its guess fell short."""
    return np.frombuffer(imagecodecs.zlibng_decode(data), np.uint8)


@lru_cache(20_000)  # a stroke leaves most chunks as they were
def chunk_counts(chunk: bytes) -> np.ndarray:
    return count_bytes(inflated(chunk))


def count_bytes(values: np.ndarray) -> np.ndarray:
    """How often each of the 256 values occurs. Quick where they come in runs."""
    return np.bincount(*stretches(values), 256).astype(np.int32)


def stretches(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The value and the length of each run of equal ones, in reading order."""
    flat = values.ravel()
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)[: len(flat)]
    return flat[starts], np.diff(starts, append=len(flat))


class Packer:
    """Packs boxes that do not overlap, from any threads. A chunk is packed once it is complete."""

    def __init__(
        self, blank: PackedPixels, chunks: MutableMapping[ChunkKey, bytes] | None = None
    ) -> None:
        self._chunks = {} if chunks is None else chunks
        self._partial: dict[ChunkKey, tuple[np.ndarray, int]] = {}
        self._lock = Lock()
        self.packed = replace(blank, chunks=self._chunks)

    def so_far(self) -> PackedPixels:
        """A copy that later boxes leave alone."""
        return replace(self.packed, chunks=dict(self._chunks))

    def add(self, plane: int, box: Box, values: np.ndarray) -> None:
        """`values` is (channels, rows, columns)."""
        for cell in self.packed.cells(box):
            shared, key = cell.clipped(box), (plane, cell.top, cell.left)
            part = values[:, *shared.within(box).slices]
            if shared != cell:
                with self._lock:
                    blank = np.empty((len(values), *cell.shape), self.packed.dtype), cell.area
                    whole, missing = self._partial.pop(key, blank)
                    whole[:, *shared.within(cell).slices] = part
                    if missing > shared.area:
                        self._partial[key] = whole, missing - shared.area
                        continue
                part = whole
            if chunk := self.packed.deflate(part):
                self._chunks[key] = chunk


class LazyChunks(Chunks):
    """Fetched when they are first needed, by any thread."""

    def __init__(self, fetch: Callable[[], Chunks]) -> None:
        self._fetch, self._lock = fetch, Lock()
        self._chunks: Chunks | None = None

    def _fetched(self) -> Chunks:
        with self._lock:
            if self._chunks is None:
                self._chunks = self._fetch()
            return self._chunks

    def __getitem__(self, key: ChunkKey) -> bytes:
        return self._fetched()[key]

    def __iter__(self) -> Iterator[ChunkKey]:
        return iter(self._fetched())

    def __len__(self) -> int:
        return len(self._fetched())
