"""Tidying the objects of a segmentation."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from foveate_core.analysis.objects import Objects
from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, painted, runs_by_value
from foveate_core.project.classes import NO_CLASS
from foveate_core.project.measuring import Tidying
from foveate_core.work import Work

LARGEST_SPLIT = 2**23  # pixels in the box of one object; anything larger is no clump of cells
# Two lobes are split if each is thicker than their waist by this many pixels plus this share.
WAIST, WAIST_SHARE = 0.4, 0.06


def cleaned(
    values: PackedPixels, plane: int, rules: Sequence[Tidying], left_out: Runs, work: Work
) -> PackedPixels:
    """Each step is taken for all classes before the next. What is `left_out` has no class."""
    shape = values.shape[2], values.shape[3]
    values = painted(values, plane, left_out, NO_CLASS)
    steps: list[tuple[str, Callable[[Found, Tidying, Shape, Work], Change]]] = [
        ("fills_holes", _holes),
        ("splits", _waists),
        ("min_pixels", _specks),
        ("drops_border", partial(_border, left_out)),
    ]
    for wish, step in steps:
        for rule in (each for each in rules if getattr(each, wish)):
            work.check()
            if rule.value in (found := runs_by_value(values, plane)):
                changed, new = step(found, rule, shape, work)
                values = painted(painted(values, plane, changed, new), plane, left_out, NO_CLASS)
    return values


Change = tuple[Runs, int | np.ndarray]  # pixels, and their new class or classes
Found = dict[int, Runs]


def _holes(found: Found, rule: Tidying, shape: Shape, work: Work) -> Change:
    others = Objects.of(found[rule.value].complement(shape), joins_corners=False)
    return others.chosen(~others.on_border(shape)), rule.value


def _waists(found: Found, rule: Tidying, shape: Shape, work: Work) -> Change:
    objects = Objects.of(found[rule.value])
    large = np.flatnonzero(objects.pixels >= 12).tolist()
    return Runs.joined(
        list(work.quiet(1).map(lambda k: _cuts(objects.runs_of(k), shape), large))
    ), NO_CLASS


def _specks(found: Found, rule: Tidying, shape: Shape, work: Work) -> Change:
    """A speck goes to the class that it touches most, so that the whole loses nothing."""
    objects = Objects.of(found[rule.value])
    specks = Objects.of(objects.chosen(objects.pixels < round(rule.min_pixels, 6)))
    others = [value for value in found if value != rule.value]
    contacts = [np.full(specks.count, 0.5)] + [_contacts(specks, found[value]) for value in others]
    return specks.runs, np.array([NO_CLASS, *others])[np.array(contacts).argmax(0)][specks.owners]


def _border(left_out: Runs, found: Found, rule: Tidying, shape: Shape, work: Work) -> Change:
    """The edge of what is left out cuts objects as that of the image does."""
    objects = Objects.of(found[rule.value])
    is_cut = objects.on_border(shape)
    if len(left_out.rows):
        outside = left_out.complement(shape).complement(shape)  # in order, and with no overlaps
        is_cut |= _contacts(objects, outside) > 0
    return objects.chosen(is_cut), NO_CLASS


def _contacts(objects: Objects, region: Runs) -> np.ndarray:
    steps = (0, 1), (0, -1), (1, 0), (-1, 0)
    return np.asarray(sum(objects.shared(region.moved(*step)) for step in steps))


def _cuts(runs: Runs, shape: Shape) -> Runs:
    """A watershed of the distance to the object's edge, as lines that no corner bridges."""
    from scipy import ndimage  # these are slow to import
    from skimage.morphology import local_maxima, reconstruction
    from skimage.segmentation import watershed

    box = runs.box.grown(1).clipped(Box.of(shape))
    if box.area > LARGEST_SPLIT or min(box.shape) < 3 or (marks := runs.marks(box)).all():
        return Runs.joined([])
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(marks), 1) * marks
    # On this scale, one step is the least waist that counts at any thickness.
    height = np.log1p(depth * WAIST_SHARE / WAIST) / WAIST_SHARE
    around = np.ones((3, 3), bool)
    if ndimage.label(local_maxima(height), around)[1] < 2:
        return Runs.joined([])
    seeds, _ = ndimage.label(local_maxima(reconstruction(height - 1, height)) & marks, around)
    parts = watershed(-depth, seeds, mask=marks, connectivity=2)
    return Runs.of(marks & (ndimage.maximum_filter(parts, 3) > parts), box.top, box.left)
