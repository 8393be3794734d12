"""Everything that goes into a kernel, and a digest of it.

Numba's cache watches only the kernel's own file. But it also compiles in every function and method that the
kernel reaches, and the value of every global that they name. So the digest is of the code and values themselves, and it
is the same whether they come from a script, the modules beside it or a notebook's cell.
"""

import dis
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAlias

import numpy as np

_PACKAGE = __name__.partition(".")[0]
_LIBRARIES = {"numpy", "numba", "scipy", *sys.stdlib_module_names}  # Numba has its own code for their functions
_MOST_BYTES = 10**6  # Numba builds in the address of a larger global array, which no other process can use

Methods: TypeAlias = Mapping[str, Callable[..., Any]]


class Ingredients:
    """What some functions reach, when they are given objects with these methods."""

    def __init__(self, functions: Iterable[Callable[..., Any]], classes: Iterable[Methods] = ()) -> None:
        self.functions: list[Any] = []
        self.is_complete = True  # if not, the fingerprint holds only in this process
        self._classes = list(classes)
        self._modules: list[ModuleType] = []
        self._digest = hashlib.blake2b(digest_size=8)
        for function in functions:
            self._add_function(function)

    @property
    def fingerprint(self) -> str:
        return self._digest.hexdigest()

    def _add_text(self, *parts: object) -> None:
        self._digest.update(repr(parts).encode())

    def _add_function(self, function: Any) -> None:
        if function in self.functions:
            self._add_text("function", self.functions.index(function))
            return
        self.functions.append(function)
        names = names_in(function)
        self._add_text("inlined", vars(function).get("inlined"))
        self._add_value((function.__code__, function.__defaults__, tuple((function.__kwdefaults__ or {}).items())))
        for cell in function.__closure__ or ():
            self._add_value(cell.cell_contents, names)
        self._add_named(globals_of(function), names)
        for methods in self._classes:
            for name in filter(methods.__contains__, names):
                self._add_function(methods[name])

    def _add_named(self, scope: Mapping[str, Any], names: list[str]) -> None:
        for name in filter(scope.__contains__, names):
            self._add_text(name)
            self._add_value(scope[name], names)

    def _add_value(self, value: Any, names: list[str] | None = None) -> None:
        """`names` are the attributes that may be read from it."""
        self._add_text(type(value).__name__)
        function = python_function(value)
        if function and ("inlined" in vars(function) or is_users(function)):
            self._add_function(function)
        elif function and is_ours(function):  # one that Numba has been taught, such as `load`
            self._add_text(function.__name__, Path(inspect.getfile(function)).read_bytes())
        elif isinstance(value, CodeType):
            self._add_text(value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_argcount)
            self._add_value(value.co_consts)
        elif isinstance(value, ModuleType):
            self._add_module(value, names or [])
        elif isinstance(value, type):
            self._add_class(value)
        elif isinstance(value, Enum):
            self._add_value((type(value), value.name))
        elif isinstance(value, tuple | frozenset):
            self._add_text(len(value), getattr(value, "_fields", None))
            for each in value if isinstance(value, tuple) else sorted(value, key=repr):
                self._add_value(each)
        elif isinstance(value, np.ndarray):
            self._add_text(value.dtype, value.shape)
            self._digest.update(value.tobytes())
            self.is_complete &= value.nbytes <= _MOST_BYTES
        elif isinstance(value, np.generic):
            self._add_text(value.dtype, value.tobytes())
        elif (
            isinstance(value, int | float | complex | str | bytes | slice | np.dtype | np.ufunc | None) or value is ...
        ):
            self._add_text(value)
        elif callable(value) and hasattr(value, "__name__") and _package_of(value) in _LIBRARIES - {"numba"}:
            self._add_text(value.__module__, value.__name__)
        else:
            self._add_unknown(value)

    def _add_module(self, module: ModuleType, names: list[str]) -> None:
        if _package_of(module) in _LIBRARIES:
            self._add_text(module.__name__)
        elif module not in self._modules:  # two may import each other
            self._modules.append(module)
            self._add_named(vars(module), names)
            self._modules.pop()

    def _add_class(self, kind: Any) -> None:
        self._add_text(kind.__name__)
        if issubclass(kind, Enum):
            self._add_value(tuple((name, member.value) for name, member in kind.__members__.items()))
        elif hasattr(kind, "_fields"):
            self._add_value((kind._fields, tuple(kind._field_defaults.items())))
        elif is_users(kind):
            self._add_unknown(kind)

    def _add_unknown(self, value: object) -> None:
        self._add_text(id(value))
        self.is_complete = False


def names_in(function: Callable[..., Any]) -> list[str]:
    """The globals and attributes that a function names."""
    return list(dict.fromkeys(name for code in _codes_in(function.__code__) for name in code.co_names))


def globals_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Those that it reads."""
    scope = function.__globals__
    return {name: scope[name] for name in _global_names(function.__code__) if name in scope}


@lru_cache(maxsize=1_024)
def _global_names(outer: CodeType) -> list[str]:
    instructions = (each for code in _codes_in(outer) for each in dis.get_instructions(code))
    return [each.argval for each in instructions if each.opname == "LOAD_GLOBAL"]


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


def python_function(value: object) -> FunctionType | None:
    """The value if it is a function, or the function that a researcher has given to `numba.njit`."""
    function = getattr(value, "py_func", value) if callable(value) else value
    return function if isinstance(function, FunctionType) else None


def is_ours(code: object) -> bool:
    """Whether a function, class or module is part of this package."""
    return _package_of(code) == _PACKAGE


def is_users(code: object) -> bool:
    """Whether a function, class or module is a researcher's own."""
    return not is_ours(code) and _package_of(code) not in _LIBRARIES


def _package_of(code: object) -> str:
    module = code.__name__ if isinstance(code, ModuleType) else getattr(code, "__module__", "")
    return str(module).partition(".")[0]
