"""Nested NamedTuples, such as a rule with its space, reach compiled code by reference.

By value, Numba would spell out seven numbers for every array in a rule and its state, at every call of a method. That
is slow to compile. So the fields are laid out once, as 64-bit words, and the kernel is given their address.
"""

import hashlib
import struct
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

_WORD = ir.IntType(64)


class ReferenceType(types.Type):
    """Its fields can be read by name. It cannot be unpacked or indexed."""

    def __init__(self, instance_class: Any, field_types: tuple[types.Type, ...]) -> None:
        self.instance_class = instance_class
        self.field_types = field_types
        digest = hashlib.blake2b(f"{instance_class.__module__}{field_types}".encode(), digest_size=6)
        super().__init__(f"{instance_class.__name__}({digest.hexdigest()})")

    @property
    def key(self) -> tuple[type, str]:
        return self.instance_class, self.name


class Reference:
    """A NamedTuple, as a kernel's argument. The tuple's arrays are shared, not copied."""

    def __init__(self, fields: tuple[Any, ...]) -> None:
        words: list[bytes] = []
        self._numba_type_ = _lay_out(fields, words)
        self._fields = fields
        self._words = np.frombuffer(b"".join(words), np.int64).copy()
        self.address = self._words.ctypes.data


def by_reference(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """If one of a kernel's NamedTuples holds another, all become references."""
    if any(_is_named(field) for each in filter(_is_named, arguments) for field in each):
        return tuple(Reference(each) if _is_named(each) else each for each in arguments)
    return arguments


def _is_named(value: object) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


# Writing, in Python


def _lay_out(value: Any, words: list[bytes]) -> types.Type:
    """Append a value's words, and give its type. Text and None take no room, because their types say what they are."""
    if isinstance(value, np.ndarray):
        words.append(struct.pack(f"{1 + 2 * value.ndim}q", value.ctypes.data, *value.shape, *value.strides))
        flags = value.flags
        layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
        return _array_type(value.dtype, value.ndim, layout, flags.writeable)
    if isinstance(value, tuple):
        return _tuple_type(type(value), tuple([_lay_out(field, words) for field in value]))
    if value is None:
        return types.none
    if isinstance(value, str):
        return types.literal(value)
    number = np.asarray(value)
    if number.ndim or number.dtype.kind not in "biuf":
        raise ValueError(f"A kernel cannot be given a {type(value).__name__}.")
    words.append(number.tobytes().ljust(8, b"\0"))
    return _number_type(number.dtype)


@cache
def _array_type(dtype: np.dtype, dimensions: int, layout: str, writeable: bool) -> types.Type:
    return types.Array(_number_type(dtype), dimensions, layout, readonly=not writeable)


@cache
def _number_type(dtype: np.dtype) -> types.Type:
    return numba.from_dtype(dtype)


@cache
def _tuple_type(kind: type, field_types: tuple[types.Type, ...]) -> types.Type:
    return ReferenceType(kind, field_types) if hasattr(kind, "_fields") else types.Tuple(field_types)


# Reading, in compiled code


@register_model(ReferenceType)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: ReferenceType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())

    def from_argument(self, builder: Any, words: Any) -> Any:
        """LLVM may read any of the words early. Otherwise it spends seconds on finding out where it could."""
        if isinstance(words, ir.Argument):
            words.attributes.dereferenceable = 8 * _words_in(self.fe_type)
            words.attributes.align = 8
        return words


@unbox(ReferenceType)
def _unbox(kind: ReferenceType, reference: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(reference, "address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(c.builder.bitcast(pointer, _WORD.as_pointer()))


@infer_getattr
class _Fields(AttributeTemplate):
    key = ReferenceType

    def generic_resolve(self, kind: ReferenceType, name: str) -> types.Type | None:
        return dict(zip(kind.instance_class._fields, kind.field_types)).get(name)


@lower_getattr_generic(ReferenceType)
def _read_field(context: Any, builder: Any, kind: ReferenceType, words: Any, name: str) -> Any:
    place = kind.instance_class._fields.index(name)
    before = sum(map(_words_in, kind.field_types[:place]))
    return _read(context, builder, kind.field_types[place], _after(builder, words, before))


def _words_in(kind: types.Type) -> int:
    if isinstance(kind, types.Array):
        return 1 + 2 * kind.ndim
    if isinstance(kind, ReferenceType):
        return sum(map(_words_in, kind.field_types))
    if isinstance(kind, types.BaseTuple):
        return sum(map(_words_in, kind.types))
    return int(isinstance(kind, types.Number | types.Boolean))


def _read(context: Any, builder: Any, kind: types.Type, words: Any) -> Any:
    if isinstance(kind, ReferenceType):
        return words
    if isinstance(kind, types.Array):
        return _read_array(context, builder, kind, words)
    if isinstance(kind, types.BaseTuple):
        parts = []
        for part in kind:
            parts.append(_read(context, builder, part, words))
            words = _after(builder, words, _words_in(part))
        return context.make_tuple(builder, kind, parts)
    if not _words_in(kind):
        return context.get_dummy_value()
    model = context.data_model_manager[kind]
    return model.from_data(builder, _load(builder, words, model.get_data_type()))


def _read_array(context: Any, builder: Any, kind: types.Array, words: Any) -> Any:
    """The array has no owner, so compiled code counts no references to it."""
    model, item = context.data_model_manager[kind], context.get_data_type(kind.dtype)
    item_size = _WORD(context.get_abi_sizeof(item))
    field = model.get_field_position
    array = model.get_value_type()(None)
    array = builder.insert_value(array, _load(builder, words, item.as_pointer()), field("data"))
    array = builder.insert_value(array, item_size, field("itemsize"))
    items = _WORD(1)
    for axis in range(kind.ndim):
        length = _load(builder, _after(builder, words, 1 + axis), _WORD)
        stride = _load(builder, _after(builder, words, 1 + kind.ndim + axis), _WORD)
        array = builder.insert_value(array, length, [field("shape"), axis])
        array = builder.insert_value(array, stride, [field("strides"), axis])
        items = builder.mul(items, length)
    return builder.insert_value(array, items, field("nitems"))


def _after(builder: Any, words: Any, count: int) -> Any:
    return builder.gep(words, [_WORD(count)], inbounds=True)


def _load(builder: Any, words: Any, kind: Any) -> Any:
    """The words never change, and LLVM is told so. It may then keep them in registers."""
    value = builder.load(builder.bitcast(words, kind.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value
