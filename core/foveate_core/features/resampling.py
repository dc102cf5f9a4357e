"""Changing the pixel size of any region of a plane, with no seams between regions."""

from collections.abc import Callable

import numpy as np

from foveate_core.project.box import Box, Shape


def resample(read: Callable[[Box], np.ndarray], old: Shape, new: Shape, box: Box) -> np.ndarray:
    """Return `box` of a plane stretched from `old` to `new`, as (channels, rows, columns).

    Interpolation is linear, and widens to an average where the plane shrinks.
    """
    if old == new:
        return read(box)
    rows, row_weights = _weights(old[0], new[0], box.top, box.bottom)
    columns, column_weights = _weights(old[1], new[1], box.left, box.right)
    source = Box(int(rows.min()), int(columns.min()), int(rows.max()) + 1, int(columns.max()) + 1)
    values = read(source)
    values = _blend(values.swapaxes(1, 2), rows - source.top, row_weights).swapaxes(1, 2)
    return _blend(values, columns - source.left, column_weights)


def _weights(old: int, new: int, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """For each new position, its old neighbours and their weights: both (neighbours, positions)."""
    centres = (np.arange(start, end) + 0.5) * old / new - 0.5
    radius = max(old / new, 1)
    near = np.floor(centres) + np.arange(1 - np.ceil(radius), np.ceil(radius) + 1)[:, None]
    weights = np.maximum(1 - np.abs(near - centres) / radius, 0)
    return near.clip(0, old - 1).astype(int), (weights / sum(weights)).astype(np.float32)


def _blend(values: np.ndarray, near: np.ndarray, weights: np.ndarray) -> np.ndarray:
    blended = np.zeros((*values.shape[:-1], near.shape[1]), np.float32)
    for index, weight in zip(near, weights, strict=True):
        blended += values[..., index] * weight
    return blended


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
