"""The N-tree model's inner loops: taps and layers, fused so that both stay in the L1 cache.

They work on packets of LANES pixels along a row. A packet buffer is (values, LANES).
A layer's weights are (outputs / BLOCK, inputs, BLOCK), in the order in which they are read.
"""

from typing import Any

import numpy as np

from foveate_core.compiled import inlined, kernel
from foveate_core.features.ntree import Tier
from foveate_core.lanes import (
    LANES,
    constant,
    inverse_root_guess,
    larger,
    load,
    load_doubled,
    load_one,
    magnitude,
    multiply_add,
    root,
    store,
)

BLOCK = 6  # outputs summed at once: their sums fill 12 of AVX2's 16 registers


@kernel
def _describe(tier: Tier, y: int, x: int, shift: Any, gain: Any, taps: np.ndarray) -> None:
    """Fill `taps` for the packet that starts at (y, x): scaled, and squashed by z / √(1 + |z|)."""
    values, radius = tier.values, tier.size // 2
    half, quarter = constant(0.5), constant(0.25)
    count = 0
    for plane in range(len(tier.steps)):
        at = (plane * tier.rows + y + tier.margin) * tier.pitch + x + tier.margin
        centre = load(values, at)
        store(taps, count * LANES, centre - load_one(shift, count))
        count += 1
        right = tier.steps[plane]
        if right == 0:
            continue
        down = right * tier.pitch
        for dy in range(-radius, radius + 1):
            for dx in range(-radius, radius + 1):
                if dy != 0 or dx != 0:
                    store(taps, count * LANES, load(values, at + dy * down + dx * right) - centre)
                    count += 1
        north, south = load(values, at - down), load(values, at + down)
        west, east = load(values, at - right), load(values, at + right)
        falling = load(values, at + down + right) + load(values, at - down - right)
        rising = load(values, at + down - right) + load(values, at - down + right)
        gy, gx, xy = south - north, east - west, (falling - rising) * quarter
        mean = ((north + south) + (west + east)) * half - (centre + centre)
        gap = ((north + south) - (west + east)) * half
        spread = root(gap * gap + xy * xy)
        store(taps, count * LANES, root(gy * gy + gx * gx))
        store(taps, (count + 1) * LANES, mean + spread)
        store(taps, (count + 2) * LANES, mean - spread)
        count += 3
    for tap in range(count):
        z = load(taps, tap * LANES) * load_one(gain, tap)
        # One tuned Newton step is within 0.07%, and quicker than a root and a division.
        under = constant(1) + magnitude(z)
        guess = inverse_root_guess(under)
        step = multiply_add(under * guess, guess * constant(-0.703952253), constant(1.681914091))
        store(taps, tap * LANES, z * guess * step)


@kernel
def sample_taps(
    tier: Tier, stride: int, shift: Any, gain: Any, rows: Any, columns: Any, out: np.ndarray
) -> None:
    """Fill (n, taps) `out` at full-resolution positions, interpolating as `add_tier` does."""
    above, below = np.zeros((2, len(gain), LANES), np.float32)
    for sample in range(len(rows)):
        y, x = rows[sample] // stride, columns[sample] // stride
        down = np.float32(rows[sample] % stride / stride)
        across = np.float32(columns[sample] % stride / stride)
        _describe(tier, y, x, shift, gain, above)
        if down > 0:
            _describe(tier, y + 1, x, shift, gain, below)
        for tap in range(len(gain)):
            top = above[tap, 0] + across * (above[tap, 1] - above[tap, 0])
            bottom = below[tap, 0] + across * (below[tap, 1] - below[tap, 0])
            out[sample, tap] = top + down * (bottom - top)


@inlined
def _accumulate(weights: np.ndarray, inputs: np.ndarray, sums: np.ndarray, floor: Any) -> None:
    """sums = max(sums + weights · inputs, floor)"""
    count = weights.shape[1]
    for block in range(weights.shape[0]):
        at = block * BLOCK * LANES
        a, b = load(sums, at), load(sums, at + LANES)
        c, d = load(sums, at + 2 * LANES), load(sums, at + 3 * LANES)
        e, f = load(sums, at + 4 * LANES), load(sums, at + 5 * LANES)
        for k in range(count):
            value, w = load(inputs, k * LANES), (block * count + k) * BLOCK
            a = multiply_add(load_one(weights, w), value, a)
            b = multiply_add(load_one(weights, w + 1), value, b)
            c = multiply_add(load_one(weights, w + 2), value, c)
            d = multiply_add(load_one(weights, w + 3), value, d)
            e = multiply_add(load_one(weights, w + 4), value, e)
            f = multiply_add(load_one(weights, w + 5), value, f)
        store(sums, at, larger(a, floor))
        store(sums, at + LANES, larger(b, floor))
        store(sums, at + 2 * LANES, larger(c, floor))
        store(sums, at + 3 * LANES, larger(d, floor))
        store(sums, at + 4 * LANES, larger(e, floor))
        store(sums, at + 5 * LANES, larger(f, floor))


