"""The functions f that make one level of an N-tree from the one before.

Planes are padded: a `margin` on every side holds the mirror image of what is inside.
"""

from enum import IntEnum
from functools import cache
from math import comb
from typing import Any, NamedTuple

import numpy as np

from foveate_core.compiled import inner, kernel
from foveate_core.lanes import LANES, aligned, fetch, load, load_one, store
from foveate_core.project.settings import Function

SCRATCH = -1  # the number of a plane that any tier may use on the way


class Action(IntEnum):
    """What a step makes of its source. A target in the next tier gets every second pixel."""

    MIRROR = 0  # fills its own margin
    APPLY = 1  # the function f. How far that moves each pixel is left in SCRATCH
    SMOOTH = 2  # a Gaussian
    COPY = 3


class Step(NamedTuple):
    """Planes are given by their tier, and their number in it."""

    action: Action
    source: tuple[int, int]
    target: tuple[int, int]
    spacing: int = 0  # between neighbours


def planned(steps: list[Step]) -> np.ndarray:
    return np.array([(s.action, *s.source, *s.target, s.spacing) for s in steps]).reshape(-1, 6)


def take_steps(
    plan: np.ndarray, function: Function, size: int, margin: int, values: np.ndarray, tiers: list
) -> None:
    """In one call, since threads would queue for Python after each. `tiers` has where each starts
    in `values`, and its planes' rows and columns."""
    ranks = {Function.MINIMUM: 0, Function.MEDIAN: size**2 // 2, Function.MAXIMUM: size**2 - 1}
    weights = _weights(function, size), _weights(Function.GAUSSIAN, size)
    _take_steps(plan, *weights, ranks.get(function, -1), margin, values, np.array(tiers))


def blurred(planes: np.ndarray, sigma: float) -> np.ndarray:
    """scipy's Gaussian filter on each of some float32 planes, many times quicker."""
    reach = round(4 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1, dtype=np.float32) / sigma) ** 2)
    padded = np.ascontiguousarray(np.pad(planes, [(0, 0), *[(reach, reach)] * 2], "symmetric"))
    out = np.empty_like(padded)
    for plane, own in zip(padded, out, strict=True):
        _smooth(plane, weights / weights.sum(), 1, reach, 1, own)
    return out[:, reach:-reach, reach:-reach].copy()


@cache
def _weights(function: Function, size: int) -> np.ndarray:
    weights = [comb(size - 1, k) if function is Function.GAUSSIAN else 1 for k in range(size)]
    return np.divide(weights, sum(weights)).astype(np.float32)


@kernel
def _take_steps(
    plan: np.ndarray,
    weights: np.ndarray,
    gaussian: np.ndarray,
    rank: int,
    margin: int,
    values: np.ndarray,
    tiers: np.ndarray,
) -> None:
    scratch = np.empty(tiers[0, 1] * tiers[0, 2], np.float32)
    for action, tier, number, to_tier, to_number, spacing in plan:
        plane, stride = _plane(values, scratch, tiers[tier], number), 1 + to_tier - tier
        out = _plane(values, scratch, tiers[to_tier], to_number)
        if action == Action.APPLY:
            lost = _plane(values, scratch, tiers[tier], SCRATCH)
            _apply(plane, weights, rank, spacing, margin, stride, out, lost)
            _mirror_margin(lost, margin)
        elif action == Action.SMOOTH:
            _smooth(plane, gaussian, spacing, margin, stride, out)
        elif action == Action.COPY:
            _copy(plane.reshape(-1), out.reshape(-1))
        _mirror_margin(out, margin)


@kernel
def _plane(values: np.ndarray, scratch: np.ndarray, tier: np.ndarray, number: int) -> np.ndarray:
    start, rows, pitch = tier
    flat = values[start + number * rows * pitch :] if number >= 0 else scratch
    return flat[: rows * pitch].reshape(rows, pitch)


