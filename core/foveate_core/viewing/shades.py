"""Objects in colours of their own, so that touching ones can be told apart.

A shaded plane is a plane of class values in which objects have the values above the classes'.
"""

import colorsys
from collections.abc import Mapping, Sequence

import numpy as np

from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, painted
from foveate_core.project.classes import MAX_CLASSES, Class, palette

FIRST, MOST_SHADES = MAX_CLASSES + 1, 12
ROUNDS = 50  # of giving the later of two touching objects another shade
LUMA = 0.21, 0.72, 0.07
STEADY = 8  # pixels that an object's centre may move before its shade changes


def shaded(classes: PackedPixels, plane: int, objects: Mapping[int, Objects]) -> PackedPixels:
    """`objects` is by class value."""
    if not objects:
        return classes
    count, ordered = _shades_each(len(objects)), [objects[value] for value in sorted(objects)]
    values = [FIRST + k * count + _shades(own, count)[own.owners] for k, own in enumerate(ordered)]
    runs = Runs.joined([own.runs for own in ordered])
    return painted(classes, plane, runs, np.concatenate(values))


def shaded_classes(separated: Sequence[int]) -> np.ndarray:
    """(256,): the class of each value in a plane whose objects of these classes are shaded."""
    shades = np.repeat(sorted(separated), _shades_each(len(separated)))
    return np.pad(np.r_[:FIRST, shades], (0, 256 - FIRST - len(shades))).astype(np.uint8)


def shaded_palette(classes: Sequence[Class], separated: Sequence[int]) -> np.ndarray:
    """(256, 3) RGB bytes. The objects of a single class get all hues, and those of several stay
    near their class's colour."""
    colours, count = palette(classes)[shaded_classes(separated)], _shades_each(len(separated))
    spread = 1 if len(separated) == 1 else 0.12
    for value in range(FIRST, FIRST + count * len(separated)):
        hue, k = colorsys.rgb_to_hls(*colours[value] / 255)[0], (value - FIRST) % count
        hue = (hue + spread * (k / count - 0.5)) % 1
        # Dark hues are lightened, but none so far as to pass for the white of the user's outlines.
        darkness = 1 - np.dot(colorsys.hls_to_rgb(hue, 0.5, 1), LUMA)
        lightness = 0.44 + 0.22 * darkness + 0.07 * (k % 3) * (spread < 1)
        colours[value] = np.round(255 * np.array(colorsys.hls_to_rgb(hue, lightness, 1)))
    return colours


def _shades_each(classes: int) -> int:
    return min(MOST_SHADES, (256 - FIRST) // max(classes, 1))


def _shades(objects: Objects, count: int) -> np.ndarray:
    """By place and not by number, so that an edit leaves the other objects' colours alone."""
    rows, starts, ends = objects.runs
    y, x = (
        (objects.total(objects.runs.lengths * each) / objects.pixels // STEADY).astype(np.int64)
        for each in (rows.astype(float), (starts + ends) / 2)
    )
    luck = (y * 7919 + x * 104729 + x * y) % 1009
    one, other, _ = objects.pairs(objects, ((0, 1), (1, 0), (1, 1), (1, -1)))
    one, other = np.minimum(one, other)[one != other], np.maximum(one, other)[one != other]
    for _ in range(ROUNDS):
        clashing = other[luck[one] % count == luck[other] % count]
        if not len(clashing):
            break
        luck[clashing] = (luck[clashing] * 31 + 7) % 1009
    return np.asarray(luck % count)
