"""The pixels that a round brush covers."""

import numpy as np

from foveate_core.project.box import Box, Shape

Point = tuple[float, float]  # row, column; pixel (0, 0) spans 0 to 1


def brush_centre(point: Point, size: int) -> Point:
    """The nearest place at which a dab is symmetric and exactly `size` pixels wide."""
    half = size % 2 / 2
    return float(np.floor(point[0] - half + 0.5) + half), float(
        np.floor(point[1] - half + 0.5) + half
    )


def sweep(start: Point, end: Point, size: int, shape: Shape) -> tuple[Box, np.ndarray]:
    """A box, and marks for its pixels that the brush passes over between two points."""
    (y0, x0), (y1, x1) = brush_centre(start, size), brush_centre(end, size)
    ends = Box(int(min(y0, y1)), int(min(x0, x1)), int(max(y0, y1)) + 1, int(max(x0, x1)) + 1)
    box = ends.grown(size // 2 + 1).clipped(Box.of(shape))
    y = (box.top + np.arange(box.shape[0], dtype=np.float32) + 0.5 - y0)[:, None]
    x = box.left + np.arange(box.shape[1], dtype=np.float32) + 0.5 - x0
    dy, dx = y1 - y0, x1 - x0
    along = ((y * dy + x * dx) / max(dy * dy + dx * dx, 1)).clip(0, 1)
    return box, (y - along * dy) ** 2 + (x - along * dx) ** 2 <= size * size / 4
