"""The N-tree model's inner loops: taps and layers, fused so that both stay in the L1 cache.

They work on packets of LANES pixels. A packet buffer is (values, LANES), and a layer's weights are
(inputs, outputs), with outputs in multiples of BLOCK. The first layer, which is most of the work,
takes 16-bit integers. A tier's part of it is the taps' shifts and gains, pairs of weights, and
their steps.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from foveate_core.compiled import inner, kernel
from foveate_core.features.ntree import Tier
from foveate_core.lanes import (
    LANES,
    aligned,
    below,
    constant,
    fetch,
    inverse_root_guess,
    larger,
    load,
    load_doubled,
    load_one,
    magnitude,
    multiply_add,
    root,
    store,
    transpose,
)
from foveate_core.products import accumulate, pair_inputs, softmax

ODD_LANES = 0xAAAA


@inner
def _place(tier: Tier, y: int, x: int) -> int:
    return (y + tier.margin) * tier.pitch + x + tier.margin


@inner
def _describe(tier: Tier, places: Any, shift: Any, gain: Any, taps: np.ndarray) -> None:
    """Fill `taps` for the pixels that `fetch` finds at `places`: scaled, and squashed by
    z / √(1 + |z|)."""
    values, size, radius = tier.values, tier.size, tier.size // 2
    half, quarter = constant(0.5), constant(0.25)
    count = 0
    for plane in range(len(tier.steps)):
        at, step = plane * tier.rows * tier.pitch, tier.steps[plane]
        centre = fetch(values, places, at)
        store(taps, count * LANES, centre - load_one(shift, count))
        count += 1
        if step == 0:
            continue
        after = (count + size * size // 2) * LANES  # the tap that follows the centre's place
        for dy in range(-radius, radius + 1):
            for dx in range(-radius, radius + 1):
                if dy != 0 or dx != 0:
                    other = fetch(values, places, at + (dy * tier.pitch + dx) * step)
                    store(taps, count * LANES, other - centre)
                    count += 1
        above, under = after - size * LANES, after + (size - 1) * LANES
        north, south = load(taps, above), load(taps, under)
        west, east = load(taps, after - LANES), load(taps, after)
        falling = load(taps, under + LANES) + load(taps, above - LANES)
        rising = load(taps, under - LANES) + load(taps, above + LANES)
        gy, gx, xy = south - north, east - west, (falling - rising) * quarter
        mean = ((north + south) + (west + east)) * half
        gap = ((north + south) - (west + east)) * half
        spread = root(gap * gap + xy * xy)
        store(taps, count * LANES, root(gy * gy + gx * gx))
        store(taps, (count + 1) * LANES, mean + spread)
        store(taps, (count + 2) * LANES, mean - spread)
        count += 3
    for tap in range(count):
        z = load(taps, tap * LANES) * load_one(gain, tap)
        # One tuned Newton step is within 0.07%, and quicker than a root and a division.
        square = constant(1) + magnitude(z)
        guess = inverse_root_guess(square)
        mend = multiply_add(square * guess, guess * constant(-0.703952253), constant(1.681914091))
        store(taps, tap * LANES, z * guess * mend)


@kernel
def sample_taps(
    tier: Tier, stride: int, shift: Any, gain: Any, positions: Any, out: np.ndarray, start: int
) -> None:
    """Fill (n, taps) `out` from a column on, at full-resolution rows and columns. It interpolates
    as `_add_tier` does."""
    (rows, columns), taps, total = positions, _packets(len(gain)), _packets(len(gain))
    places, weights = np.zeros(LANES, np.int32), _packets(1)
    for first in range(0, len(rows), LANES):
        count, total[:] = min(LANES, len(rows) - first), 0
        for corner in range(4 if stride > 1 else 1):
            for lane in range(count):
                y, down = divmod(rows[first + lane], stride)
                x, across = divmod(columns[first + lane], stride)
                is_lower, is_right = corner // 2, corner % 2
                places[lane] = _place(tier, y + is_lower * (down > 0), x + is_right * (across > 0))
                weight = (down if is_lower else stride - down) / stride
                weights[lane] = weight * (across if is_right else stride - across) / stride
            _describe(tier, places, shift, gain, taps)
            for at in range(0, len(taps), LANES):
                store(total, at, multiply_add(load(weights, 0), load(taps, at), load(total, at)))
        for lane in range(count):
            for tap in range(len(gain)):
                out[first + lane, np.uint64(start + tap)] = total[tap * LANES + lane]


@inner
def _enlarge(coarser: np.ndarray, upper: int, lower: int, x: int, packet: np.ndarray) -> None:
    """At twice the size, midway between two rows of (rows, values, columns), or on one."""
    _, count, pitch = coarser.shape
    one, other = upper * count * pitch + x // 2, lower * count * pitch + x // 2
    for k in range(count):
        value = load_doubled(coarser, one + k * pitch)
        if upper != lower:
            value = (value + load_doubled(coarser, other + k * pitch)) * constant(0.5)
        store(packet, k * LANES, value)


@inner
def _start(bias: np.ndarray, sums: np.ndarray) -> None:
    for unit in range(len(bias)):
        store(sums, unit * LANES, load_one(bias, unit))


@kernel
def _packets(count: int) -> np.ndarray:
    return aligned(count, LANES).reshape(-1)


@inner
def _add_taps(tier: Tier, places: Any, layer: tuple, own: tuple, floor: float) -> None:
    """Add a tier's part of the first layer to a packet's sums."""
    (shift, gain, weights, steps), (taps, pairs, sums, _, _) = layer, own
    _describe(tier, places, shift, gain, taps)
    pair_inputs(taps, len(gain), pairs)
    accumulate(weights, steps, pairs, sums, floor, weights.shape[1])


@inner
def _sum_tier(tier: Tier, layer: tuple, box: tuple, y: int, x: int, coarser: Any, own: Any) -> None:
    """The first layer's sums for a packet in a box, from this tier and the `coarser` ones' sums.
    That layer is linear, so interpolating its sums equals interpolating its taps."""
    _enlarge(coarser, y // 2, (y + 1) // 2, x, own[2])
    _add_taps(tier, _place(tier, box[0] + y, box[1] + x), layer, own, -np.inf)


@inner
def _add_tier(tier: Tier, layer: tuple, box: tuple, coarser: Any, totals: Any, own: tuple) -> None:
    """Set (rows, units, columns) `totals` to those sums."""
    _, units, pitch = totals.shape
    for y in range(box[2]):
        for x in range(0, box[3], LANES):
            _sum_tier(tier, layer, box, y, x, coarser, own)
            for unit in range(units):
                store(totals, (y * units + unit) * pitch + x, load(own[2], unit * LANES))


@inner
def _finish(tier: Tier, places: Any, layer: tuple, head: tuple, classes: int, own: tuple) -> None:
    """From a packet's sums of all coarser tiers to its probabilities."""
    (hidden_weights, hidden_bias, last_weights, last_bias), (_, _, first, second, scores) = (
        head,
        own,
    )
    _add_taps(tier, places, layer, own, 0.0)
    _start(hidden_bias, second)
    accumulate(hidden_weights, None, first, second, 0.0, len(hidden_bias))
    _start(last_bias, scores)
    accumulate(last_weights, None, second, scores, -np.inf, len(last_bias))
    softmax(scores, classes, 0, LANES)


