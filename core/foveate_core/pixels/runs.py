"""Regions as runs of pixels along rows. They cost as much as their outline, whatever their area.

A stack's slices lie one under another, LAYER rows apart, so what holds for a plane holds for it.
"""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from foveate_core.cache import ArrayCache
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.packed import CHUNK, Chunks, PackedPixels
from foveate_core.pixels.run_kernels import cut_runs, fill_runs, find_runs
from foveate_core.work import Work

FAR = 2**32  # beyond any column, so that row × FAR + column sorts as pixels are read
LAYER = 2**19  # beyond any row: a stack's runs have z × LAYER + row
MOST_SLICES = 4000  # so that this fits 32 bits

Planes = int | range
# An analysis reads its classes several times, and an edit leaves most of their bands as they were.
_BANDS = ArrayCache(48 * 2**20)


class Runs(NamedTuple):
    """Most operations need them in reading order, with none touching another in its row."""

    rows: np.ndarray
    starts: np.ndarray
    ends: np.ndarray  # excluded

    @classmethod
    def of(cls, marks: np.ndarray, top: int = 0, left: int = 0) -> "Runs":
        """From (rows, columns) booleans whose corner lies at `top`, `left`."""
        return cls.valued(marks.view(np.uint8), top, left)[0]

    @classmethod
    def valued(cls, values: np.ndarray, top: int = 0, left: int = 0) -> tuple["Runs", np.ndarray]:
        """The runs of equal values but 0 in (rows, columns) uint8 or uint32, and those values."""
        rows, starts, ends, found = find_runs(values)
        return cls(rows + top, starts + left, ends + left), found

    @classmethod
    def in_solid(cls, values: np.ndarray, z: int, top: int, left: int) -> tuple["Runs", np.ndarray]:
        """`valued` for (slices, rows, columns)."""
        runs, found = cls.valued(values.reshape(-1, values.shape[2]), 0, left)
        zs, rows = np.divmod(runs.rows, values.shape[1])
        return runs._replace(rows=(zs + z) * LAYER + rows + top), found

    @classmethod
    def layered(cls, slices: Sequence["Runs"]) -> "Runs":
        """A stack's, from those of each of its slices."""
        runs = cls.joined(slices)
        lifts = np.arange(len(slices), dtype=np.int32) * LAYER
        runs.rows[:] += np.repeat(lifts, [len(each.rows) for each in slices])
        return runs

    @classmethod
    def joined(cls, parts: Sequence["Runs"] = ()) -> "Runs":
        empty = np.empty(0, np.int32)
        return cls(*(np.concatenate([empty, *(part[k] for part in parts)]) for k in range(3)))

    @classmethod
    def union(cls, parts: Sequence["Runs"]) -> "Runs":
        """Of runs in any order, which may touch or overlap."""
        runs = cls.joined(parts)
        runs = runs.at(runs.order)
        reach = np.maximum.accumulate(runs.places(runs.ends))
        is_first = runs.places(runs.starts) > np.append(-1, reach[:-1])
        ends = reach[np.roll(is_first, -1)] % FAR
        return cls(runs.rows[is_first], runs.starts[is_first], ends.astype(np.int32))

    @property
    def area(self) -> int:
        return int(self.lengths.sum())

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    @property
    def box(self) -> Box:
        top, left = int(self.rows.min()), int(self.starts.min())
        return Box(top, left, int(self.rows.max()) + 1, int(self.ends.max()))

    @property
    def order(self) -> np.ndarray | slice:
        """What puts them in reading order."""
        rows, starts, _ = self
        if ((rows[1:] > rows[:-1]) | (rows[1:] == rows[:-1]) & (starts[1:] >= starts[:-1])).all():
            return slice(None)
        return np.argsort(self.places(starts), kind="stable")

    @property
    def is_flat(self) -> bool:
        return bool(self.rows.max(initial=0) < LAYER)

    @property
    def zs(self) -> np.ndarray:
        return self.rows // LAYER

    @property
    def flattened(self) -> "Runs":
        """Each in its own slice's rows, so that they may overlap."""
        return self._replace(rows=self.rows % LAYER)

    def in_rows(self, top: int, bottom: int) -> slice:
        return slice(*np.searchsorted(self.rows, np.array([top, bottom], np.int32)))

    def in_slice(self, z: int) -> "Runs":
        return self.at(self.in_rows(z * LAYER, (z + 1) * LAYER)).moved(-z * LAYER, 0)

    def at(self, chosen: np.ndarray | slice) -> "Runs":
        return Runs(self.rows[chosen], self.starts[chosen], self.ends[chosen])

    def moved(self, down: int, right: int) -> "Runs":
        return Runs(self.rows + down, self.starts + right, self.ends + right)

    def grown(self, margin: int) -> "Runs":
        """By a square, within each slice."""
        wider = self._replace(starts=(self.starts - margin).clip(0), ends=self.ends + margin)
        return Runs.union([wider.moved(down, 0) for down in range(-margin, margin + 1)])

    def complement(self, shape: Shape, slices: int = 1) -> "Runs":
        """The rest of a plane, or of a stack."""
        rows = (np.arange(slices)[:, None] * LAYER + np.arange(shape[0])).ravel().astype(np.int32)
        return Runs(rows, np.zeros_like(rows), np.full_like(rows, shape[1])).without(self)[0]

    def without(self, other: "Runs") -> tuple["Runs", np.ndarray]:
        """What `other` leaves of these runs, and the index of the run that each is part of."""
        if not (len(self.rows) and len(other.rows)):
            return self, np.arange(len(self.rows), dtype=np.int32)
        own, _, *rest = cut_runs(*_plain(self), *_plain(other), False)
        return Runs(*rest), own

    def places(self, columns: np.ndarray) -> np.ndarray:
        """A number for a column of each run's row, which rises in reading order."""
        return self.rows.astype(np.int64) * FAR + columns

    def marks(self, box: Box) -> np.ndarray:
        """(rows, columns) booleans for a box that holds all the runs."""
        return self.drawn(box, np.ones(len(self.rows), np.uint8)).view(bool)

    def drawn(self, box: Box, values: np.ndarray) -> np.ndarray:
        """(rows, columns) of a box, with a uint8 or uint32 value for each run, and 0 elsewhere."""
        starts, ends = (each.clip(box.left, box.right) for each in (self.starts, self.ends))
        own = (self.rows >= box.top) & (self.rows < box.bottom)
        plane = np.zeros(box.shape, values.dtype)
        fill_runs(plane, box.top, box.left, self.rows[own], starts[own], ends[own], values[own])
        return plane


