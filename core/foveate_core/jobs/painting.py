"""The tools that label a whole region at once."""

from collections.abc import Collection

import numpy as np

from foveate_core.analysis.objects import Objects
from foveate_core.pixels.box import Box
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, overlaps, painted, runs_by_value

Pixel = tuple[int, int]  # row, column


def piece_at(stack: PackedPixels, plane: int, pixel: Pixel, joins_corners: bool) -> Runs:
    """The connected pixels that have the value of this one, even if that is 0."""
    value, found = value_at(stack, plane, pixel), runs_by_value(stack, plane)
    region = found[value] if value else _without_class(stack, found)
    return Objects.of(region, joins_corners).at(*pixel)


def value_at(stack: PackedPixels, plane: int, pixel: Pixel) -> int:
    return int(stack.read(plane, Box(0, 0, 1, 1).moved(*pixel))[0, 0, 0])


def accepted(
    labels: PackedPixels, result: PackedPixels, plane: int, region: Runs, values: Collection[int]
) -> PackedPixels:
    """With the result's classes of these `values` in `region`, wherever there are no labels yet."""
    free = overlaps(region, _without_class(labels, runs_by_value(labels, plane)))[2]
    for value, runs in runs_by_value(result, plane).items():
        if value in values:
            labels = painted(labels, plane, overlaps(free, runs)[2], value)
    return labels


def _without_class(stack: PackedPixels, found: dict[int, Runs]) -> Runs:
    taken = Runs.joined(list(found.values()))
    return taken.at(np.argsort(taken.places(taken.starts))).complement(
        (stack.shape[2], stack.shape[3])
    )