@inner
def _finish_waiting(
    tier: Tier, layer: tuple, head: tuple, own: tuple, waiting: tuple, count: int, out: np.ndarray
) -> None:
    """For pixels from anywhere: with their places in the tier and in `out`, and their sums."""
    places, targets, sums = waiting
    width = len(sums) // LANES
    for unit in range(0, width, LANES):
        transpose(sums, own[2], (unit, unit * LANES), (width, LANES))
    _finish(tier, places, layer, head, len(out), own)
    for k in range(len(out)):
        for lane in range(count):
            out[k, targets[lane]] = own[4][k * LANES + lane]


@kernel
def classify(
    tree: tuple, bias: Any, head: tuple, sure: float, box: tuple, piece: tuple, target: tuple
) -> None:
    """The network for a box, piece by piece, into (classes, rows × pitch) from an index.

    `tree` has tiers, the first layer's part for each, and how many of them count.
    """
    (tiers, layers, count), (top, left, rows, columns), (out, at, pitch) = tree, box, target
    height, width = min(piece[0], rows), min(piece[1], columns)
    units, span = -(-len(bias) // LANES) * LANES, (width // 2 // LANES + 2) * LANES
    half = max([len(layers[k][2]) for k in range(count)])
    sizes = _packets(units), _packets(len(head[1])), _packets(len(head[3]))
    own = _packets(2 * half), _packets(half), *sizes
    places = np.full(LANES, _place(tiers[0], top, left), np.int32)
    waiting = places, np.zeros(LANES, np.intp), _packets(units)
    # Of the last two rows of the grid: each pixel's sums side by side, and the probabilities.
    last = _packets(2 * span * units // LANES), np.zeros((2, len(out), span), np.float32)
    room, finest = (own, waiting, last, _packets(len(out))), 1 if sure > 1 else 2
    sums = [_sums(height >> k, len(bias), width >> k) for k in range(finest, count + 1)]
    for unit in range(len(bias)):
        sums[-1][:, unit] = bias[unit]
    for y in range(top, top + rows, height):
        for x in range(left, left + columns, width):
            down, across = min(height, top + rows - y), min(width, left + columns - x)
            for k in range(count - 1, finest - 1, -1):
                coarse = y >> k, x >> k, _halved(down, k), _halved(across, k)
                _add_tier(tiers[k], layers[k], coarse, sums[k - finest + 1], sums[k - finest], own)
            part, to = (y, x, down, across), (out, at + (y - top) * pitch + x - left, pitch)
            if sure > 1:
                _classify_each(tiers[0], layers[0], part, sums[0], head, to, own)
            else:
                _classify_unsure(tiers[:2], layers[:2], part, sums[0], head, sure, to, room)


@kernel
def _sums(rows: int, units: int, columns: int) -> np.ndarray:
    pitch = (columns + 26) // LANES + 1
    return _packets((rows + 3) * units * pitch).reshape(rows + 3, units, pitch * LANES)


@inner
def _halved(length: int, times: int) -> int:
    for _ in range(times):
        length = length // 2 + 1
    return length


@inner
def _classify_each(
    tier: Tier, layer: tuple, box: tuple, coarser: Any, head: tuple, target: tuple, own: tuple
) -> None:
    """Finish the network on the finest tier."""
    (top, left, rows, columns), (out, at, pitch) = box, target
    for y in range(rows):
        for x in range(0, columns, LANES):
            _enlarge(coarser, y // 2, (y + 1) // 2, x, own[2])
            _finish(tier, _place(tier, top + y, left + x), layer, head, len(out), own)
            for k in range(len(out)):
                store(out, k * out.shape[1] + at + y * pitch + x, load(own[4], k * LANES))


@inner
def _classify_unsure(
    tiers: tuple,
    layers: tuple,
    box: tuple,
    coarser: Any,
    head: tuple,
    sure: float,
    target: tuple,
    room: tuple,
) -> None:
    """Finish the network on the two finest tiers.

    It classifies every second pixel of every second row. Those between get the mean of their
    neighbours' probabilities, unless none of these reaches `sure`: then they are classified too.
    """
    (fine, half), (top, left, rows, columns), (out, at, pitch) = tiers, box, target
    own, waiting, (by_pixel, grid), between = room
    (_, _, sums, _, scores), (places, targets, _) = own, waiting
    (_, classes, span), width, count = grid.shape, len(sums) // LANES, 0
    height, beyond = fine.rows - 2 * fine.margin - top, fine.pitch - 2 * fine.margin - left
    for row in range(rows // 2 + 1):
        for x in range(0, columns // 2 + 1, LANES):
            _sum_tier(half, layers[1], (top // 2, left // 2), row, x, coarser, own)
            for unit in range(0, width, LANES):
                to = (row % 2 * span + x) * width + unit
                transpose(sums, by_pixel, (unit * LANES, to), (LANES, width))
            if 2 * row < height:
                start = _place(fine, top + 2 * row, left + 2 * x)
                _finish(fine, (start,), layers[0], head, classes, own)
                for k in range(classes):
                    store(grid, (row % 2 * classes + k) * span + x, load(scores, k * LANES))
        # Beyond the plane nothing is likely, so the pixels at its edge are classified.
        grid[row % 2, :, (beyond + 1) // 2 if 2 * row < height else 0 :] = 0
        for y in range(max(2 * row - 1, 0), min(2 * row + 1, rows)):
            upper, lower = y // 2 % 2, row % 2
            for x in range(0, columns, LANES):
                _enlarge(grid, upper, lower, x, between)
                best = constant(0)
                for k in range(classes):
                    value = load(between, k * LANES)
                    store(out, k * out.shape[1] + at + y * pitch + x, value)
                    best = larger(value, best)
                unsure = below(best, constant(sure)) & (-1 if y % 2 else ODD_LANES)
                unsure &= (1 << min(columns - x, LANES)) - 1
                while unsure:
                    column, unsure = x + trailing_zeros(unsure), unsure & (unsure - 1)
                    places[count] = _place(fine, top + y, left + column)
                    targets[count] = at + y * pitch + column
                    one, other = upper * span + column // 2, lower * span + column // 2
                    _mean(
                        by_pixel, one * width, other * width, column % 2 * width, waiting[2], count
                    )
                    if (count := count + 1) == LANES:
                        _finish_waiting(fine, layers[0], head, own, waiting, count, out)
                        count = 0
    _finish_waiting(fine, layers[0], head, own, waiting, count, out)


@inner
def _mean(values: np.ndarray, one: int, other: int, step: int, out: np.ndarray, row: int) -> None:
    """Into a row of `out`, that of four stretches: from two places, and from a step beyond each."""
    width = len(out) // LANES
    for k in range(0, width, LANES):
        upper = load(values, one + k) + load(values, one + step + k)
        lower = load(values, other + k) + load(values, other + step + k)
        store(out, row * width + k, (upper + lower) * constant(0.25))
