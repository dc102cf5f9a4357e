"""A vector of floats for kernels, so that being vectorised is not left to the compiler.

LLVM maps it to whatever registers the processor has. Nothing here checks bounds.
After an edit, touch the files that import it: numba's cache does not watch this file.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from foveate_core.compiled import kernel
from foveate_core.shipped_kernels import FOLDER, processors

LANES = 16
PROCESSOR = FOLDER.name if FOLDER else processors()[0]
IS_WIDE = PROCESSOR == "x86-64-v4"  # a vector is one register
_FLOAT = ir.FloatType()
VECTOR = ir.VectorType(_FLOAT, LANES)


class _LanesType(types.Type):
    pass


Lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


@kernel
def aligned(rows: int, columns: int) -> np.ndarray:
    """A matrix of zeros that starts on a cache line."""
    spare = np.zeros(rows * columns + LANES, np.float32)
    skip = (-np.intp(spare.ctypes.data) // 4) % LANES
    return spare[skip : skip + rows * columns].reshape(rows, columns)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def emit_shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    return builder.shuffle_vector(first, second, mask)


def emit_spread(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, LANES), None)
    one = builder.insert_element(empty, value, ir.IntType(32)(0))
    return emit_shuffle(builder, one, one, [0] * LANES)


def emit_larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def emit_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, arguments)


def emit_on_lanes(builder: Any, name: str, arguments: Any) -> Any:
    return emit_call(builder, f"{name}.v{LANES}f32", VECTOR, *arguments)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The floats from `index` on, in a contiguous array taken as flat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, VECTOR), align=4)

    return Lanes(array, types.intp), emit


@intrinsic
def fetch(typing: Any, array: Any, start: Any, offset: Any) -> Any:
    """The floats that lie `offset` beyond those from an index on; beyond every second one from an
    index in a tuple on; or beyond those at an array's first int32 indices."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def at(index: Any, kind: Any) -> Any:
            place = arguments[0], builder.add(index, arguments[2])
            return builder.load(_address(context, builder, signature, place, kind), align=4)

        if isinstance(start, types.Integer):
            return at(arguments[1], VECTOR)
        if isinstance(start, types.BaseTuple):
            both = at(builder.extract_value(arguments[1], 0), ir.VectorType(_FLOAT, 2 * LANES))
            return emit_shuffle(builder, both, both, list(range(0, 2 * LANES, 2)))
        indices = context.make_array(start)(context, builder, arguments[1]).data
        vector = ir.Constant(VECTOR, None)
        for lane in map(ir.IntType(32), range(LANES)):
            index = builder.sext(builder.load(builder.gep(indices, [lane])), cgutils.intp_t)
            vector = builder.insert_element(vector, at(index, _FLOAT), lane)
        return vector

    return Lanes(array, start, types.intp), emit


@intrinsic
def transpose(typing: Any, source: Any, target: Any, at: Any, steps: Any) -> Any:
    """A square of LANES × LANES. `at` and `steps` have, for both arrays, where its first row starts
    and how far apart its rows are."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def row(side: int, number: int) -> Any:
            first, step = (builder.extract_value(each, side) for each in arguments[2:])
            index = builder.add(first, builder.mul(step, cgutils.intp_t(number)))
            data = context.make_array(signature.args[side])(context, builder, arguments[side]).data
            return builder.bitcast(builder.gep(data, [index]), VECTOR.as_pointer())

        rows = [builder.load(row(0, k), align=4) for k in range(LANES)]
        for bit in (1, 2, 4, 8):  # each round swaps one bit of the row with that of the lane
            for low in (k for k in range(LANES) if not k & bit):
                pair = rows[low], rows[low + bit]
                for own in (0, bit):
                    order = [k & ~bit | own | LANES * bool(k & bit) for k in range(LANES)]
                    rows[low + own] = emit_shuffle(builder, *pair, order)
        for k, each in enumerate(rows):
            builder.store(each, row(1, k), align=4)

    pair = types.UniTuple(types.intp, 2)
    return types.none(source, target, pair, pair), emit


@intrinsic
def load_one(typing: Any, array: Any, index: Any) -> Any:
    """The float at `index`, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, ir.FloatType())
        return emit_spread(builder, builder.load(address))

    return Lanes(array, types.intp), emit


