"""The two kinds of number: float64 arrays, and object arrays of fractions."""

from collections.abc import Callable
from fractions import Fraction
from typing import ParamSpec, TypeVar

import numpy as np

from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import Kernel

P = ParamSpec("P")
R = TypeVar("R")

_MOST_FRACTION_STEPS = 3_000_000


def is_exact(numbers: np.ndarray) -> bool:
    return numbers.dtype == object


def zeros(count: int, like: np.ndarray) -> np.ndarray:
    return np.full(count, Fraction(0)) if is_exact(like) else np.zeros(count)


def fractions(numbers: np.ndarray) -> np.ndarray:
    return np.frompyfunc(Fraction, 1, 1)(numbers.astype(object))


def converted(numbers: np.ndarray, like: np.ndarray) -> np.ndarray:
    """A copy, in the other array's kind of number."""
    return fractions(numbers) if is_exact(like) else numbers.astype(float)


def runner(kernel: Kernel[P, R], numbers: np.ndarray, steps: float) -> Callable[P, R]:
    """The way to run a kernel on these numbers."""
    return kernel.plain if is_exact(numbers) else kernel.for_work(steps)


def check_fraction_work(steps: float, job: str) -> None:
    if steps > _MOST_FRACTION_STEPS:
        raise TooLargeError(f"{job} would take too long in fractions. Use floating point (leave out --exact).")
