"""The inner loop of a network's layer, in floats or in 16-bit integers.

Two integers share the room of one float, and x86 multiplies both in the time of one. Their sums are
exact, so they are the same on every processor. Row k of a matrix is paired with the row that lies
half of the matrix further on. As with `lanes`, touch the files that import this after an edit.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from foveate_core.compiled import inner, kernel
from foveate_core.lanes import (
    IS_WIDE,
    LANES,
    PROCESSOR,
    VECTOR,
    Lanes,
    constant,
    emit_call,
    emit_larger,
    emit_on_lanes,
    emit_shuffle,
    emit_spread,
    larger,
    load,
    magnitude,
    store,
)

BLOCK = 6  # outputs summed at once: their sums fill 12 of AVX2's 16 registers
MOST_AT_ONCE = 2 * BLOCK if IS_WIDE else BLOCK  # fewer would leave AVX-512 waiting for each sum
UNIT = 512  # inputs are rounded to steps of 1 / UNIT
LARGEST = 2**15 - 1
_SHORTS, _WHOLES = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(32), LANES)
_PRODUCTS = ir.VectorType(ir.IntType(32), 2 * LANES)
_SIDES = [list(range(side, 2 * LANES, 2)) for side in (0, 1)]


@intrinsic
def paired(typing: Any, first: Any, second: Any) -> Any:
    """Both, rounded and held to 16 bits, in the bits of one vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"lrint.v{LANES}i32.v{LANES}f32"
        one, other = (emit_call(builder, name, _WHOLES, each) for each in values)
        both = emit_shuffle(builder, one, other, list(range(2 * LANES)))
        for name, bound in (("smin", LARGEST), ("smax", -LARGEST - 1)):
            bounds = ir.Constant(_PRODUCTS, [bound] * 2 * LANES)
            both = emit_call(builder, f"{name}.v{2 * LANES}i32", _PRODUCTS, both, bounds)
        shorts = builder.trunc(both, _SHORTS)
        order = [k // 2 + k % 2 * LANES for k in range(2 * LANES)]
        return builder.bitcast(emit_shuffle(builder, shorts, shorts, order), VECTOR)

    return Lanes(Lanes, Lanes), emit


@intrinsic
def crossed(typing: Any, first: Any, second: Any) -> Any:
    """From two vectors of pairs, that of their first members and that of their second ones."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        one, other = (builder.bitcast(each, _SHORTS) for each in values)
        orders = ([k + own for k in side for own in (0, 2 * LANES)] for side in _SIDES)
        both = [builder.bitcast(emit_shuffle(builder, one, other, own), VECTOR) for own in orders]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(Lanes, 2)(Lanes, Lanes), emit


@inner
def pair_inputs(values: np.ndarray, count: int, out: np.ndarray) -> None:
    """For `count` vectors that lie end to end. If that is odd, one more is read."""
    half, unit = (count + 1) // 2 * LANES, constant(UNIT)
    for at in range(0, half, LANES):
        store(out, at, paired(load(values, at) * unit, load(values, half + at) * unit))


def rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs and the steps for any (inputs, outputs) weights."""
    whole = np.pad(weights, ((0, len(weights) % 2), (0, -weights.shape[1] % LANES)))
    pairs, steps = np.empty_like(whole[::2], np.int32), np.empty_like(whole[0])
    pair_weights(whole, pairs, steps)
    return pairs[:, : weights.shape[1]].copy(), steps


@kernel
def pair_weights(weights: np.ndarray, pairs: np.ndarray, steps: np.ndarray) -> None:
    """Round (inputs, outputs) weights, each output's in the finest `steps` at which no sum of any
    inputs can overflow. Outputs come in whole vectors, and inputs in an even number."""
    rows, pitch = weights.shape
    half = rows // 2 * pitch
    for column in range(0, pitch, LANES):
        total = most = constant(1e-20)
        for at in range(column, rows * pitch, pitch):
            size = magnitude(load(weights, at))
            total, most = total + size, larger(most, size)
        step = larger(most / constant(LARGEST), total / constant(2 * LARGEST - rows))
        store(steps, column, step / constant(UNIT))
        scale = constant(1) / step
        for at in range(column, half, pitch):
            store(pairs, at, paired(load(weights, at) * scale, load(weights, half + at) * scale))


def _add_floats(builder: Any, total: Any, weight: Any, value: Any) -> Any:
    terms = emit_spread(builder, builder.load(weight)), value, total
    return emit_on_lanes(builder, "fmuladd", terms)


def _add_pairs(builder: Any, total: Any, weight: Any, value: Any) -> Any:
    """In the form that becomes x86's one instruction for it."""
    one, other = (
        builder.sext(builder.bitcast(each, _SHORTS), _PRODUCTS)
        for each in (emit_spread(builder, builder.load(weight)), value)
    )
    products = builder.mul(one, other)
    sides = (emit_shuffle(builder, products, products, side) for side in _SIDES)
    return builder.add(total, builder.add(*sides))


def _add_each_of_pairs(builder: Any, total: Any, weight: Any, value: Any) -> Any:
    """The same sums, in the form that becomes Arm's widening multiply-add."""
    weight, value = (
        builder.bitcast(weight, ir.IntType(16).as_pointer()),
        builder.bitcast(value, _SHORTS),
    )
    for k, side in enumerate(_SIDES):
        own = emit_spread(builder, builder.load(builder.gep(weight, [cgutils.intp_t(k)])))
        factors = own, emit_shuffle(builder, value, value, side)
        total = builder.add(total, builder.mul(*(builder.sext(f, _WHOLES) for f in factors)))
    return total


def _weighted_sums(count: int, add_pairs: Any) -> Any:
    """Makes the loop for `count` outputs, whose sums stay in registers."""

    @intrinsic
    def add(
        typing: Any, weights: Any, steps: Any, inputs: Any, sums: Any, place: Any, floor: Any
    ) -> Any:
        is_paired = steps != types.none

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            first, column = cgutils.unpack_tuple(builder, arguments[4])

            def array(k: int) -> Any:
                return context.make_array(signature.args[k])(context, builder, arguments[k])

            def vector(own: Any, row: Any) -> Any:
                shape = cgutils.unpack_tuple(builder, own.shape)
                pitch = shape[1] if shape[1:] else cgutils.intp_t(LANES)
                index = builder.add(builder.mul(row, pitch), column)
                return builder.bitcast(builder.gep(own.data, [index]), VECTOR.as_pointer())

            matrix, values, results = array(0), array(2), array(3)
            rows, pitch = cgutils.unpack_tuple(builder, matrix.shape)
            outputs = [builder.add(first, cgutils.intp_t(k)) for k in range(count)]
            places = [vector(results, each) for each in outputs]
            starts = (_WHOLES(None) if is_paired else builder.load(p, align=4) for p in places)
            totals = [cgutils.alloca_once_value(builder, each) for each in starts]
            add_one = add_pairs if is_paired else _add_floats
            with cgutils.for_range(builder, rows) as loop:
                value = builder.load(vector(values, loop.index), align=4)
                row = builder.gep(matrix.data, [builder.add(builder.mul(loop.index, pitch), first)])
                for k, total in enumerate(totals):
                    weight = builder.gep(row, [cgutils.intp_t(k)])
                    builder.store(add_one(builder, builder.load(total), weight, value), total)
            for output, total, at in zip(outputs, totals, places, strict=True):
                found = builder.load(total)
                if is_paired:
                    step, whole = (
                        builder.gep(array(1).data, [output]),
                        builder.sitofp(found, VECTOR),
                    )
                    found = _add_floats(builder, builder.load(at, align=4), step, whole)
                builder.store(emit_larger(builder, found, arguments[5]), at, align=4)

        return types.none(weights, steps, inputs, sums, types.UniTuple(types.intp, 2), Lanes), emit

    return add


_ADD_PAIRS = _add_pairs if PROCESSOR.startswith("x86") else _add_each_of_pairs
_add_most, _add_block = (_weighted_sums(each, _ADD_PAIRS) for each in (MOST_AT_ONCE, BLOCK))


@inner
def accumulate(
    weights: Any, steps: Any, inputs: Any, sums: Any, floor: float, outputs: int, column: int = 0
) -> None:
    """sums = max(sums + inputs · weights, floor), for so many outputs, in whole BLOCKs.

    Weights are (inputs, outputs). The others have a vector for each: end to end, or in a column.
    With `steps` that are not None, weights and inputs are pairs.
    """
    most = outputs // MOST_AT_ONCE * MOST_AT_ONCE
    for first in range(0, most, MOST_AT_ONCE):
        _add_most(weights, steps, inputs, sums, (first, column), constant(floor))
    for first in range(most, outputs, BLOCK):
        _add_block(weights, steps, inputs, sums, (first, column), constant(floor))


@inner
def softmax(scores: np.ndarray, count: int, first: int, pitch: int) -> None:
    """In place, for `count` vectors that lie `pitch` apart."""
    places, one = range(first, first + count * pitch, pitch), constant(1)
    top, total = load(scores, first), constant(0)
    for at in places:
        top = larger(top, load(scores, at))
    for at in places:
        # exp(t) = exp(t / 64)⁶⁴, where a short series is enough
        t = larger(load(scores, at) - top, constant(-30)) * constant(1 / 64)
        power = one + t * (one + t * (constant(1 / 2) + t * constant(1 / 6)))
        for _ in range(6):
            power = power * power
        store(scores, at, power)
        total = total + power
    for at in places:
        store(scores, at, load(scores, at) / total)