@inlined
def _enlarge(coarser: np.ndarray, y: int, x: int, sums: np.ndarray) -> None:
    """Start a packet's sums from the (rows, units, columns) sums of the next coarser tier."""
    _, units, pitch = coarser.shape
    at = y // 2 * units * pitch + x // 2
    for unit in range(units):
        value = load_doubled(coarser, at + unit * pitch)
        if y % 2:
            value = (value + load_doubled(coarser, at + (units + unit) * pitch)) * constant(0.5)
        store(sums, unit * LANES, value)


@inlined
def _start(bias: np.ndarray, sums: np.ndarray) -> None:
    for unit in range(len(bias)):
        store(sums, unit * LANES, load_one(bias, unit))


@inlined
def _softmax(scores: np.ndarray, count: int) -> None:
    top, total, one = load(scores, 0), constant(0), constant(1)
    for k in range(1, count):
        top = larger(top, load(scores, k * LANES))
    for k in range(count):
        # exp(t) = exp(t / 64)⁶⁴, where a short series is enough
        t = larger(load(scores, k * LANES) - top, constant(-30)) * constant(1 / 64)
        power = one + t * (one + t * (constant(1 / 2) + t * constant(1 / 6)))
        for _ in range(6):
            power = power * power
        store(scores, k * LANES, power)
        total = total + power
    for k in range(count):
        store(scores, k * LANES, load(scores, k * LANES) / total)


@kernel
def _packets(count: int) -> np.ndarray:
    """A packet buffer that starts on a cache line."""
    spare = np.zeros((count + 1) * LANES, np.float32)
    skip = (-np.intp(spare.ctypes.data) // 4) % LANES
    return spare[skip : skip + count * LANES]


@kernel
def add_tier(tier: Tier, layer: tuple, box: tuple, coarser: np.ndarray, totals: np.ndarray) -> None:
    """Set (rows, units, columns) `totals` to `coarser` plus this tier's share of the first layer.

    That layer is linear, so interpolating its sums equals interpolating its taps.
    """
    shift, gain, weights = layer
    top, left, rows, columns = box
    _, units, pitch = totals.shape
    taps, sums = _packets(len(gain)), _packets(units)
    for y in range(rows):
        for x in range(0, columns, LANES):
            _describe(tier, top + y, left + x, shift, gain, taps)
            _enlarge(coarser, y, x, sums)
            _accumulate(weights, taps, sums, constant(-np.inf))
            for unit in range(units):
                store(totals, (y * units + unit) * pitch + x, load(sums, unit * LANES))


@kernel
def classify(
    tier: Tier, layer: tuple, box: tuple, coarser: np.ndarray, head: tuple, out: np.ndarray, at: int
) -> None:
    """Finish the network on the finest tier, into (classes, rows, pitch) `out` from index `at`."""
    shift, gain, weights = layer
    top, left, rows, columns = box
    hidden_weights, hidden_bias, last_weights, last_bias = head
    classes, height, pitch = out.shape
    taps, first = _packets(len(gain)), _packets(coarser.shape[1])
    second, scores = _packets(len(hidden_bias)), _packets(len(last_bias))
    for y in range(rows):
        for x in range(0, columns, LANES):
            _describe(tier, top + y, left + x, shift, gain, taps)
            _enlarge(coarser, y, x, first)
            _accumulate(weights, taps, first, constant(0))
            _start(hidden_bias, second)
            _accumulate(hidden_weights, first, second, constant(0))
            _start(last_bias, scores)
            _accumulate(last_weights, second, scores, constant(-np.inf))
            _softmax(scores, classes)
            for k in range(classes):
                store(out, at + (k * height + y) * pitch + x, load(scores, k * LANES))
