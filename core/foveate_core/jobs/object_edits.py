"""Putting objects right. Each edit ends as outlines and labels, which hold in every result of the
image and are examples for the next training. One that finds nothing to do returns the image.

Regions and pixels are in the rows of the frame on show.
"""

from dataclasses import replace

import numpy as np

from foveate_core.analysis.cleanup import heirs
from foveate_core.analysis.paint import dabs_among
from foveate_core.analysis.result import Analysis
from foveate_core.analysis.separation import fitted_to, shared_out
from foveate_core.errors import FoveateError
from foveate_core.jobs.painting import Pixel, piece_at
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.lines import Line
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import (
    LAYER,
    MOST_SLICES,
    Runs,
    overlaps,
    painted,
    runs_by_value,
    runs_in,
)
from foveate_core.pixels.shapes import along
from foveate_core.project.classes import NO_CLASS
from foveate_core.project.sets import LabelledImage

CHIP = 0.05  # of an object; a cut that takes off less has only grazed it
SEAM = 2  # pixels; a gap of up to twice this between joined objects is closed


def with_outlines(image: LabelledImage, plane: int, objects: Objects, value: int) -> LabelledImage:
    """Their first slice is `plane`. An earlier outline that they mostly cover goes from their
    slices, and any other only gives way. A slice that is drawn anew stays part of its object."""
    if not objects.count:
        return image
    own = image.image
    outlines = image.outlines or PackedPixels.blank(own.planes, own.shape, np.uint32)
    slices = own.slices if own.slices <= MOST_SLICES else 1  # a deeper pile is never one frame
    first = plane // slices * slices  # no id stands for two things in a time point
    runs, ids = runs_in(outlines, range(first, first + slices))
    new = objects.runs.moved((plane - first) * LAYER, 0)
    is_met = np.isin(runs.zs, new.zs)
    known, owners = np.unique(ids[is_met], return_inverse=True)
    old = Objects(runs.at(is_met), owners, len(known))
    is_gone = 2 * old.shared(new) > old.pixels
    gone, keys = old.only(is_gone).runs, objects.owners + int(ids.max(initial=0)) + 1
    if objects.count == 1 == is_gone.sum() and known[is_gone] in ids[~is_met]:
        keys[:] = known[is_gone]
    labels = painted(painted(image.labels, first, gone, NO_CLASS), first, new, value)
    outlines = painted(painted(outlines, first, gone, 0), first, new, keys)
    return replace(image, labels=labels, outlines=outlines)


def outlined(image: LabelledImage, plane: int, region: Runs, value: int) -> LabelledImage:
    return with_outlines(image, plane, _one(region), value)


def cut(image: LabelledImage, shown: Analysis, line: Line) -> LabelledImage:
    """If the line crosses no object, it is drawn on through the one that it has gone farthest
    into. In a stack, the cut goes straight on through what lies behind it."""
    frame, edited, points = shown.frame, image, line.points
    met = _met(shown, blade := line.runs(frame))
    for value, runs in met:
        edited = with_outlines(edited, frame.plane, _parts(runs, line), value)
    if edited is image and met and (length := np.linalg.norm(points[-1] - points[0])) >= 2:
        value, runs = max(met, key=lambda each: overlaps(each[1], blade)[2].area)
        reach = (points[-1] - points[0]) / length * (sum(runs.flattened.box.shape) + frame.slices)
        longer = line._replace(points=np.vstack([points[0] - reach, points, points[-1] + reach]))
        edited = with_outlines(image, frame.plane, _parts(runs, longer), value)
    return edited


def joined(image: LabelledImage, shown: Analysis, line: Line) -> LabelledImage:
    """The objects under the line become one, of the class of the largest."""
    met = _met(shown, line.runs(shown.frame))
    if len(met) < 2:
        return image
    parts, shape = [runs for _, runs in met], image.image.shape
    seams = [_seams([p.in_slice(z) for p in parts], shape) for z in range(shown.frame.slices)]
    taken = Runs.union([each.runs for _, each in shown.objects(shown.rules.counted)])
    whole = Runs.union([*parts, Runs.layered(seams).without(taken)[0]])
    return outlined(image, shown.frame.plane, whole, max(met, key=lambda each: each[1].area)[0])


def deleted(image: LabelledImage, shown: Analysis, line: Line) -> LabelledImage:
    """The objects under the line, which may be one point."""
    met = _met(shown, line.runs(shown.frame))
    return without(image, shown, Objects.joined([_one(runs) for _, runs in met]))