@intrinsic
def load_shorts(typing: Any, array: Any, index: Any) -> Any:
    """The 16-bit integers from `index` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shorts = ir.VectorType(ir.IntType(16), LANES)
        address = _address(context, builder, signature, arguments, shorts)
        return builder.sitofp(builder.load(address, align=2), VECTOR)

    return Lanes(array, types.intp), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring an element's cache line from memory."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        to_read_and_keep = map(ir.IntType(32), (0, 3, 1))
        emit_call(builder, "prefetch.p0", ir.VoidType(), address, *to_read_and_keep)

    return types.none(array, types.intp), emit


@intrinsic
def load_doubled(typing: Any, array: Any, index: Any) -> Any:
    """Half a vector from `index` on, with the midpoint after each float."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        half = ir.VectorType(ir.FloatType(), LANES // 2)
        following = (arguments[0], builder.add(arguments[1], arguments[1].type(1)))
        here, beside = (
            builder.load(_address(context, builder, signature, place, half), align=4)
            for place in (arguments, following)
        )
        between = builder.fmul(builder.fadd(here, beside), ir.Constant(half, [0.5] * half.count))
        return emit_shuffle(
            builder, here, between, [k // 2 + k % 2 * half.count for k in range(LANES)]
        )

    return Lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, VECTOR)
        builder.store(arguments[2], address, align=4)

    return types.none(array, types.intp, Lanes), emit


@intrinsic
def constant(typing: Any, value: Any) -> Any:
    return Lanes(types.float32), lambda _, builder, __, values: emit_spread(builder, values[0])


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, third: Any) -> Any:
    signature = Lanes(Lanes, Lanes, Lanes)
    return signature, lambda _, builder, __, values: emit_on_lanes(builder, "fmuladd", values)


@intrinsic
def root(typing: Any, value: Any) -> Any:
    return Lanes(Lanes), lambda _, builder, __, values: emit_on_lanes(builder, "sqrt", values)


@intrinsic
def inverse_root_guess(typing: Any, value: Any) -> Any:
    """A first guess at 1 / √value, by halving the exponent's bits. The same on every processor."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = ir.VectorType(ir.IntType(32), LANES)
        halved = builder.lshr(builder.bitcast(values[0], whole), ir.Constant(whole, [1] * LANES))
        bits = builder.sub(ir.Constant(whole, [0x5F1FFFF9] * LANES), halved)
        return builder.bitcast(bits, VECTOR)

    return Lanes(Lanes), emit


@intrinsic
def magnitude(typing: Any, value: Any) -> Any:
    return Lanes(Lanes), lambda _, builder, __, values: emit_on_lanes(builder, "fabs", values)


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    return Lanes(Lanes, Lanes), lambda _, builder, __, values: emit_larger(builder, *values)


@intrinsic
def below(typing: Any, first: Any, second: Any) -> Any:
    """A bit for each lane in which the first does not reach the second."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("<", *values), ir.IntType(LANES))
        return builder.zext(bits, cgutils.intp_t)

    return types.intp(Lanes, Lanes), emit


@intrinsic
def where_positive(typing: Any, gate: Any, value: Any) -> Any:
    """`value` in the lanes where `gate` is over 0, and 0 in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = ir.Constant(VECTOR, None)
        return builder.select(builder.fcmp_ordered(">", values[0], zero), values[1], zero)

    return Lanes(Lanes, Lanes), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        signature = Lanes(Lanes, Lanes)
        return signature, lambda _, builder, __, values: getattr(builder, instruction)(*values)

    @overload(symbol)
    def choose(first, second):  # type: ignore[no-untyped-def]  # numba compares annotations
        return (lambda first, second: apply(first, second)) if first == second == Lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
