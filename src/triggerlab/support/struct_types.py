"""Teaches Numba a kernel's arguments: their fields and methods, and the functions that those call.

Numba's own NamedTuples would serve, but for two costs. It copies every array of one at each call of a method, which
makes a rule several times slower to compile. And it counts the references to those arrays, which makes a rule up to
150 times slower to run. So here an object with methods or parts is a pointer to its fields, and all arrays are
*borrowed*: they have no owner whose references could be counted. The caller keeps them alive.
"""

import hashlib
from collections.abc import Callable, Hashable, Iterator
from functools import cache, wraps
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload_attribute, overload_method, register_jitable, register_model

from triggerlab.support.arguments import Items, Kind, Struct, Text
from triggerlab.support.fingerprints import globals_of, is_users, names_in, python_function

OPTIONS = {"error_model": "numpy"}
INLINED = {**OPTIONS, "forceinline": True}
_CHECKED = {**INLINED, "boundscheck": True}  # a researcher's slip must be an IndexError, and not a read of other memory


class StructType(types.Type):
    """Each kind has a subclass of its own, so no class's names can touch another's."""

    def __init__(self, kind: Kind, parts: dict[str, types.Type], texts: dict[str, str]) -> None:
        self.parts, self.texts = parts, texts
        digest = hashlib.blake2b(f"{kind.origin}{parts}{texts}".encode(), digest_size=6)
        super().__init__(f"{kind.name}({digest.hexdigest()})")


class _StructModel(models.StructModel):
    def __init__(self, manager: Any, struct: StructType) -> None:
        super().__init__(manager, struct, [("pointer", types.voidptr)])


@cache
def _type_class(kind: Kind) -> type[StructType]:
    type_class = type(f"{kind.name}Type", (StructType,), {})
    register_model(type_class)(_StructModel)
    for name in kind.fields:
        _teach_field(type_class, name)
    for name, method in kind.methods.items():
        _teach_method(type_class, name, method)
    return type_class


# Putting the arguments together, at the start of a kernel


def assembler(layout: Hashable, leaf_types: types.Type) -> Any:
    """A function for compiled code, from the tuple of leaves to the value that has this layout."""
    whole = _type_of(layout, iter(leaf_types))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        leaves = (builder.extract_value(arguments[0], place) for place in range(len(leaf_types)))
        return _assemble(context, builder, whole, leaves)

    return intrinsic(lambda typing_context, leaves: (whole(leaves), generate))


def _type_of(layout: Hashable, leaf_types: Iterator[types.Type]) -> types.Type:
    if isinstance(layout, Items):
        return types.Tuple([_type_of(item, leaf_types) for item in layout.items])
    if isinstance(layout, Struct):
        fields = dict(zip(layout.kind.fields, layout.fields))
        texts = {name: field.text for name, field in fields.items() if isinstance(field, Text)}
        parts = {name: _type_of(field, leaf_types) for name, field in fields.items() if name not in texts}
        if (
            layout.kind.plain_class
            and not texts
            and not any(isinstance(each, Struct | Items) for each in layout.fields)
        ):
            return types.NamedTuple(list(parts.values()), layout.kind.plain_class)  # whose fields are read sooner
        return _type_class(layout.kind)(layout.kind, parts, texts)
    return next(leaf_types)


def _assemble(context: Any, builder: Any, whole: types.Type, leaves: Iterator[Any]) -> Any:
    if isinstance(whole, StructType):
        fields = _assemble(context, builder, _fields_type(whole), leaves)
        pointer = builder.bitcast(cgutils.alloca_once_value(builder, fields), context.get_value_type(types.voidptr))
        return _pack(context, builder, whole, [pointer])
    if isinstance(whole, types.BaseTuple):
        return _pack(context, builder, whole, [_assemble(context, builder, part, leaves) for part in whole])
    return _borrow(context, builder, whole, next(leaves))


