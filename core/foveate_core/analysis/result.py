"""The result for one frame: its classes, their objects, and how many there are."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foveate_core.analysis.columns import Table
from foveate_core.analysis.families import Families
from foveate_core.analysis.measurer import Measurer, Memory
from foveate_core.models.learned.glimpses import Glimpses
from foveate_core.pixels.box import Box
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.images import Image
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.packed_objects import PackedObjects
from foveate_core.pixels.runs import LAYER, Runs, runs_by_value
from foveate_core.project.classes import Class
from foveate_core.project.edits import Edits
from foveate_core.project.rules import Rules
from foveate_core.work import Work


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
    classes: PackedPixels  # of the image's shape, with only the frame's planes filled in
    rules: Rules
    separated: Mapping[int, Objects] = field(default_factory=dict)  # objects that may touch
    doubt: float = 0  # the percent of the pixels that the model doubts
    is_edited: bool = False  # the user's paint or outlines are part of it
    first_id: int = 1  # slices that are taken plane by plane share their ids
    edits: Edits = field(default_factory=Edits)  # for its regions, and its examples of kinds
    glimpses: Mapping[int, Glimpses] = field(default_factory=dict)  # the prediction's
    memory: Memory | None = None  # if there is one, nothing is measured twice
    dropped: Mapping[int, Objects] = field(default_factory=dict)  # from the border, for densities

    def objects(self, classes: Sequence[Class]) -> Iterator[tuple[Class, Objects]]:
        """Those of an area are its connected pieces. They are found anew, to spare memory."""
        wanted = {each.value for each in classes} - self.separated.keys()
        found = runs_by_value(self.classes, self.frame.planes, wanted) if wanted else {}
        for each in classes:
            own = self.separated.get(each.value) or Objects.of(found.pop(each.value, Runs.joined()))
            self._sizes[each.value] = own.runs.area, own.count
            yield each, own

    @cached_property
    def _sizes(self) -> dict[int, tuple[int, int]]:
        """The pixels and the number of each class's objects, once they have been found."""
        return {}

    def outlined(self, classes: Sequence[Class]) -> Iterator[tuple[Class, Objects]]:
        """The same objects as their outlines have them: with their children."""
        return ((c, self.families.wholes.get(c.value, own)) for c, own in self.objects(classes))

    @cached_property
    def families(self) -> Families:
        has_any = any(self.rules.children(value) for value in self.separated)
        found = runs_by_value(self.classes, self.frame.planes) if has_any else {}
        return Families.of(self.separated, found, self.rules)

    @cached_property
    def tally(self) -> Tally:
        classes = self.rules.classes
        deque(self.objects([each for each in classes if each.value not in self._sizes]), maxlen=0)
        sizes = {c.value: own for c in classes if (own := self._sizes[c.value])[1]}
        return Tally(*({value: own[k] for value, own in sizes.items()} for k in (0, 1)))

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

    def section(self, plane: int) -> "Analysis":
        """One of its planes, whose objects are the cross-sections of those that reach it."""
        if self.frame.slices == 1:
            return self

        def cut(objects: Mapping[int, Objects]) -> dict[int, Objects]:
            found = {v: own.in_slice(plane - self.frame.plane) for v, own in objects.items()}
            return {value: own.only(own.pixels > 0) for value, own in found.items()}

        frame, classes = Frame(self.frame.image, plane), self.classes.of_planes(plane)
        own = Analysis(frame, classes, self.rules, cut(self.separated), self.doubt)
        return replace(own, edits=self.edits, dropped=cut(self.dropped))

    def with_objects(self, value: int, objects: Objects) -> "Analysis":
        """With the pixels of a counted class shared out in another way."""
        old = self.separated if isinstance(self.separated, PackedObjects) else dict(self.separated)
        memory: Memory | None = None if self.memory is None else {}
        return replace(self, separated=old | {value: objects}, memory=memory)

    def packed(self) -> "Analysis":
        """The same in a fraction of the memory, and a little slower to use."""
        none = PackedObjects()
        return replace(self, separated=none | self.separated, dropped=none | self.dropped)

    def measurer(self, work: Work) -> Measurer:
        return Measurer(self, work)

    def tables(self, work: Work | None = None) -> dict[int, Table]:
        """By class value, a row for each listed object."""
        return self.measurer(work or Work(1)).tables()

    def revised(self, rules: Rules, edits: Edits) -> "Analysis | None":
        """With other kinds, rings or regions, at no cost. None if the objects would change too."""
        if (rules.shaping, edits.shaping) != (self.rules.shaping, self.edits.shaping):
            return None
        new = replace(self, rules=rules, edits=edits)
        vars(new).update({k: v for k, v in vars(self).items() if k in ("tally", "families")})
        return new


def numbered(frames: list[Analysis]) -> list[Analysis]:
    """With ids that run on through the slices of a time point, if each is a frame."""
    for k, each in enumerate(frames):
        if each.frame.z:
            frames[k] = replace(each, first_id=frames[k - 1].next_id)
    return frames


def columns_of(image: Image, rules: Rules, value: int) -> list[str]:
    """Those that a threshold for a counted class may be on, in images like this one."""
    dot = replace(image, pixels=PackedPixels((*image.pixels.shape[:2], 1, 1), image.pixels.dtype))
    none = {each.value: Objects.joined() for each in rules.counted}
    empty = Analysis(Frame.at(dot, 0), PackedPixels.blank(dot.planes, (1, 1)), rules, none)
    names = list(empty.measurer(Work(1)).figures(value))
    for child in rules.children(value):  # whose kinds may not have been learned yet
        names += [f"count_{child.name}_{each.name}" for each in rules.counting(child.value).kinds]
    return list(dict.fromkeys(names))


def ids_in(listed: Sequence[Listed], box: Box, z: int = 0) -> np.ndarray:
    """(rows, columns) uint32, in a slice of their frame."""
    box = box.moved(z * LAYER, 0)
    return sum((own.ids(box, first) for _, own, first in listed), np.zeros(box.shape, np.uint32))
