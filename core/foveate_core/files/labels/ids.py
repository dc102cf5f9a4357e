"""The objects that label files tell apart: a uint32 id for each, and 0 elsewhere."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, painted, runs_in
from foveate_core.project.edits import Edits

MANY_CONTACTS = 5  # between outlines in one plane
LARGEST_CELL = 100_000  # pixels; larger outlines that touch are regions of a tissue


def planes_in(stack: PackedPixels) -> list[int]:
    return sorted({plane for plane, _, _ in stack.chunks})


def one_for_each(ids: PackedPixels) -> PackedPixels:
    """As they are, unless most pixels lie apart from their id's largest piece. Then values are
    shared, as in a binary mask or one in a few colours, and each piece is an object."""

    def pieces() -> Iterator[tuple[int, Objects, Objects]]:
        for plane in planes_in(ids):
            objects = Objects.keyed(*runs_in(ids, plane))
            yield plane, objects, objects.pieces()

    in_largest = total = 0
    for _, objects, parts in pieces():
        largest = np.zeros(objects.count, np.int64)
        np.maximum.at(largest, objects.owners, parts.pixels[parts.owners])
        in_largest, total = in_largest + largest.sum(), total + objects.runs.area
    if 2 * in_largest >= total:
        return ids
    own, first = replace(ids, chunks={}), 1
    for plane, _, parts in pieces():
        own, first = painted(own, plane, parts.runs, first + parts.owners), first + parts.count
    return own


def beneath(upper: PackedPixels | None, lower: PackedPixels) -> PackedPixels:
    """Both, with the ids of `lower` following on from those of `upper`."""
    if not (upper and upper.chunks):
        return lower
    last = max(int(upper.inflate(chunk).max()) for chunk in upper.chunks.values())
    found = [runs_in(lower, plane) for plane in planes_in(lower)]
    known = np.unique(np.concatenate([np.empty(0, np.uint32), *(ids for _, ids in found)]))
    for plane, (runs, ids) in zip(planes_in(lower), found, strict=True):
        lower = painted(lower, plane, runs, last + 1 + np.searchsorted(known, ids))
    return upper.over(lower)


def crowded(numbers: PackedPixels, ids: PackedPixels) -> set[int]:
    """The numbers whose outlines are small and often touch, as only cells are drawn."""
    return {
        number
        for plane in planes_in(ids)
        for number, own in Edits(None, numbers, ids).outlined(plane).items()
        if own.count - Objects.of(Runs.union([own.runs])).count >= MANY_CONTACTS
        and np.median(own.pixels) <= LARGEST_CELL
    }
