"""Putting objects right. Each edit ends as outlines and labels, which hold in every result of the
image and are examples for the next training. One that finds nothing to do returns the image."""

from dataclasses import replace

import numpy as np

from foveate_core.analysis.cleanup import heirs
from foveate_core.analysis.result import Analysis
from foveate_core.analysis.separation import fitted_to
from foveate_core.errors import FoveateError
from foveate_core.jobs.painting import Pixel, piece_at
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, overlaps, painted, runs_by_value, runs_in
from foveate_core.pixels.shapes import along
from foveate_core.project.classes import NO_CLASS
from foveate_core.project.sets import LabelledImage

CHIP = 0.05  # of an object; a cut that takes off less has only grazed it
SEAM = 2  # pixels; a gap of up to twice this between joined objects is closed


def with_outlines(image: LabelledImage, plane: int, objects: Objects, value: int) -> LabelledImage:
    """An earlier outline that they mostly cover goes. Any other only gives way."""
    if not objects.count:
        return image
    outlines = image.outlines or PackedPixels.blank(
        image.image.planes, image.image.shape, np.uint32
    )
    runs, ids = runs_in(outlines, plane)
    old = Objects.keyed(runs, ids)
    gone = old.only(2 * old.shared(objects.runs) > old.pixels).runs
    labels = painted(painted(image.labels, plane, gone, NO_CLASS), plane, objects.runs, value)
    new = objects.owners + int(ids.max(initial=0)) + 1
    outlines = painted(painted(outlines, plane, gone, 0), plane, objects.runs, new)
    return replace(image, labels=labels, outlines=outlines)


def outlined(image: LabelledImage, plane: int, region: Runs, value: int) -> LabelledImage:
    return with_outlines(image, plane, _one(region), value)


def cut(image: LabelledImage, shown: Analysis, line: np.ndarray) -> LabelledImage:
    """`line` is (n, 2) x and y. If it crosses no object, it is drawn on through the one that it
    has gone farthest into."""
    plane, shape = shown.frame.plane, image.image.shape
    blade, edited = Runs.union([along(line, shape)]), image
    met = _met(shown, blade)
    for value, runs in met:
        edited = with_outlines(edited, plane, _parts(runs, blade), value)
    if edited is image and met and (length := np.hypot(*(line[-1] - line[0]))) >= 2:
        value, runs = max(met, key=lambda each: overlaps(each[1], blade)[2].area)
        reach = (line[-1] - line[0]) / length * sum(runs.box.shape)
        blade = Runs.union([along(np.vstack([line[0] - reach, line, line[-1] + reach]), shape)])
        edited = with_outlines(image, plane, _parts(runs, blade), value)
    return edited


def joined(image: LabelledImage, shown: Analysis, line: np.ndarray) -> LabelledImage:
    """The objects under the line become one, of the class of the largest."""
    shape = image.image.shape
    met = _met(shown, Runs.union([along(line, shape)]))
    if len(met) < 2:
        return image
    own = Runs.union([runs for _, runs in met])
    taken = Runs.union([each.runs for _, each in shown.objects(shown.rules.counted)])
    whole = Runs.union([own, _seams([runs for _, runs in met], shape).without(taken)[0]])
    return outlined(image, shown.frame.plane, whole, max(met, key=lambda each: each[1].area)[0])


def deleted(image: LabelledImage, shown: Analysis, line: np.ndarray) -> LabelledImage:
    """The objects under the line, which may be one point."""
    met = _met(shown, Runs.union([along(line, image.image.shape)]))
    return without(image, shown, Objects.joined([_one(runs) for _, runs in met]))


def without(image: LabelledImage, shown: Analysis, gone: Objects) -> LabelledImage:
    """They are labelled as what surrounds them."""
    if not gone.count:
        return image
    plane = shown.frame.plane
    found = runs_by_value(shown.classes, plane)
    others = [each.value for each in shown.rules.classes if not each.is_counted]
    if not others:
        raise FoveateError(
            "Every class is counted, so there is nothing to put in this object's place. Add a "
            "class for the background, and paint some of it."
        )
    hosts = {value: found.get(value) or Runs.joined() for value in others}
    values = heirs(gone, hosts, max(hosts, key=lambda value: hosts[value].area))
    for value, numbers in shown.families.parents.items():  # a child leaves no hole in its parent
        is_child = gone.shared(shown.separated[value].only(numbers >= 0).runs) > 0
        values[is_child[gone.owners]] = shown.rules.counting(value).parent
    outlines = image.outlines and painted(image.outlines, plane, gone.runs, 0)
    return replace(image, labels=painted(image.labels, plane, gone.runs, values), outlines=outlines)


def accepted(
    image: LabelledImage, shown: Analysis, region: Runs, values: set[int]
) -> LabelledImage:
    """The result's classes of these `values`, as labels: counted objects that lie mostly in the
    region as whole outlines, and the areas in it wherever there are no labels yet."""
    plane, edited = shown.frame.plane, image
    free = region.without(runs_in(image.labels, plane)[0])[0]
    drawn = Runs.union([each.runs for each in image.edits.outlined(plane).values()])
    for each, own in shown.objects([c for c in shown.rules.classes if c.value in values]):
        if each.is_counted:
            is_new = own.shared(drawn) < own.pixels
            chosen = own.only(is_new & (2 * own.shared(region) > own.pixels))
            edited = with_outlines(edited, plane, chosen, each.value)
        elif len((runs := overlaps(free, own.runs)[2]).rows):
            edited = replace(edited, labels=painted(edited.labels, plane, runs, each.value))
    return edited


def thing_at(shown: Analysis, pixel: Pixel) -> Runs:
    """The object under a click, or else the piece of an area."""
    for own in shown.separated.values():
        if (number := own.number_at(*pixel)) is not None:
            return own.runs_of(number)
    return piece_at(shown.classes, shown.frame.plane, pixel, joins_corners=True)


def _one(region: Runs) -> Objects:
    return Objects.keyed(region, np.zeros(len(region.rows), np.int32))


def _met(shown: Analysis, line: Runs) -> list[tuple[int, Runs]]:
    """The class value and the pixels of each counted object under a line."""
    return [
        (each.value, own.runs_of(number))
        for each, own in shown.objects(shown.rules.counted)
        for number in np.flatnonzero(own.shared(line)).tolist()
    ]


def _parts(runs: Runs, blade: Runs) -> Objects:
    """None unless there are several. The pixels under the blade go to one of its sides."""
    parts = Objects.of(runs.without(blade)[0], joins_corners=False)
    parts = parts.only(parts.pixels >= CHIP * runs.area)
    return fitted_to(runs, parts) if parts.count > 1 else Objects.joined()


def _seams(parts: list[Runs], shape: Shape) -> Runs:
    """The narrow gaps between the parts, but not the bays of any one."""
    from scipy import ndimage  # slow to import

    def closed(runs: Runs) -> Runs:
        box = runs.box.grown(SEAM)
        marks = ndimage.binary_closing(runs.marks(box), np.ones((3, 3)), SEAM)
        own = box.clipped(Box.of(shape))
        return Runs.of(np.ascontiguousarray(marks[own.within(box).slices]), own.top, own.left)

    return closed(Runs.union(parts)).without(Runs.union([closed(each) for each in parts]))[0]
