"""The two kinds of number: float64 arrays, and object arrays of fractions."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from triggerlab.support.arrays import is_exact
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import Kernel

P = ParamSpec("P")
R = TypeVar("R")

_MOST_FRACTION_WORK = 8e6  # operations on short fractions


class OutOfRangeError(TooLargeError):
    def __str__(self) -> str:
        return (
            "This chain has chances under 1e-308 or stays of more than 1e308 steps, which floating point cannot hold. "
            "Use fractions (--exact), or make the rarest transitions likelier."
        )


def finite(numbers: np.ndarray) -> np.ndarray:
    if not (is_exact(numbers) or np.isfinite(numbers).all()):
        raise OutOfRangeError
    return numbers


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


def check_fraction_work(chances: np.ndarray, operations: ArrayLike, factors: ArrayLike, job: str) -> None:
    """Refuse so many operations on numbers that are each a product of about so many of these chances."""
    digits = np.multiply(factors, math.log10(max((chance.denominator for chance in chances), default=1)))
    if np.sum(np.multiply(operations, 1 + digits / 100 + (digits / 600) ** 2)) > _MOST_FRACTION_WORK:
        raise TooLargeError(f"{job} would take too long in fractions. Use floating point (leave out --exact).")
