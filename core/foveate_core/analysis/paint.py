"""Which of the user's labels overrule the model."""

from collections.abc import Iterator

import numpy as np

from foveate_core.models.prediction import Prediction
from foveate_core.pixels.brush import WIDEST_DAB, longest_dab
from foveate_core.pixels.frames import Frame
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, overlaps, painted, runs_by_value
from foveate_core.project.classes import DELETED, NO_CLASS
from foveate_core.project.edits import Edits
from foveate_core.project.rules import Rules

COVERED = 1 / 3  # of an object lies under a dab that is meant for all of it


def binding_paint(frame: Frame, prediction: Prediction, rules: Rules, edits: Edits) -> PackedPixels:
    """The labels of the classes that the result has, but for those that the model bears out."""
    if edits.labels is None:
        return PackedPixels.blank(frame.image.planes, frame.image.shape)
    labels, table = edits.labels.of_planes(frame.planes), np.zeros(256, np.uint8)
    known = [each.value for each in rules.classes if not each.name.endswith(DELETED)]
    table[known] = known
    labels = labels.looked_up(table) if labels.counts[1:][table[1:] == 0].any() else labels
    if not any(labels.counts[each.value] for each in rules.counted):
        return labels
    paint, outlined = runs_by_value(labels, frame.planes), edits.outlined(frame.planes)
    inside = {child for value in paint for child in rules.inside(value)}
    found = runs_by_value(prediction.classes, frame.planes, inside) if inside else {}

    def loose() -> Iterator[Runs]:
        for value in (each.value for each in rules.counted if each.value in paint):
            drawn = outlined.get(value, Objects.joined()).runs
            strokes = Objects.of(paint[value].without(drawn)[0])
            if inner := [found[each] for each in rules.inside(value) if each in found]:
                children = Objects.of(Runs.union(inner))
                yield overlaps(drawn, children.runs)[2]
                yield _crossed(children, strokes)
            if told := prediction.objects.get(value):
                yield _pointing(strokes, told)

    runs = Runs.union(list(loose()))
    return painted(labels, frame.plane, runs, NO_CLASS) if len(runs.rows) else labels


def dabs_among(strokes: Objects) -> Objects:
    """The pieces of paint that are short enough to point at a spot."""
    return strokes.only(strokes.spans <= WIDEST_DAB)


def _crossed(children: Objects, strokes: Objects) -> Runs:
    """An outline of a parent, or a stroke across it, is one of all that lies in it. Only a dab on
    a child says that it is none."""
    own, theirs, common = overlaps(children.runs, strokes.runs)
    longest = longest_dab(children.spans[children.owners[own]])
    return common.at(strokes.spans[strokes.owners[theirs]] > longest)


def _pointing(strokes: Objects, told: Objects) -> Runs:
    """A dab on a spot that the model finds is wider than the spot, and no second one beside it."""
    dabs = dabs_among(strokes)
    own, theirs, shared = dabs.pairs(told)
    is_meant = shared >= COVERED * told.pixels[theirs]
    return dabs.only(np.bincount(own, is_meant, dabs.count) > 0).runs