def _pack(context: Any, builder: Any, whole: types.Type, parts: list[Any]) -> Any:
    packed = context.get_value_type(whole)(ir.Undefined)
    for place, part in enumerate(parts):
        packed = builder.insert_value(packed, part, place)
    return packed


def _borrow(context: Any, builder: Any, kind: types.Type, value: Any) -> Any:
    """The same value with no owner. LLVM then drops the counting of its references."""
    if isinstance(kind, types.BaseTuple):
        parts = [
            _borrow(context, builder, part, builder.extract_value(value, place)) for place, part in enumerate(kind)
        ]
        return _pack(context, builder, kind, parts)
    if isinstance(kind, types.Array) or kind == types.unicode_type:
        members = cgutils.create_struct_proxy(kind)(context, builder, value=value)
        members.meminfo = members.meminfo.type(None)
        return members._getvalue()  # as in the example of Numba's manual
    return value


def _fields_type(struct: StructType) -> types.Type:
    return types.Tuple(list(struct.parts.values()))


# Fields, methods and functions


def _teach_field(type_class: type[StructType], name: str) -> None:
    @intrinsic
    def read(typing_context: Any, struct: StructType) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = builder.extract_value(arguments[0], 0)
            fields = builder.bitcast(pointer, context.get_value_type(_fields_type(struct)).as_pointer())
            field = cgutils.gep_inbounds(builder, fields, 0, list(struct.parts).index(name))
            return _borrow(context, builder, struct.parts[name], builder.load(field))

        return struct.parts[name](struct), generate

    @overload_attribute(type_class, name, jit_options=INLINED)
    def choose_getter(struct):  # type: ignore[no-untyped-def]  # Numba wants the signature of the getter
        text = struct.texts.get(name)
        return (lambda struct: read(struct)) if text is None else (lambda struct: text)


def _teach_method(type_class: type[StructType], name: str, method: Callable[..., Any]) -> None:
    body, options = (_copy_function(method, {}), _CHECKED) if is_users(method) else (method, INLINED)

    @overload_method(type_class, name, jit_options=options, strict=False)
    @wraps(method)
    def choose_body(*argument_types: Any, **keyword_types: Any) -> Any:
        return body


@cache
def teach_helper(helper: Any) -> None:
    """One of ours, which is marked `@helper` or `@inlined`."""
    register_jitable(**(INLINED if helper.inlined else OPTIONS))(helper)


def teach_kernel(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """A copy under this name. If it were inlined, LLVM would spend seconds on holding every field in a register."""
    copy = _copy_function(function, {}, OPTIONS)
    copy.__qualname__ = name
    return copy


def _copy_function(function: Any, copies: dict[Any, Any], options: dict[str, Any] = _CHECKED) -> FunctionType:
    """With its globals as they are now, and likewise a researcher's functions among them.

    Numba would remember what the original's globals first were.
    """
    if function not in copies:
        names, cells = names_in(function), tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, {"__name__": __name__}, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copies[function] = register_jitable(**options)(copy)
        copy.__globals__.update(_copy_scope(globals_of(function), names, copies))
        for cell, original in zip(cells, function.__closure__ or ()):
            cell.cell_contents = _copy_value(original.cell_contents, names, copies)
    return copies[function]


def _copy_scope(scope: dict[str, Any], names: list[str], copies: dict[Any, Any]) -> dict[str, Any]:
    return {name: _copy_value(scope[name], names, copies) for name in names if name in scope}


def _copy_value(value: Any, names: list[str], copies: dict[Any, Any]) -> Any:
    function = python_function(value)
    if function and is_users(function):
        return _copy_function(function, copies)
    if isinstance(value, ModuleType) and is_users(value):
        if (key := (value, *names)) not in copies:
            copies[key] = ModuleType(value.__name__)
            vars(copies[key]).update(_copy_scope(vars(value), names, copies))
        return copies[key]
    return value.copy() if isinstance(value, np.ndarray) else value
