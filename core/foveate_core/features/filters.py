"""The functions f that make one level of an N-tree from the one before.

Planes are padded: a `margin` on every side holds the mirror image of what is inside.
"""

from math import comb

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.project.settings import Function


def apply_function(
    function: Function, size: int, step: int, margin: int, plane: np.ndarray, out: np.ndarray
) -> None:
    """Set each pixel of `out` to f of its size × size neighbours in `plane`, `step` apart."""
    if function is Function.GAUSSIAN:
        bell = np.array([comb(size - 1, k) for k in range(size)]) / 2 ** (size - 1)
        _smooth(plane, bell.astype(np.float32), step, margin, out)
    elif function is Function.MEAN:
        _smooth(plane, np.full(size, 1 / size, np.float32), step, margin, out)
    else:
        ranks = {Function.MINIMUM: 0, Function.MEDIAN: size**2 // 2, Function.MAXIMUM: size**2 - 1}
        _rank(plane, size, ranks[function], step, margin, out)
    mirror_margin(out, margin)


@kernel
def _smooth(
    plane: np.ndarray, weights: np.ndarray, step: int, margin: int, out: np.ndarray
) -> None:
    width, radius = plane.shape[1], len(weights) // 2
    column_sums = np.empty(width, np.float32)
    for y in range(margin, len(plane) - margin):
        column_sums[:] = 0
        for k, weight in enumerate(weights):
            row = plane[y + (k - radius) * step]
            for x in range(width):
                column_sums[x] += weight * row[x]
        smoothed = out[y, margin : width - margin]
        smoothed[:] = 0
        for k, weight in enumerate(weights):
            shifted = column_sums[margin + (k - radius) * step :]
            for x in range(len(smoothed)):
                smoothed[x] += weight * shifted[x]


@kernel
def _rank(plane: np.ndarray, size: int, rank: int, step: int, margin: int, out: np.ndarray) -> None:
    """Insertion sort on whole rows, without branches, keeping only the `rank + 1` lowest."""
    width, radius = plane.shape[1] - 2 * margin, size // 2
    lowest = np.empty((rank + 1, width), np.float32)
    carried = np.empty(width, np.float32)
    for y in range(margin, len(plane) - margin):
        lowest[:] = np.inf
        for k in range(size * size):
            row = plane[y + (k // size - radius) * step, margin + (k % size - radius) * step :]
            for x in range(width):
                carried[x] = row[x]
            for place in range(min(k, rank) + 1):
                kept = lowest[place]
                for x in range(width):
                    kept[x], carried[x] = min(kept[x], carried[x]), max(kept[x], carried[x])
        for x in range(width):
            out[y, margin + x] = lowest[rank, x]


@kernel
def mirror_margin(plane: np.ndarray, margin: int) -> None:
    rows, columns = plane.shape[0] - 2 * margin, plane.shape[1] - 2 * margin
    for k in range(margin):
        left = _mirrored(-1 - k, columns) + margin
        right = _mirrored(columns + k, columns) + margin
        for y in range(margin, margin + rows):
            plane[y, margin - 1 - k] = plane[y, left]
            plane[y, margin + columns + k] = plane[y, right]
    for k in range(margin):
        top = _mirrored(-1 - k, rows) + margin
        bottom = _mirrored(rows + k, rows) + margin
        for x in range(plane.shape[1]):
            plane[margin - 1 - k, x] = plane[top, x]
            plane[margin + rows + k, x] = plane[bottom, x]


@kernel
def _mirrored(index: int, length: int) -> int:
    """Reflects again and again, for planes smaller than their margin."""
    if length == 1:
        return 0
    index %= 2 * length - 2
    return index if index < length else 2 * length - 2 - index
