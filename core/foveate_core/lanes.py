"""A vector of floats for kernels, so that being vectorised is not left to the compiler.

LLVM maps it to whatever registers the processor has. Nothing here checks bounds.
After an edit, touch the files that import it: numba's cache does not watch this file.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), order)
    return builder.shuffle_vector(first, second, mask)


def _spread(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(_VECTOR, None), value, ir.IntType(32)(0))
    return _shuffle(builder, one, one, [0] * LANES)


def _call(builder: Any, name: str, arguments: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, arguments)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The floats from `index` on, in a contiguous array taken as flat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _VECTOR), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def load_one(typing: Any, array: Any, index: Any) -> Any:
    """The float at `index`, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, ir.FloatType())
        return _spread(builder, builder.load(address))

    return _lanes(array, types.intp), emit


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
        return _shuffle(builder, here, between, [k // 2 + k % 2 * half.count for k in range(LANES)])

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, _VECTOR)
        builder.store(arguments[2], address, align=4)

    return types.none(array, types.intp, _lanes), emit


@intrinsic
def constant(typing: Any, value: Any) -> Any:
    return _lanes(types.float32), lambda _, builder, __, values: _spread(builder, values[0])


@intrinsic
def multiply_add(typing: Any, first: Any, second: Any, third: Any) -> Any:
    signature = _lanes(_lanes, _lanes, _lanes)
    return signature, lambda _, builder, __, values: _call(builder, "fmuladd", values)


@intrinsic
def root(typing: Any, value: Any) -> Any:
    return _lanes(_lanes), lambda _, builder, __, values: _call(builder, "sqrt", values)


@intrinsic
def inverse_root_guess(typing: Any, value: Any) -> Any:
    """A first guess at 1 / √value, by halving the exponent's bits. The same on every processor."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = ir.VectorType(ir.IntType(32), LANES)
        halved = builder.lshr(builder.bitcast(values[0], whole), ir.Constant(whole, [1] * LANES))
        bits = builder.sub(ir.Constant(whole, [0x5F1FFFF9] * LANES), halved)
        return builder.bitcast(bits, _VECTOR)

    return _lanes(_lanes), emit


@intrinsic
def magnitude(typing: Any, value: Any) -> Any:
    return _lanes(_lanes), lambda _, builder, __, values: _call(builder, "fabs", values)


@intrinsic
def larger(typing: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _lanes(_lanes, _lanes), emit


@intrinsic
def where_positive(typing: Any, gate: Any, value: Any) -> Any:
    """`value` in the lanes where `gate` is over 0, and 0 in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = ir.Constant(_VECTOR, None)
        return builder.select(builder.fcmp_ordered(">", values[0], zero), values[1], zero)

    return _lanes(_lanes, _lanes), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        signature = _lanes(_lanes, _lanes)
        return signature, lambda _, builder, __, values: getattr(builder, instruction)(*values)

    @overload(symbol)
    def choose(first, second):  # type: ignore[no-untyped-def]  # numba compares annotations
        return (lambda first, second: apply(first, second)) if first == second == _lanes else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
