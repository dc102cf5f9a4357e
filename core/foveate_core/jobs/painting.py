"""Finding the region that a click means."""

from foveate_core.pixels.box import Box
from foveate_core.pixels.objects import Objects
from foveate_core.pixels.packed import PackedPixels
from foveate_core.pixels.runs import Runs, runs_in

Pixel = tuple[int, int]  # row, column


def piece_at(stack: PackedPixels, plane: int, pixel: Pixel, joins_corners: bool) -> Runs:
    """The connected pixels that have the value of this one, even if that is 0."""
    value, (runs, values) = value_at(stack, plane, pixel), runs_in(stack, plane)
    region = runs.at(values == value) if value else runs.complement(Box.of(stack.shape).shape)
    pieces = Objects.of(region, joins_corners)
    return pieces.runs_of(pieces.number_at(*pixel) or 0)


def value_at(stack: PackedPixels, plane: int, pixel: Pixel) -> int:
    return int(stack.read(plane, Box(0, 0, 1, 1).moved(*pixel))[0, 0, 0])
