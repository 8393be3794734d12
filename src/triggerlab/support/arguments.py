"""A kernel's arguments, taken apart into their arrays and numbers and a layout that says how those fit together.

Numba is handed only the arrays and numbers, so its cache holds none of our classes or a researcher's. A kernel is
compiled once for each layout.
"""

import inspect
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache, singledispatch
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from triggerlab.support.fingerprints import Ingredients, Methods, is_ours

_SIMPLE = (bool, int, float, complex, np.generic, str, type(None))


@dataclass(frozen=True)
class Kind:
    """A class, as compiled code sees it. Two that are equal can share their machine code."""

    name: str
    fields: tuple[str, ...]
    origin: str  # the module of a class of ours. A researcher's may be edited, so there it is a fingerprint
    methods: Methods = field(compare=False, repr=False)
    plain_class: type | None = None  # the NamedTuple itself, if it is ours and has no methods


class Struct(NamedTuple):
    """The layout of an object: a layout for each of its fields."""

    kind: Kind
    fields: tuple[Hashable, ...]


class Items(NamedTuple):
    """The layout of a plain tuple."""

    items: tuple[Hashable, ...]


class Text(NamedTuple):
    """The layout of a string, which is compiled in."""

    text: str


class Foreign(NamedTuple):
    """The layout of a value that no kernel can take."""

    of_class: type


def layout_of(value: Any, leaves: list[Any]) -> Hashable:
    """Also appends the value's arrays and numbers to `leaves`."""
    if isinstance(value, np.ndarray):
        leaves.append(value)
        flags = value.flags
        order = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "any"
        return value.dtype, value.ndim, order, flags.writeable, flags.aligned
    if isinstance(value, _SIMPLE):
        leaves.append(value)
        return np.dtype(type(value)).str
    if isinstance(value, tuple) and not hasattr(value, "_fields"):
        return Items(tuple([layout_of(item, leaves) for item in value]))
    if struct := kind_and_fields(value):
        kind, fields = struct
        return Struct(kind, tuple([Text(each) if type(each) is str else layout_of(each, leaves) for each in fields]))
    return Foreign(type(value))


def structs_in(layout: Hashable) -> Iterator[Struct]:
    if isinstance(layout, Struct):
        yield layout
    for part in layout.fields if isinstance(layout, Struct) else layout.items if isinstance(layout, Items) else ():
        yield from structs_in(part)


@singledispatch
def kind_and_fields(value: Any) -> tuple[Kind, tuple[Any, ...]] | None:
    """How a kernel sees a NamedTuple. Other classes may be registered."""
    if not isinstance(value, tuple):
        return None
    named: Any = type(value)
    kind = _our_kind(named) if is_ours(named) else users_kind(named.__name__, named._fields, _methods_of(named))
    return kind, value


def users_kind(name: str, fields: tuple[str, ...], methods: Methods) -> Kind:
    """It is found anew each time, since a global that a method reads may have changed."""
    return Kind(name, fields, " ".join([*methods, Ingredients(methods.values()).fingerprint]), methods)


@cache
def _our_kind(named: Any) -> Kind:
    methods = _methods_of(named)
    return Kind(named.__name__, named._fields, named.__module__, methods, None if methods else named)


def _methods_of(named: type) -> Methods:
    """Without those that every NamedTuple has."""
    functions = inspect.getmembers_static(named, lambda member: isinstance(member, FunctionType))
    return {name: each for name, each in functions if not name.startswith("__") and each.__module__ != "collections"}
