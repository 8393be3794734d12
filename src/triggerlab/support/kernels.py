"""Hot loops that are written once and run either as plain Python or compiled by Numba.

Loading Numba takes longer than a small job does, so a kernel stays plain until the work asked of it
would repay that. It also stays plain, with a notice, if it cannot be compiled. Both ways must give the same bits:
no fast-math, and `math` rather than NumPy for scalar functions. Object arrays (fractions) always take `.plain`.

A kernel may call functions marked `@helper` or `@inlined`, and the methods of any NamedTuple among its
arguments. Methods need no mark and are treated as `@inlined`. A NamedTuple that has methods, or holds another tuple,
is passed by reference. Its fields are read by name: it cannot be unpacked, indexed or returned.
"""

import logging
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from triggerlab.support.interrupts import stop_if_abandoned

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# Inner-loop steps that plain Python does in the time it takes to load Numba, or one more cached kernel.
_STEPS_TO_LOAD_NUMBA = 150_000
_STEPS_TO_LOAD_KERNEL = 20_000


class Kernel(Generic[P, R]):
    """A function of plain arrays and numbers. Compiled, it releases the GIL, so threads run it in parallel."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._steps = 0.0
        self._of_kind: dict[tuple[type, ...], Kernel[P, R]] = {}
        self.__doc__ = function.__doc__

    def for_work(self, steps: float) -> Callable[P, R]:
        """The faster way to do about this many inner-loop steps, counting those of earlier calls."""
        stop_if_abandoned()
        self._steps += steps
        patience = _STEPS_TO_LOAD_KERNEL if "numba" in sys.modules else _STEPS_TO_LOAD_NUMBA
        return self.compiled if self._steps > patience else self.plain

    def for_kind(self, *kind: type) -> "Kernel[P, R]":
        """Where each kind of argument must be compiled anew, the work done for one kind repays no other."""
        return self._of_kind.setdefault(kind, Kernel(self._function))

    def plain(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(over="ignore"):  # generators and bit tricks wrap round on purpose
            return self._function(*args, **kwargs)

    def compiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        """In machine code, if that can be made."""
        call = self.compiled_call(*args, **kwargs) or partial(self.plain, *args, **kwargs)
        return call()

    def compiled_call(self, *args: P.args, **kwargs: P.kwargs) -> Callable[[], R] | None:
        """The call in machine code, ready to be made. If there is none, a notice has said why."""
        compile_call = _load_compiler()
        return compile_call(self._function, args, kwargs, _warn_of_plain_python) if compile_call else None


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark the outer function of a hot loop."""
    return Kernel(function)


def helper(function: F) -> F:
    """Mark a function that kernels call by its bare name. It stays an ordinary function."""
    vars(function)["inlined"] = False
    return function


def inlined(function: F) -> F:
    """A `helper` for innermost loops, which is always inlined."""
    vars(function)["inlined"] = True
    return function


@cache
def _warn_of_plain_python(cause: str) -> None:
    """Each cause is given once."""
    logging.getLogger("triggerlab").warning(
        f"The inner loops run in plain Python, which gives the same results far more slowly, because {cause}."
    )


@cache
def _load_compiler() -> Callable[..., Any] | None:
    try:
        from triggerlab.support.compiling import compile_call
    except Exception as error:  # a broken installation may raise anything
        _warn_of_plain_python(f"Numba cannot be loaded ({type(error).__name__}: {error})")
        return None
    return compile_call
