"""The kinds of number in which chains are solved: floats, fractions in object arrays, and numbers of extended range."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from triggerlab.support.arrays import is_exact
from triggerlab.support.errors import TooLargeError
from triggerlab.support.kernels import Kernel, inlined

P = ParamSpec("P")
R = TypeVar("R")

_MOST_FRACTION_WORK = 8e6  # operations on short fractions

_VANISHING = 2200  # scaled by more powers of two than this, any float is 0 or infinite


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


def in_kind_of(numbers: np.ndarray, like: np.ndarray) -> np.ndarray:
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


# Numbers of extended range: a float mantissa times a power of two, so that 1e-4000 keeps all its digits.


class Extended(NamedTuple):
    """An array of them. Each mantissa is 0, or from 1/2 to 1 in size."""

    mantissas: np.ndarray
    exponents: np.ndarray


def extended(floats: np.ndarray) -> Extended:
    mantissas, exponents = np.frexp(floats)
    return Extended(mantissas, exponents.astype(np.int64))


def extended_zeros(count: int) -> Extended:
    return Extended(np.zeros(count), np.zeros(count, np.int64))


def in_floats(numbers: Extended) -> np.ndarray:
    """The nearest floats, which may be 0 or infinite."""
    exponents = np.clip(numbers.exponents, -_VANISHING, _VANISHING).astype(np.int32)
    with np.errstate(over="ignore"):
        return np.ldexp(numbers.mantissas, exponents)


def ratios(above: Extended, below: Extended) -> np.ndarray:
    """As floats; NaN for 0 / 0."""
    with np.errstate(invalid="ignore"):
        return in_floats(Extended(above.mantissas / below.mantissas, above.exponents - below.exponents))


@inlined
def add(numbers: Extended, place: int, mantissa: float, exponent: int) -> None:
    """numbers[place] += mantissa * 2^exponent"""
    if not mantissa:
        return
    held = numbers.mantissas[place]
    if held:
        gap = numbers.exponents[place] - exponent
        if gap >= 0:
            mantissa = held + math.ldexp(mantissa, -min(int(gap), _VANISHING))
            exponent += gap
        else:
            mantissa += math.ldexp(held, -min(int(-gap), _VANISHING))
    mantissa, carry = math.frexp(mantissa)
    numbers.mantissas[place] = mantissa
    numbers.exponents[place] = exponent + carry


@inlined
def add_product(numbers: Extended, place: int, left: Extended, at_left: int, right: Extended, at_right: int) -> None:
    """numbers[place] += left[at_left] * right[at_right]"""
    mantissa = left.mantissas[at_left] * right.mantissas[at_right]
    add(numbers, place, mantissa, left.exponents[at_left] + right.exponents[at_right])


@inlined
def divide(numbers: Extended, place: int, divisors: Extended, at: int) -> None:
    """numbers[place] /= divisors[at]"""
    mantissa, carry = math.frexp(numbers.mantissas[place] / divisors.mantissas[at])
    numbers.mantissas[place] = mantissa
    numbers.exponents[place] += carry - divisors.exponents[at]
