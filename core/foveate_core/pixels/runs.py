"""Regions as runs of pixels along rows. They cost as much as their outline, whatever their area."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.packed import CHUNK, Chunks, PackedPixels
from foveate_core.work import Work

FAR = 2**32  # beyond any column, so that row × FAR + column sorts as pixels are read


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
        rows, starts, ends, found = _find(values)
        return cls(rows + top, starts + left, ends + left), found

    @classmethod
    def joined(cls, parts: Sequence["Runs"] = ()) -> "Runs":
        empty = np.empty(0, np.int32)
        return cls(*(np.concatenate([empty, *(part[k] for part in parts)]) for k in range(3)))

    @classmethod
    def union(cls, parts: Sequence["Runs"]) -> "Runs":
        """Of runs in any order, which may touch or overlap."""
        runs = cls.joined(parts)
        runs = runs.at(np.argsort(runs.places(runs.starts), kind="stable"))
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

    def at(self, chosen: np.ndarray | slice) -> "Runs":
        return Runs(self.rows[chosen], self.starts[chosen], self.ends[chosen])

    def moved(self, down: int, right: int) -> "Runs":
        return Runs(self.rows + down, self.starts + right, self.ends + right)

    def complement(self, shape: Shape) -> "Runs":
        """The rest of a plane. Here the runs may touch."""
        lines = np.arange(shape[0], dtype=np.int64) * FAR
        starts = np.sort(np.append(lines, self.places(self.ends)))
        ends = np.sort(np.append(self.places(self.starts), lines + shape[1]))
        rest = Runs(*(each.astype(np.int32) for each in (starts // FAR, starts % FAR, ends % FAR)))
        return rest.at(rest.lengths > 0)

    def without(self, other: "Runs") -> tuple["Runs", np.ndarray]:
        """What `other` leaves of these runs, and the index of the run that each is part of."""
        if not (len(self.rows) and len(other.rows)):
            return self, np.arange(len(self.rows))
        shape = max(self.box.bottom, other.box.bottom), max(self.box.right, other.box.right)
        own, _, rest = overlaps(self, other.complement(shape))
        return rest, own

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
        _fill(plane, box.top, box.left, self.rows[own], starts[own], ends[own], values[own])
        return plane


def runs_in(stack: PackedPixels, plane: int) -> tuple[Runs, np.ndarray]:
    """The runs of equal values but 0 in a plane of classes or ids, and those values."""
    bands = Box.of(stack.shape).tiles(CHUNK, stack.shape[3])
    used = (b for b in bands if any((plane, *cell[:2]) in stack.chunks for cell in stack.cells(b)))
    parts = [Runs.valued(stack.read(plane, band)[0], band.top) for band in used]
    values = np.concatenate([np.empty(0, stack.dtype), *(values for _, values in parts)])
    return Runs.joined([runs for runs, _ in parts]), values


def runs_by_value(stack: PackedPixels, plane: int) -> dict[int, Runs]:
    """For each value but 0 in a plane of class values."""
    runs, values = runs_in(stack, plane)
    present = np.flatnonzero(np.bincount(values)).tolist()
    return {value: runs.at(np.flatnonzero(values == value)) for value in present}


def painted(
    stack: PackedPixels, plane: int, runs: Runs, values: int | np.ndarray, work: Work | None = None
) -> PackedPixels:
    """A copy with a value, or one for each run, on the runs. Where they overlap, the last wins."""
    if not len(runs.rows):
        return stack
    bands = runs.rows // CHUNK
    order = np.argsort(bands, kind="stable")
    each = np.broadcast_to(values, len(order)).astype(stack.dtype)

    def of_band(own: np.ndarray) -> Chunks:
        part, changes = runs.at(own), {}
        cells = list(stack.cells(part.box))
        box = Box(*cells[0][:2], *cells[-1][2:])
        old = stack.read(plane, box)
        new = old.copy()
        _fill(new[0], box.top, box.left, *part, each[own])
        for cell in cells:
            where = slice(None), *cell.within(box).slices
            if (new[where] != old[where]).any():
                changes[plane, cell.top, cell.left] = stack.deflate(new[where])
        return changes

    found = (work or Work(1)).map(
        of_band, np.split(order, np.flatnonzero(np.diff(bands[order])) + 1)
    )
    return stack.changed({key: chunk for changes in found for key, chunk in changes.items()})


def overlaps(one: Runs, other: Runs) -> tuple[np.ndarray, np.ndarray, Runs]:
    """The indices of the runs of each that overlap, and the pixels that they share."""
    first = np.searchsorted(other.places(other.ends), one.places(one.starts), "right")
    last = np.searchsorted(other.places(other.starts), one.places(one.ends))
    own, step = counting(last - first)
    theirs = first[own] + step
    starts = np.maximum(one.starts[own], other.starts[theirs])
    return own, theirs, Runs(one.rows[own], starts, np.minimum(one.ends[own], other.ends[theirs]))


def counting(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each index as often as its count, and 0, 1, 2 … beside each index's repeats."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


@kernel
def _find(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    height, width = plane.shape
    count = 0
    for y in range(height):
        count += plane[y, 0] != 0
        for x in range(1, width):
            count += (plane[y, x] != 0) & (plane[y, x] != plane[y, x - 1])
    found, values = np.empty((3, count), np.int32), np.empty(count, plane.dtype)
    count, edges = 0, np.zeros(width + 1, np.uint32)
    for y in range(height):
        row, changes = plane[y], 1
        for x in range(1, width):  # without a branch, as edges come at random
            edges[changes] = x
            changes += row[x] != row[x - 1]
        edges[changes] = width
        for k in range(changes):
            if row[edges[k]] != 0:
                found[0, count], found[1, count], found[2, count] = y, edges[k], edges[k + 1]
                values[count] = row[edges[k]]
                count += 1
    return found[0], found[1], found[2], values


@kernel
def _fill(
    plane: np.ndarray,
    top: int,
    left: int,
    rows: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    values: np.ndarray,
) -> None:
    for k in range(len(rows)):
        plane[rows[k] - top, starts[k] - left : ends[k] - left] = values[k]
