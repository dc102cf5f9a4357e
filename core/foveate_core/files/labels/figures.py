"""Named regions, such as outlines, as a mask."""

import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto
from math import isfinite
from pathlib import Path
from typing import NamedTuple

import numpy as np

from foveate_core.files.labels.ids import crowded
from foveate_core.files.labels.masks import Mask, Meaning
from foveate_core.files.readers.limits import Unreadable, check_count
from foveate_core.files.text import MAX_MEGABYTES, tidied
from foveate_core.pixels.box import Shape
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, painted
from foveate_core.project.classes import MAX_CLASSES, Class

UNCLASSIFIED = "Unclassified"


class Extent(NamedTuple):
    """The image that the regions were drawn on."""

    frames: int
    slices: int
    channels: int
    shape: Shape
    shown: int | None = None  # the plane for regions that name none
    are_places: bool = False  # regions to measure in are wanted, and no cells, lines or points

    @property
    def planes(self) -> int:
        return self.frames * self.slices

    def plane(self, frame: int, z: int) -> int:
        """Programs differ on whether a stack's only axis is time or z."""
        if 1 in (self.frames, self.slices) and 0 in (frame, z) and 0 <= frame + z < self.planes:
            return frame + z
        if not (0 <= frame < self.frames and 0 <= z < self.slices):
            raise Unreadable(
                f"it has labels at time {frame + 1} and z {z + 1}, a plane that its image lacks. "
                "Check that it belongs to this image, and that the image's axes are right."
            )
        return frame * self.slices + z

    def check_near(self, points: np.ndarray) -> None:
        """(n, 2) x and y. An outline may cross the border, but not lie beyond it."""
        rows, columns = self.shape
        if not isfinite(points.sum()):
            raise ValueError("coordinates that are no numbers")
        x, y = points[0].tolist()
        if 0 <= x <= columns and 0 <= y <= rows:  # as nearly all do, and they may be very many
            return
        if (points.min(0) > (columns, rows)).any() or (points.max(0) < 0).any():
            raise Unreadable(
                f"it has labels at x {x:,.0f}, y {y:,.0f}, beyond its image of {columns:,} × "
                f"{rows:,} pixels. Use the full-size image that they were drawn on."
            )


class Sort(Enum):
    STROKE = auto()  # it labels pixels, and is no object
    OUTLINE = auto()
    CELL = auto()  # an outline that the file says is one of the things to count


class Figure(NamedTuple):
    name: str  # of its class
    colour: str  # or empty
    plane: int
    runs: Runs
    sort: Sort = Sort.STROKE
    section_of: int = 0  # the number of its object in a stack, among those of its class and time


def mask_of(path: Path, figures: Iterable[Figure], extent: Extent, zero: Meaning | None) -> Mask:
    """Where regions overlap, the smaller wins, and one with a class wins over one without."""
    numbers: dict[str, int] = {}
    legend: dict[int, Class] = {}
    planes: dict[int, list[tuple[int, Figure]]] = {}
    for figure in figures:
        name = tidied(figure.name) or UNCLASSIFIED
        number = numbers.setdefault(name.casefold(), len(numbers) + 1)
        check_count(number, MAX_CLASSES, "classes")
        if number not in legend:
            legend[number] = Class(number, name, figure.colour)
        planes.setdefault(figure.plane, []).append((number, figure))
    stack, ids = (PackedPixels.blank(extent.planes, extent.shape, t) for t in (np.uint8, np.uint32))
    known: dict[tuple[int, ...], int] = {}  # each object's id
    for plane, own in planes.items():
        runs, owners, order = _laid(own, legend)
        stack = painted(stack, plane, runs, np.array([number for number, _ in own], "u1")[owners])
        if not extent.are_places:
            found, t = np.zeros(len(own), np.uint32), plane // extent.slices
            for k in filter(_objects(own).__getitem__, order):
                number, each = own[k]
                key = (t, number, each.section_of) if each.section_of else (len(known),)
                found[k] = known.setdefault(key, len(known) + 1)
            kept = found[owners] > 0
            ids = painted(ids, plane, runs.at(kept), found[owners[kept]])
    cells = {n for own in planes.values() for n, figure in own if figure.sort is Sort.CELL}
    mask = Mask.named(path, stack, legend, zero)
    return replace(mask, is_drawn=True, ids=ids, cells=frozenset(cells | crowded(stack, ids)))


def _laid(
    figures: list[tuple[int, Figure]], legend: dict[int, Class]
) -> tuple[Runs, np.ndarray, list[int]]:
    """Their runs from the lowest up, the figure of each run, and the figures in that order."""
    parts = [figure.runs for _, figure in figures]
    runs, lengths = Runs.joined(parts), [len(each.rows) for each in parts]
    owners = np.arange(len(parts), dtype=np.int32).repeat(lengths)
    is_named = np.array([legend[number].name != UNCLASSIFIED for number, _ in figures])
    order = np.lexsort((-np.bincount(owners, runs.lengths, len(parts)), is_named))
    turns = np.argsort(np.argsort(order)[owners], kind="stable")
    return runs.at(turns), owners[turns], order.tolist()


def _objects(figures: list[tuple[int, Figure]]) -> list[bool]:
    """Marks them among those of a plane. A class's only outline, if it is in pieces, is a selection
    of all that the class has. One around cells of its own class is a place."""
    counts = Counter(number for number, figure in figures if figure.sort is not Sort.STROKE)
    cells = {number for number, figure in figures if figure.sort is Sort.CELL}

    def is_object(number: int, figure: Figure) -> bool:
        if figure.sort is Sort.OUTLINE and number not in cells:
            return counts[number] > 1 or Objects.of(Runs.union([figure.runs])).count == 1
        return figure.sort is Sort.CELL

    return [is_object(*each) for each in figures]


def zipped(archive: zipfile.ZipFile, *suffixes: str) -> list[zipfile.ZipInfo]:
    """By entry, since names may repeat, and without those that macOS adds."""
    entries = [
        each
        for each in archive.infolist()
        if each.filename.lower().endswith(suffixes) and not name_of(each).startswith("._")
    ]
    check_count(sum(each.file_size for each in entries) >> 20, MAX_MEGABYTES, "MB of outlines")
    return entries


def name_of(entry: zipfile.ZipInfo) -> str:
    return entry.filename.rpartition("/")[2]


def hex_colour(parts: Iterable[int]) -> str:
    return "#" + bytes(int(part) & 255 for part in parts)[:3].hex()
