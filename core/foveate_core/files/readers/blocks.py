"""Arrays that are stored in compressed chunks, which neighbouring tiles and slices share."""

from collections.abc import Callable
from functools import partial
from itertools import product
from math import prod
from typing import Any

import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.files.readers.limits import check_piece
from foveate_core.files.readers.scene import Index

Slices = tuple[slice, ...]
CACHED = 256 * 2**20  # bytes
LEAST_SIDE = 512  # pixels; each call of a library costs as much as a square of so many
_blocks = ArrayCache(CACHED)


def in_squares(chunk: Index, axes: str) -> Index:
    """A block of whole chunks that is worth a call."""
    sides = zip(chunk, axes, strict=True)
    return tuple(n * max(LEAST_SIDE // n, 1) if axis in "YX" else n for n, axis in sides)


class Blocks:
    """Indexed by numbers and plain slices. It fetches whole blocks, and keeps the latest.

    `arrays` like it are read in turn, one for each channel.
    """

    def __init__(
        self,
        fetch: Callable[[Slices], np.ndarray],
        shape: Index,
        block: Index,
        dtype: np.dtype,
        axes: str,
        arrays: int = 1,
    ) -> None:
        check_piece(prod(block) * dtype.itemsize)
        self._fetch, self._shape, self._block, self._dtype = fetch, shape, block, dtype
        plane = prod(n for n, axis in zip(shape, axes, strict=True) if axis in "YXC")
        self._slab = _slab(block, axes, CACHED // 2 // (plane * arrays * dtype.itemsize or 1))
        self._name = object()  # the cache must not keep its file open

    def __call__(self, key: tuple[Any, ...]) -> np.ndarray:
        wanted = [
            range(size)[at] if isinstance(at, slice) else range(at, at + 1)
            for at, size in zip(key, self._shape, strict=True)
        ]
        values = np.empty([len(each) for each in wanted], self._dtype)
        along = (_pieces(*each) for each in zip(wanted, self._slab, self._shape, strict=True))
        for pieces in product(*along):
            slab, source, target = zip(*pieces, strict=True)
            name = self._name, *(each.start for each in slab)
            values[target] = _blocks.get(name, partial(self._cut, slab))[source]
        return values[tuple(slice(None) if isinstance(at, slice) else 0 for at in key)]

    def _cut(self, slab: Slices) -> np.ndarray:
        if self._slab == self._block:
            return self._fetch(slab)
        sides = zip(slab, self._block, self._shape, strict=True)
        found = (_pieces(range(own.start, own.stop), step, size)[0] for own, step, size in sides)
        block, part, _ = zip(*found, strict=True)
        return self._fetch(block)[part].copy()


def _slab(block: Index, axes: str, planes: int) -> Index:
    """The part of a block that is kept, of at most so many planes. If a whole layer of blocks
    outgrew the cache, each would be unpacked again for every one of its planes."""
    slab = list(block)
    for k in reversed([k for k, axis in enumerate(axes) if axis not in "YXC"]):
        slab[k] = next(n for n in range(max(min(block[k], planes), 1), 0, -1) if not block[k] % n)
        planes //= slab[k]
    return tuple(slab)


def _pieces(wanted: range, step: int, size: int) -> list[tuple[slice, slice, slice]]:
    """Along one axis: each block, the part of it that is wanted, and where that goes."""
    pieces = []
    for start in range(wanted.start // step * step, wanted.stop, step):
        first, end = max(start, wanted.start), min(start + step, wanted.stop)
        parts = (slice(first - origin, end - origin) for origin in (start, wanted.start))
        pieces.append((slice(start, min(start + step, size)), next(parts), next(parts)))
    return pieces
