"""Numbers of extended range: a float mantissa times a power of two, so that 1e-4000 keeps all its digits."""

import math
from typing import NamedTuple

import numpy as np

from triggerlab.support.kernels import inlined

_VANISHING = 2200  # scaled by more powers of two than this, any float is 0 or infinite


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