def runs_in(stack: PackedPixels, planes: Planes) -> tuple[Runs, np.ndarray]:
    """The runs of equal values but 0 in planes of classes or ids, and those values."""
    parts = list(_bands(stack, planes))
    values = np.concatenate([np.empty(0, stack.dtype), *(values for _, values in parts)])
    return Runs.joined([runs for runs, _ in parts]), values


def runs_by_value(
    stack: PackedPixels, planes: Planes, wanted: Container[int] = range(256)
) -> dict[int, Runs]:
    """For each value but 0 in planes of class values."""
    parts: dict[int, list[Runs]] = {}
    for runs, values in _bands(stack, planes):
        for value in np.flatnonzero(np.bincount(values)).tolist():
            if value in wanted:
                parts.setdefault(value, []).append(runs.at(np.flatnonzero(values == value)))
    return {value: Runs.joined(parts.pop(value)) for value in sorted(parts)}


def _bands(stack: PackedPixels, planes: Planes) -> Iterator[tuple[Runs, np.ndarray]]:
    def found(plane: int, band: Box) -> np.ndarray:
        return np.array(find_runs(stack.read(plane, band)[0]), np.uint32).view(np.int32)

    for z, plane in enumerate(planes if isinstance(planes, range) else [planes]):
        for band in Box.of(stack.shape).tiles(CHUNK, stack.shape[3]):
            places = ((plane, band.top, left) for left in range(0, band.right, CHUNK))
            if any(chunks := tuple(map(stack.chunks.get, places))):
                key = chunks, band.shape, stack.chunk_shape, stack.dtype
                rows, starts, ends, values = _BANDS.get(key, partial(found, plane, band))
                yield Runs(rows + (z * LAYER + band.top), starts, ends), values.astype(stack.dtype)


def painted(
    stack: PackedPixels, plane: int, runs: Runs, values: int | np.ndarray, work: Work | None = None
) -> PackedPixels:
    """A copy with a value, or one for each run, on the runs, whose first slice is `plane`. Where
    they overlap, the last wins."""
    if not len(runs.rows):
        return stack
    bands = runs.rows // CHUNK
    order = np.argsort(bands, kind="stable")
    each = np.broadcast_to(values, len(order)).astype(stack.dtype)

    def of_band(own: np.ndarray) -> Chunks:
        part, at, changes = runs.at(own).flattened, plane + int(runs.rows[own[0]] // LAYER), {}
        cells = list(stack.cells(part.box))
        box = Box(*cells[0][:2], *cells[-1][2:])
        old = stack.read(at, box)
        new = old.copy()
        fill_runs(new[0], box.top, box.left, *part, each[own])
        for cell in cells:
            where = slice(None), *cell.within(box).slices
            if (new[where] != old[where]).any():
                changes[at, cell.top, cell.left] = stack.deflate(new[where])
        return changes

    found = (work or Work(1)).map(
        of_band, np.split(order, np.flatnonzero(np.diff(bands[order])) + 1)
    )
    return stack.changed({key: chunk for changes in found for key, chunk in changes.items()})


def overlaps(one: Runs, other: Runs) -> tuple[np.ndarray, np.ndarray, Runs]:
    """The indices of the runs of each that overlap, and the pixels that they share."""
    own, theirs, *common = cut_runs(*_plain(one), *_plain(other), True)
    return own, theirs, Runs(*common)


def _plain(runs: Runs) -> Iterator[np.ndarray]:
    """Of the one type that the kernels are compiled for."""
    return (np.require(each, np.int32, ("C", "W")) for each in runs)


def counting(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each index as often as its count, and 0, 1, 2 … beside each index's repeats."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
