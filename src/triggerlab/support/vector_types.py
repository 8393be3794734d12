"""Teaches Numba the functions of `vectors.py`, and the operators on vectors."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from triggerlab.support.vectors import (
    LANES,
    as_floats,
    bits_of,
    choose,
    load,
    look_up,
    marked,
    spread,
    store,
)


class VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        bits = 1 if kind.dtype == types.boolean else kind.dtype.bitwidth
        lane = ir.FloatType() if kind.dtype == types.float32 else ir.IntType(bits)
        super().__init__(manager, kind, ir.VectorType(lane, LANES))


def _teach(function: Any, typer: Callable[..., Any], *accepted: tuple[Any, ...]) -> Callable[[Any], Any]:
    """Register the type of a call's result, and the decorated code generator for each tuple of argument types."""

    def register(generate: Any) -> Any:
        type_callable(function)(lambda _: typer)
        for kinds in accepted:
            lower_builtin(function, *kinds)(generate)
        return generate

    return register


def _widened(context: Any, builder: Any, value: Any, kind: Any, like: Any) -> Any:
    if isinstance(kind, VectorType):
        return value
    if not isinstance(like, VectorType):
        return context.cast(builder, value, kind, like)
    empty = context.get_value_type(like)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, kind, like.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))


def _data_of(context: Any, builder: Any, kind: types.Array, array: Any) -> Any:
    return cgutils.create_struct_proxy(kind)(context, builder, value=array).data


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, row = signature.args[:2]
    data = _data_of(context, builder, rows, arguments[0])
    vectors = builder.bitcast(data, context.get_value_type(VectorType(rows.dtype)).as_pointer())
    return builder.gep(vectors, [context.cast(builder, arguments[1], row, types.intp)])


@_teach(load, lambda rows, row: VectorType(rows.dtype), (types.Array, types.Integer))
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_row_address(context, builder, signature, arguments), align=4)


@_teach(store, lambda rows, row, vector: types.none, (types.Array, types.Integer, VectorType))
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _row_address(context, builder, signature, arguments), align=4)
    return context.get_value_type(types.none)(None)


@_teach(spread, lambda value: VectorType(value), (types.Any,))
def _spread(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _widened(context, builder, arguments[0], signature.args[0], signature.return_type)


@_teach(as_floats, lambda vector: VectorType(types.float32), (VectorType,))
def _as_floats(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.uitofp(arguments[0], context.get_value_type(signature.return_type))


@_teach(bits_of, lambda vector: VectorType(types.int32), (VectorType,))
def _bits_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@_teach(
    choose, lambda mask, yes, no: yes, (VectorType, VectorType, types.Any), (types.Boolean, types.Number, types.Any)
)
def _choose(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    mask, yes, no = arguments
    return builder.select(mask, yes, _widened(context, builder, no, signature.args[2], signature.return_type))


@_teach(look_up, lambda table, places: VectorType(table.dtype), (types.Array, VectorType))
def _look_up(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = _data_of(context, builder, signature.args[0], arguments[0])
    found = context.get_value_type(signature.return_type)(ir.Undefined)
    for lane in map(ir.IntType(32), range(LANES)):
        place = builder.zext(builder.extract_element(arguments[1], lane), ir.IntType(64))
        found = builder.insert_element(found, builder.load(builder.gep(data, [place])), lane)
    return found


@_teach(marked, lambda mask: types.int64, (VectorType,))
def _marked(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.zext(builder.bitcast(arguments[0], ir.IntType(LANES)), ir.IntType(64))


def _teach_operator(function: Any, instruction: str) -> None:
    """An operator with a vector on its left. `instruction` is LLVM's name for it, or a comparison's sign."""
    compares = function in _COMPARISONS

    def typer(left: Any, right: Any) -> Any:
        if isinstance(left, VectorType) and (right == left or not isinstance(right, VectorType)):
            return VectorType(types.boolean) if compares else left
        return None

    @_teach(function, typer, (VectorType, VectorType), (VectorType, types.Number), (VectorType, types.Boolean))
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, other = signature.args
        left, right = arguments[0], _widened(context, builder, arguments[1], other, kind)
        floats = kind.dtype == types.float32
        if compares:
            return (builder.fcmp_ordered if floats else builder.icmp_signed)(instruction, left, right)
        return getattr(builder, f"f{instruction}" if floats else instruction)(left, right)


# `>>` is for unsigned vectors, `/` for floats, and comparisons are for signed ones and floats.
_INSTRUCTIONS = {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.truediv: "div",
    operator.lshift: "shl",
    operator.rshift: "lshr",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
}
_COMPARISONS = {operator.lt: "<", operator.le: "<=", operator.eq: "==", operator.ge: ">="}

for _operator, _instruction in [*_INSTRUCTIONS.items(), *_COMPARISONS.items()]:
    _teach_operator(_operator, _instruction)
