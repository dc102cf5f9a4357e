"""The network's training steps.

A layer is (outputs, inputs), and its bias is the weight of a further input that is always 1. All
matrices are padded with zeros to whole vectors. They are too small for BLAS, which would spend half
of its time on repacking them. The first layer's two products, which are most of the work, are taken
in 16-bit integers; the weights themselves stay floats.
"""

from typing import Any, NamedTuple

import numpy as np

from foveate_core.compiled import inner, kernel
from foveate_core.lanes import (
    LANES,
    aligned,
    constant,
    load,
    load_shorts,
    multiply_add,
    prefetch,
    store,
    transpose,
    where_positive,
)
from foveate_core.products import BLOCK, accumulate, crossed, pair_inputs, pair_weights, softmax

AHEAD, LINE = 3, 32  # samples that are fetched early; and taps in a cache line


class Preparation(NamedTuple):
    """How a stored sample becomes the network's inputs. The floats are as wide as those."""

    turns: np.ndarray
    scale: np.ndarray
    contrast: np.ndarray  # what a gain of 1 adds to the scale
    offsets: np.ndarray  # for each turn
    noise: np.ndarray
    noise_table: np.ndarray


class Batches(NamedTuple):
    """The plan for some steps."""

    steps: np.ndarray
    rates: np.ndarray
    rows: np.ndarray  # this and the rest are (steps, batch)
    turns: np.ndarray
    gains: np.ndarray
    noise_starts: np.ndarray


