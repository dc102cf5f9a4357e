"""Finding the region that a click means."""

from foveate_core.errors import FoveateError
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


def enclosed(labels: PackedPixels, plane: int, pixel: Pixel, may_be_open: bool) -> Runs:
    """What a fill covers."""
    runs = piece_at(labels, plane, pixel, joins_corners=False)
    is_open = runs.area > Box.of(labels.shape).area / 2 and not value_at(labels, plane, pixel)
    if is_open and not may_be_open:
        raise FoveateError(
            "That would fill most of the image. Close the stroke around the region first, "
            "or hold Shift and click to fill it all."
        )
    return runs


def value_at(stack: PackedPixels, plane: int, pixel: Pixel) -> int:
    return int(stack.read(plane, Box(0, 0, 1, 1).moved(*pixel))[0, 0, 0])
