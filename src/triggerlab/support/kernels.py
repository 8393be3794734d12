"""Hot loops that are written once and run either as plain Python or compiled by Numba.

Loading Numba takes longer than a small job does, so a kernel stays plain until the work asked of it
would repay that. Both ways must give the same bits: no fast-math, and `math` rather than NumPy for
scalar functions. Object arrays (fractions) always take `.plain`.
"""

import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property, singledispatch, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Inner-loop steps that plain Python does in the time it takes to load Numba, or one more cached kernel.
_STEPS_TO_LOAD_NUMBA = 150_000
_STEPS_TO_LOAD_KERNEL = 20_000

_helpers: dict[Callable[..., Any], dict[str, Any]] = {}
_known_to_numba: set[Callable[..., Any]] = set()
_lock = threading.RLock()


class Kernel(Generic[P, R]):
    """A function of plain arrays and numbers. Compiled, it releases the GIL, so threads run it in parallel."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._steps = 0.0
        self.__doc__ = function.__doc__

    def for_work(self, steps: float) -> Callable[P, R]:
        """The faster way to do about this many inner-loop steps, counting those of earlier calls."""
        self._steps += steps
        patience = _STEPS_TO_LOAD_KERNEL if "numba" in sys.modules else _STEPS_TO_LOAD_NUMBA
        return self.compiled if self._steps > patience else self.plain

    def plain(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):  # generators and bit tricks wrap round on purpose
            return self._function(*args, **kwargs)

    @cached_property
    def compiled(self) -> Callable[P, R]:
        with _lock:
            return _compile(self._function)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark the outer function of a hot loop."""
    return Kernel(function)


def helper(function: F) -> F:
    """Mark a function that kernels call by its bare name. It stays an ordinary function."""
    _helpers[function] = {}
    return function


def inlined(function: F) -> F:
    """A `helper` for innermost loops: always inlined, with no reference counting, so it cannot allocate."""
    _helpers[function] = {"forceinline": True, "_nrt": False}
    return function


def by_type(function: Callable[..., Any]) -> Any:
    """An `inlined` helper with one body for each NamedTuple class of its first argument.

    Bodies are added with `.register(Class)`, and use the same argument names.
    """
    return inlined(singledispatch(function))


def _bodies(function: Any) -> list[Any]:
    registry = getattr(function, "registry", None)
    return [function] if registry is None else [body for kind, body in registry.items() if kind is not object]


def _helpers_of(function: Any) -> Iterator[Any]:
    """Every helper that a function calls, directly or not."""
    for body in _bodies(function):
        for name in body.__code__.co_names:
            value = body.__globals__.get(name)
            if isinstance(value, FunctionType) and value in _helpers and value is not function:
                yield value
                yield from _helpers_of(value)


def _introduce(function: Any) -> None:
    from numba.extending import overload

    @wraps(function)
    def choose_body(*types: Any, **_: Any) -> Any:
        return function.dispatch(types[0].instance_class) if hasattr(function, "dispatch") else function

    overload(function, jit_options={"error_model": "numpy", **_helpers[function]}, strict=False)(choose_body)
    _known_to_numba.add(function)


def _compile(function: Any) -> Any:
    import numba

    helpers = set(_helpers_of(function))
    for new in helpers - _known_to_numba:
        _introduce(new)
    # Numba's cache watches only the kernel's own file, so the helpers' files go into its name.
    sources = sorted({body.__code__.co_filename for each in helpers for body in _bodies(each)})
    function.__qualname__ = f"{function.__name__}_{zlib.crc32(b''.join(Path(s).read_bytes() for s in sources)):x}"
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # no folder that the cache may be written to
        return numba.njit(function, nogil=True, error_model="numpy")