@kernel
def padded(size: int) -> int:
    return -(-max(size + 1, -(-size // BLOCK) * BLOCK) // LANES) * LANES


@kernel
def layers_in(flat: np.ndarray, sizes: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    a, b, c, d = padded(sizes[0]), padded(sizes[1]), padded(sizes[2]), padded(sizes[3])
    second, third = b * a, b * a + c * b
    return flat[:second].reshape(b, a), flat[second:third].reshape(c, b), flat[third:].reshape(d, c)


@kernel
def descend(
    state: np.ndarray,
    sizes: tuple[int, int, int, int],
    taps: np.ndarray,
    targets: np.ndarray,
    preparation: Preparation,
    batches: Batches,
    decay: float,
) -> None:
    """`state` is (3, parameters): the weights and Adam's two moments."""
    batch, width = batches.rows.shape[1], padded(sizes[0])
    room, wanted = room_for(sizes, batch), aligned(sizes[3], batch)
    pairs, gradient = aligned(batch // 2, width), aligned(1, state.shape[1])[0]
    spare = np.zeros(width, np.int16), aligned(2, width)
    for step in range(len(batches.steps)):
        _prepare(taps, targets, preparation, batches, step, spare, pairs, wanted)
        backpropagate(state[0], sizes, room, pairs, wanted, gradient)
        _adam(state, gradient, batches.rates[step], batches.steps[step] + 1, decay)


@inner
def _prepare(
    taps: np.ndarray,
    targets: np.ndarray,
    preparation: Preparation,
    batches: Batches,
    step: int,
    spare: tuple,
    pairs: np.ndarray,
    wanted: np.ndarray,
) -> None:
    (turns, scale, contrast, offsets, noise, table), (turned, inputs) = preparation, spare
    (half, width), count = pairs.shape, turns.shape[1]
    for first in range(half):
        for side in range(2):
            i = first + side * half
            coming = batches.rows[step, min(i + AHEAD, 2 * half - 1)]
            for k in range(0, count + LINE - 1, LINE):
                prefetch(taps, coming * taps.shape[1] + k)
            prefetch(targets, coming * len(wanted))
            row, turn = batches.rows[step, i], batches.turns[step, i]
            for k in range(count if turn else 0):
                turned[k] = taps[row, np.uint32(turns[turn, k])]
            for k in range(0 if turn else count):
                turned[k] = taps[row, k]
            for k in range(len(wanted)):
                wanted[k, i] = targets[row, k]
            gain, start = constant(batches.gains[step, i]), batches.noise_starts[step, i]
            for k in range(0, width, LANES):
                factor = multiply_add(gain, load(contrast, k), load(scale, k))
                rest = multiply_add(load(table, start + k), load(noise, k), load(offsets[turn], k))
                store(inputs, side * width + k, multiply_add(load_shorts(turned, k), factor, rest))
        pair_inputs(inputs, 2 * width // LANES, pairs[first])


@kernel
def room_for(sizes: Any, batch: int) -> tuple[list, list, list, list, tuple]:
    """For the inputs and each layer: its values by sample and by unit, their errors by unit, and
    its weights by input. Then for rounding. Spare columns keep the rows from sharing a set of the
    cache."""
    widths = [padded(size) for size in sizes]
    rounded = aligned(max(widths[0], batch), widths[1]).view(np.int32), aligned(1, widths[1])[0]
    return (
        [aligned(batch * (k > 0), widths[k]) for k in range(4)],
        [aligned(width, batch + LANES) for width in widths],
        [aligned(widths[k] * (k > 0), batch + LANES) for k in range(4)],
        [aligned(widths[k], widths[k + 1]) for k in range(3)],
        (*rounded, aligned(widths[0], LANES)),
    )


@kernel
def backpropagate(
    parameters: np.ndarray,
    sizes: Any,
    room: tuple,
    pairs: np.ndarray,
    wanted: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """Set `gradient` to that of the mean cross-entropy. `pairs` has the (samples, inputs) in pairs
    of samples, and `wanted` is (classes, samples)."""
    (by_sample, values, errors, by_input, (rounded, steps, strip)), batch = room, wanted.shape[1]
    layers, slopes = layers_in(parameters, sizes), layers_in(gradient, sizes)
    half = sizes[0] // 2 + 1
    _by_unit(pairs, strip, values[0][:half])
    for k in range(3):
        _transpose(layers[k], by_input[k])
        out, floor = values[k + 1][: sizes[k + 1]], 0 if k < 2 else -np.inf
        if k:
            _product(by_input[k][: sizes[k] + 1], None, values[k], out, batch, floor)
        else:
            pair_weights(by_input[k][: 2 * half], rounded, steps)
            _product(rounded[:half], steps, values[k], out, batch, floor)
        values[k + 1][sizes[k + 1]] = 1
    _blame(values[3], wanted, errors[3])
    for k in range(2, 0, -1):
        _transpose(errors[k + 1], by_sample[k + 1])
        _transpose(values[k], by_sample[k])
        out = slopes[k][: sizes[k + 1]]
        _product(by_sample[k + 1], None, by_sample[k], out, out.shape[1], -np.inf)
        out = errors[k][: sizes[k]]
        _product(layers[k][: sizes[k + 1]], None, errors[k + 1], out, batch, -np.inf)
        for at in range(0, out.size, LANES):
            store(out, at, where_positive(load(values[k], at), load(out, at)))
    _transpose(errors[1], by_sample[1])
    pair_weights(by_sample[1], rounded, steps)
    _product(rounded[: len(pairs)], steps, pairs, slopes[0][: sizes[1]], pairs.shape[1], -np.inf)


@inner
def _by_unit(pairs: np.ndarray, strip: np.ndarray, out: np.ndarray) -> None:
    """From (samples, inputs) in pairs of samples to (inputs, samples) in pairs of inputs."""
    (samples, width), (half, pitch) = pairs.shape, out.shape
    for y in range(0, samples, LANES):
        for x in range(0, width, LANES):
            transpose(pairs, strip, (y * width + x, x * LANES), (width, LANES))
        for k in range(half):
            first, second = crossed(load(strip, k * LANES), load(strip, (half + k) * LANES))
            store(out, k * pitch + y, first)
            store(out, k * pitch + samples + y, second)


@inner
def _blame(scores: np.ndarray, wanted: np.ndarray, errors: np.ndarray) -> None:
    (classes, batch), pitch = wanted.shape, scores.shape[1]
    for i in range(0, batch, LANES):
        softmax(scores, classes, i, pitch)
        for k in range(classes):
            error = load(scores, k * pitch + i) - load(wanted, k * batch + i)
            store(errors, k * pitch + i, error * constant(1 / batch))


@kernel
def _product(
    one: np.ndarray, steps: Any, other: np.ndarray, out: np.ndarray, columns: int, floor: float
) -> None:
    """out = max(oneᵀ · other, floor), in so many columns. Rows follow `out` up to a whole BLOCK."""
    for at in range(0, out.size, LANES):
        store(out, at, constant(0))
    for column in range(0, columns, LANES):
        accumulate(one, steps, other, out, floor, len(out), column)


@kernel
def _transpose(source: np.ndarray, target: np.ndarray) -> None:
    """As much as both have room for."""
    steps = source.shape[1], target.shape[1]
    for y in range(0, min(len(source), steps[1]), LANES):
        for x in range(0, min(steps[0], len(target)), LANES):
            transpose(source, target, (y * steps[0] + x, x * steps[1] + y), steps)


@kernel
def _adam(state: np.ndarray, gradient: np.ndarray, rate: float, step: int, decay: float) -> None:
    weights, drift, energy = state[0], state[1], state[2]
    size = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    keep = np.float32(1 - rate * decay)
    for k in range(len(weights)):
        slope = gradient[k] + np.float32(1e-15)  # keeps a dead unit's moments from going denormal
        drift[k] += np.float32(0.1) * (slope - drift[k])
        energy[k] += np.float32(0.01) * (slope * slope - energy[k])
        weights[k] = weights[k] * keep - size * drift[k] / (np.sqrt(energy[k]) + np.float32(1e-7))


@kernel
def places_in(cumulative: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`searchsorted` for ascending values, each of which is sought from the last one's place."""
    places, place = np.empty(len(values), np.intp), 0
    for k, value in enumerate(values):
        for stride in (512, 32, 4, 1):
            while place + stride <= len(cumulative) and cumulative[place + stride - 1] < value:
                place += stride
        places[k] = place
    return places