def without(image: LabelledImage, shown: Analysis, gone: Objects) -> LabelledImage:
    """They are labelled as what surrounds them."""
    if not gone.count:
        return image
    plane = shown.frame.plane
    found = runs_by_value(shown.classes, shown.frame.planes)
    others = [each.value for each in shown.rules.classes if not each.is_counted]
    if not others:
        raise FoveateError(
            "Every class is counted, so there is nothing to put in this object's place. Add a "
            "class for the background, and paint some of it."
        )
    hosts = {value: found.get(value) or Runs.joined() for value in others}
    values = heirs(gone, hosts, max(hosts, key=lambda value: hosts[value].area))
    labels, paint = image.labels, runs_by_value(image.labels, shown.frame.planes)
    for value, numbers in shown.families.parents.items():  # a child leaves no hole in its parent
        is_child = gone.shared(shown.separated[value].only(numbers >= 0).runs) > 0
        values[is_child[gone.owners]] = parent = shown.rules.counting(value).parent
        if parent in paint and is_child.any():
            # As part of a stroke it would show again, and the stroke's stumps would hide others.
            drawn = image.edits.outlined(shown.frame.planes).get(parent, Objects.joined()).runs
            near = Runs.union([gone.only(is_child).runs.grown(1), shown.separated[value].runs])
            strokes = paint[parent].without(drawn)[0]
            labels = painted(labels, plane, overlaps(near, strokes)[2], NO_CLASS)
    labels = painted(labels, plane, _dabs_on(gone, paint, shown), NO_CLASS)
    outlines = image.outlines and painted(image.outlines, plane, gone.runs, 0)
    return replace(image, labels=painted(labels, plane, gone.runs, values), outlines=outlines)


def _dabs_on(objects: Objects, paint: dict[int, Runs], shown: Analysis) -> Runs:
    """Those of their own classes, which may be wider than they are."""
    found = []
    for value, own in shown.separated.items():
        dabs = dabs_among(Objects.of(paint.get(value) or Runs.joined()))
        lost = overlaps(own.runs, objects.runs)[2]
        found.append(dabs.only(dabs.shared(lost) > 0).runs.without(own.runs)[0])
    return Runs.union(found)


def accepted(
    image: LabelledImage, shown: Analysis, region: Runs, values: set[int]
) -> LabelledImage:
    """The result's classes of these `values`, as labels: counted objects that lie mostly in the
    region as whole outlines, and the areas in it wherever there are no labels yet."""
    plane, planes, edited = shown.frame.plane, shown.frame.planes, image
    free = region.without(runs_in(image.labels, planes)[0])[0]
    drawn = Runs.union([each.runs for each in image.edits.outlined(planes).values()])
    for each, own in shown.objects([c for c in shown.rules.classes if c.value in values]):
        if each.is_counted:
            is_new = own.shared(drawn) < own.pixels
            chosen = own.only(is_new & own.lie_in(region))
            edited = with_outlines(edited, plane, chosen, each.value)
        elif len((runs := overlaps(free, own.runs)[2]).rows):
            edited = replace(edited, labels=painted(edited.labels, plane, runs, each.value))
    return edited


def thing_at(shown: Analysis, pixel: Pixel) -> Runs:
    """The object under a click, or else the piece of an area."""
    for own in shown.separated.values():
        if (number := own.number_at(*pixel)) is not None:
            return own.runs_of(number)
    z, row = divmod(pixel[0], LAYER)
    piece = piece_at(shown.classes, shown.frame.plane + z, (row, pixel[1]), joins_corners=True)
    return piece.moved(z * LAYER, 0)


def _one(region: Runs) -> Objects:
    return Objects.keyed(region, np.zeros(len(region.rows), np.int32))


def _met(shown: Analysis, line: Runs) -> list[tuple[int, Runs]]:
    """The class value and the pixels of each counted object under a line."""
    return [
        (each.value, own.runs_of(number))
        for each, own in shown.objects(shown.rules.counted)
        for number in np.flatnonzero(own.shared(line)).tolist()
    ]


def _parts(runs: Runs, line: Line) -> Objects:
    """None unless there are several. The pixels under the line go to one of its sides."""
    (points, place, axis), box = line, runs.flattened.box
    zs = range(runs.zs[0], runs.zs[-1] + 1)
    marks = np.stack([runs.in_slice(z).marks(box) for z in zs]).swapaxes(0, axis)
    corner = line.swapped([zs.start, box.top, box.left])
    section = Runs.of(np.ascontiguousarray(marks[place - corner[0]]))
    blade = Runs.union([along(points - corner[:0:-1], marks.shape[1:])])
    parts = Objects.of(section.without(blade)[0], joins_corners=False)
    parts = parts.only(parts.pixels >= CHIP * section.area)
    if parts.count < 2:
        return Objects.joined()
    parts = fitted_to(section, parts)
    cells, keys = shared_out(
        Runs.of(np.ascontiguousarray(marks.any(0))), [*map(parts.runs_of, range(parts.count))]
    )
    ids = marks * cells.drawn(Box.of(marks.shape), keys.astype(np.uint32) + 1)
    ids = np.ascontiguousarray(ids.swapaxes(0, axis))
    return Objects.keyed(*Runs.in_solid(ids, zs.start, box.top, box.left))


def _seams(parts: list[Runs], shape: Shape) -> Runs:
    """The narrow gaps between the parts, but not the bays of any one."""
    from scipy import ndimage  # slow to import

    def closed(runs: Runs) -> Runs:
        box = runs.box.grown(SEAM)
        marks = ndimage.binary_closing(runs.marks(box), np.ones((3, 3)), SEAM)
        own = box.clipped(Box.of(shape))
        return Runs.of(np.ascontiguousarray(marks[own.within(box).slices]), own.top, own.left)

    if len(parts := [each for each in parts if len(each.rows)]) < 2:
        return Runs.joined()
    return closed(Runs.union(parts)).without(Runs.union([closed(each) for each in parts]))[0]
