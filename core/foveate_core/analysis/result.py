"""The result for one frame: its classes, their objects, and the figures of both."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foveate_core.analysis.columns import Table
from foveate_core.analysis.measures import geometry, intensities
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, runs_by_value
from foveate_core.project.classes import Class
from foveate_core.project.rules import Rules


class Tally(NamedTuple):
    """By class value, for the classes that are there."""

    pixels: dict[int, int]
    objects: dict[int, int]


class Listed(NamedTuple):
    """The objects of one class. Their ids run on from `first_id`."""

    of: Class
    objects: Objects
    first_id: int


@dataclass(frozen=True, eq=False)
class Analysis:
    frame: Frame
    classes: PackedPixels  # of the image's shape, with only this plane filled in
    rules: Rules
    separated: Mapping[int, Objects] = field(default_factory=dict)  # objects that may touch
    doubt: float = 0  # the percent of the pixels that the model doubts
    is_edited: bool = False  # the user's paint or outlines are part of it
    first_id: int = 1  # the slices of one time point share their ids

    def objects(self, classes: Sequence[Class]) -> Iterator[tuple[Class, Objects]]:
        """Those of an area are its connected pieces. They are found anew, to spare memory."""
        is_known = all(each.value in self.separated for each in classes)
        found = {} if is_known else runs_by_value(self.classes, self.frame.plane)
        for each in classes:
            own = self.separated.get(each.value)
            yield each, own or Objects.of(found.pop(each.value, Runs.joined()))

    @cached_property
    def tally(self) -> Tally:
        tally = Tally({}, {})
        for each, own in self.objects(self.rules.classes):
            if own.count:
                tally.pixels[each.value], tally.objects[each.value] = own.runs.area, own.count
        return tally

    def listed(self) -> list[Listed]:
        found, first = [], self.first_id
        for each, own in self.objects(self.rules.listed):
            found.append(Listed(each, own, first))
            first += own.count
        return found

    @property
    def next_id(self) -> int:
        counts = self.tally.objects
        return self.first_id + sum(counts.get(each.value, 0) for each in self.rules.listed)

    def tables(self) -> dict[int, Table]:
        """By class value, a row for each listed object."""
        image, plane = self.frame
        return {
            each.value: {"id": np.arange(first, first + own.count, dtype=np.float64)}
            | geometry(own, image.metadata.pixel_size)
            | intensities(own, image, plane)
            for each, own, first in self.listed()
            if own.count
        }


def ids_in(listed: Sequence[Listed], box: Box) -> np.ndarray:
    """(rows, columns) uint32"""
    return sum((own.ids(box, first) for _, own, first in listed), np.zeros(box.shape, np.uint32))
