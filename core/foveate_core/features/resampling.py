"""Changing the pixel size of any region of a plane, with no seams between regions."""

from collections.abc import Callable

import numpy as np

from foveate_core.compiled import kernel
from foveate_core.pixels.box import Box, Shape

MOST_READ = 2**21  # pixels at once


def resample(read: Callable[[Box], np.ndarray], old: Shape, new: Shape, box: Box) -> np.ndarray:
    """Return `box` of a plane stretched from `old` to `new`, as (channels, rows, columns).

    Interpolation is linear, and widens to an average where the plane shrinks.
    """
    if old == new:
        return read(box)
    source = source_box(old, new, box)
    if source.area > MOST_READ and box.area > 1:
        whole = None
        for part in box.tiles(*(-(-side // 2) for side in box.shape)):
            values = resample(read, old, new, part)
            whole = np.empty((len(values), *box.shape), np.float32) if whole is None else whole
            whole[:, *part.within(box).slices] = values
        return np.asarray(whole)
    rows, row_weights = _weights(old[0], new[0], box.top, box.bottom)
    columns, column_weights = _weights(old[1], new[1], box.left, box.right)
    values = np.ascontiguousarray(read(source), np.float32)
    blended = np.zeros((len(values), *box.shape), np.float32)
    _blend(values, rows - source.top, row_weights, columns - source.left, column_weights, blended)
    return blended


def source_box(old: Shape, new: Shape, box: Box) -> Box:
    """What `resample` reads for `box`."""
    if old == new:
        return box
    rows, _ = _weights(old[0], new[0], box.top, box.bottom)
    columns, _ = _weights(old[1], new[1], box.left, box.right)
    return Box(int(rows.min()), int(columns.min()), int(rows.max()) + 1, int(columns.max()) + 1)


def _weights(old: int, new: int, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """For each new position, its old neighbours and their weights: both (neighbours, positions)."""
    centres = (np.arange(start, end) + 0.5) * old / new - 0.5
    radius = max(old / new, 1)
    near = np.floor(centres) + np.arange(1 - np.ceil(radius), np.ceil(radius) + 1)[:, None]
    weights = np.maximum(1 - np.abs(near - centres) / radius, 0)
    return near.clip(0, old - 1).astype(int), (weights / sum(weights)).astype(np.float32)


@kernel
def _blend(
    values: np.ndarray,
    rows: np.ndarray,
    row_weights: np.ndarray,
    columns: np.ndarray,
    column_weights: np.ndarray,
    out: np.ndarray,
) -> None:
    line = np.empty(values.shape[2], np.float32)
    for channel in range(len(values)):
        for y in range(out.shape[1]):
            line[:] = 0
            for k in range(len(rows)):
                source, weight = values[channel, rows[k, y]], row_weights[k, y]
                for x in range(len(line)):
                    line[x] += weight * source[x]
            for k in range(len(columns)):
                for x in range(out.shape[2]):
                    out[channel, y, x] += column_weights[k, x] * line[np.uint64(columns[k, x])]


def resample_labels(
    read: Callable[[Box], np.ndarray], old: Shape, new: Shape, box: Box
) -> np.ndarray:
    """Like `resample` for (rows, columns) class values. A thin stroke survives shrinking."""
    if old == new:
        return read(box)
    source = stretched(box, new, old)
    values = read(source)

    def nearest(start: int, end: int, axis: int, here: Shape, there: Shape) -> np.ndarray:
        return ((np.arange(start, end) + 0.5) * there[axis] / here[axis]).astype(int)

    rows = nearest(box.top, box.bottom, 0, new, old) - source.top
    columns = nearest(box.left, box.right, 1, new, old) - source.left
    picked = values[np.ix_(rows, columns)]
    if picked.all():
        return np.asarray(picked)
    y, x = np.nonzero(values)
    to_y = nearest(source.top, source.bottom, 0, old, new)[y] - box.top
    to_x = nearest(source.left, source.right, 1, old, new)[x] - box.left
    inside = (to_y >= 0) & (to_y < box.shape[0]) & (to_x >= 0) & (to_x < box.shape[1])
    dropped = np.zeros_like(picked)
    dropped[to_y[inside], to_x[inside]] = values[y[inside], x[inside]]
    return np.where(picked > 0, picked, dropped)


def stretched(box: Box, old: Shape, new: Shape) -> Box:
    """The smallest box of the `new` plane that covers `box` of the `old` one."""
    return Box(
        box.top * new[0] // old[0],
        box.left * new[1] // old[1],
        -(-box.bottom * new[0] // old[0]),
        -(-box.right * new[1] // old[1]),
    )