@kernel
def _apply(
    plane: np.ndarray,
    weights: np.ndarray,
    rank: int,
    step: int,
    margin: int,
    stride: int,
    out: np.ndarray,
    lost: np.ndarray,
) -> None:
    """Row by row, so that each is used while it is in the cache."""
    rows, columns = len(plane) - 2 * margin, plane.shape[1] - 2 * margin
    sums, lowest = _row_for(plane), np.empty((max(rank, 0) + 2, columns), np.float32)
    spare, last = _row_for(plane), len(out) - 2 * margin - 1
    for y in range(rows):
        row = out[margin + y, margin:] if stride == 1 else spare
        if rank < 0:
            _smooth_row(plane, weights, step, margin, y, sums, row[:columns])
        else:
            _rank_row(plane, len(weights), rank, step, margin, y, lowest, row)
        own, moved = plane[margin + y, margin:], lost[margin + y, margin:]
        for x in range(columns):
            moved[x] = abs(own[x] - row[x])
        if stride > 1 and y % 2 == 0:
            _thin(row, columns, out[margin + y // 2, margin:-margin])
        if stride > 1 and y == _mirrored(2 * last, rows):
            _thin(row, columns, out[margin + last, margin:-margin])


@kernel
def _smooth(
    plane: np.ndarray, weights: np.ndarray, step: int, margin: int, stride: int, out: np.ndarray
) -> None:
    rows, columns = len(plane) - 2 * margin, plane.shape[1] - 2 * margin
    sums, spare = _row_for(plane), _row_for(plane)
    for y in range(len(out) - 2 * margin):
        row = out[margin + y, margin:] if stride == 1 else spare
        _smooth_row(plane, weights, step, margin, _mirrored(y * stride, rows), sums, row[:columns])
        if stride > 1:
            _thin(row, columns, out[margin + y, margin:-margin])


@kernel
def _row_for(plane: np.ndarray) -> np.ndarray:
    return aligned(1, plane.shape[1] + 2 * LANES)[0]


@inner
def _smooth_row(
    plane: np.ndarray, weights: np.ndarray, step: int, margin: int, y: int, sums: Any, out: Any
) -> None:
    pitch, reach = plane.shape[1], len(weights) // 2 * step
    _weigh(plane, (margin + y - reach) * pitch, step * pitch, weights, sums[:pitch])
    _weigh(sums, margin - reach, step, weights, out)


@inner
def _weigh(values: np.ndarray, first: int, step: int, weights: np.ndarray, out: np.ndarray) -> None:
    """The weighted sum of the stretches of `values`, taken as flat, that start `step` apart. There
    are at least three."""
    one, two, three = load_one(weights, 0), load_one(weights, 1), load_one(weights, 2)
    for start in range(0, len(out) if len(out) >= LANES else 0, LANES):
        x = min(start, len(out) - LANES)
        total = one * load(values, first + x) + two * load(values, first + step + x)
        total = total + three * load(values, first + 2 * step + x)
        for k in range(3, len(weights)):
            total = total + load_one(weights, k) * load(values, first + k * step + x)
        store(out, x, total)
    for x in range(len(out) if len(out) < LANES else 0):
        out[x] = 0
        for k in range(len(weights)):
            out[x] += weights[k] * values.flat[first + k * step + x]


@inner
def _thin(row: np.ndarray, length: int, out: np.ndarray) -> None:
    whole = (len(out) - 1) // LANES * LANES
    for x in range(0, whole, LANES):
        store(out, x, fetch(row, (2 * x,), 0))
    for x in range(whole, len(out)):
        out[x] = row[2 * x if 2 * x < length else max(length - 2, 0)]


@kernel
def _copy(values: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(values)):
        out[k] = values[k]


@kernel
def _rank_row(
    plane: np.ndarray, size: int, rank: int, step: int, margin: int, y: int, lowest: Any, out: Any
) -> None:
    """Insertion sort on whole rows, without branches, keeping only the `rank + 1` lowest."""
    width, radius, carried = lowest.shape[1], size // 2, lowest[-1]
    lowest[:] = np.inf
    for k in range(size * size):
        down, across = (k // size - radius) * step, (k % size - radius) * step
        _copy(plane[margin + y + down, margin + across :][:width], carried)
        for place in range(min(k, rank) + 1):
            kept = lowest[place]
            for x in range(width):
                kept[x], carried[x] = min(kept[x], carried[x]), max(kept[x], carried[x])
    _copy(lowest[rank], out)


@kernel
def _mirror_margin(plane: np.ndarray, margin: int) -> None:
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
