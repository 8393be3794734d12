"""Everything that goes into a kernel, and a digest of it.

Numba's cache watches only the kernel's own file. But it also compiles in every helper and method that the
kernel reaches, and the value of every constant that they name.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PACKAGE = __name__.partition(".")[0]


class Ingredients:
    """What a kernel reaches when it is called with NamedTuples of these classes."""

    def __init__(self, function: Callable[..., Any], classes: Iterable[type], compiler: bytes = b"") -> None:
        self.helpers: list[Callable[..., Any]] = []
        self.methods: list[tuple[str, Callable[..., Any]]] = []
        self.all_ours = True  # whether none of it is a user's code
        self._classes = list(classes)
        self._seen: set[int] = set()
        self._digest = hashlib.blake2b(compiler + np.__version__.encode(), digest_size=8)
        for kind in self._classes:
            self._add_value(kind)
        self._add_function(function)

    @property
    def fingerprint(self) -> str:
        return self._digest.hexdigest()

    def _add_function(self, function: Any) -> None:
        if id(function) in self._seen:
            return
        self._seen.add(id(function))
        self.all_ours &= is_ours(function)
        self._add_value(function.__defaults__)
        for cell in function.__closure__ or ():
            self._add_value(cell.cell_contents)
        for code in codes_in(function.__code__):
            self._add_code(code, function.__globals__)

    def _add_code(self, code: CodeType, scope: dict[str, Any]) -> None:
        self._digest.update(code.co_code)
        self._add_value(code.co_names)
        self._add_value(tuple(each for each in code.co_consts if not isinstance(each, CodeType)))
        named = [scope[name] for name in code.co_names if name in scope]
        modules = [each for each in named if isinstance(each, ModuleType) and each.__name__.startswith(_PACKAGE)]
        named += [vars(module)[name] for module in modules for name in code.co_names if name in vars(module)]
        for value in named:
            self._add_value(value)
        for name in code.co_names:
            for kind in self._classes:
                method = vars(kind).get(name)
                if isinstance(method, FunctionType):
                    self.methods.append((name, method))
                    self._add_function(method)

    def _add_value(self, value: Any) -> None:
        if isinstance(value, FunctionType) and "inlined" in vars(value):
            self.helpers.append(value)
            self._add_value(vars(value)["inlined"])
            self._add_function(value)
        elif isinstance(value, FunctionType) and is_ours(value):  # one that Numba has been taught, such as `load`
            self._digest.update(Path(inspect.getfile(value)).read_bytes())
        elif isinstance(value, type):
            self._add_value((value.__module__, value.__name__, getattr(value, "_fields", ())))
        elif isinstance(value, tuple):
            for each in (len(value), *value):
                self._add_value(each)
        elif isinstance(value, np.ndarray):
            self._add_value((value.dtype.str, value.shape))
            self._digest.update(value.tobytes())
        elif isinstance(value, int | float | str | np.generic | None):
            self._digest.update(repr(value).encode())


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def is_ours(function: Callable[..., Any]) -> bool:
    return function.__module__.partition(".")[0] == _PACKAGE
