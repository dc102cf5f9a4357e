"""The pixels that a round brush covers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from foveate_core.pixels.box import Box, Shape
from foveate_core.pixels.packed import CHUNK

Point = tuple[float, float]  # row, column; pixel (0, 0) spans 0 to 1


def brush_centre(point: Point, size: int) -> Point:
    """The nearest place at which a dab is symmetric and exactly `size` pixels wide."""
    half = size % 2 / 2
    return float(np.floor(point[0] - half + 0.5) + half), float(
        np.floor(point[1] - half + 0.5) + half
    )


def sweep(start: Point, end: Point, size: int, shape: Shape) -> Iterator[tuple[Box, np.ndarray]]:
    """Boxes, and marks for their pixels that the brush passes over between two points."""
    (y0, x0), (y1, x1) = brush_centre(start, size), brush_centre(end, size)
    dy, dx = y1 - y0, x1 - x0

    def squared_distance(y: Any, x: Any) -> Any:
        along = np.clip(((y - y0) * dy + (x - x0) * dx) / max(dy * dy + dx * dx, 1), 0, 1)
        return (y - y0 - along * dy) ** 2 + (x - x0 - along * dx) ** 2

    ends = Box(int(min(y0, y1)), int(min(x0, x1)), int(max(y0, y1)) + 1, int(max(x0, x1)) + 1)
    whole = ends.grown(size // 2 + 1).clipped(Box.of(shape))
    for cell in whole.aligned(CHUNK).tiles(CHUNK, CHUNK):
        if squared_distance(cell.top + CHUNK / 2, cell.left + CHUNK / 2) <= (CHUNK + size / 2) ** 2:
            y, x = np.ogrid[(box := cell.clipped(whole)).slices]
            yield box, squared_distance(y + 0.5, x + 0.5) <= size * size / 4
