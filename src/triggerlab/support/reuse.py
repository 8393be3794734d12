"""Under noise, every target hears the same forms. So the tables that are made for one target serve the next."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

import numpy as np

Arguments = TypeVarTuple("Arguments")
Made = TypeVar("Made")


def reusing_last(make: Callable[[*Arguments], Made]) -> Callable[[*Arguments], Made]:
    """As `lru_cache(maxsize=1)`, for arguments that cannot be hashed. Nobody may change them, or the result."""
    last: tuple[tuple[*Arguments], Made] | None = None

    @wraps(make)
    def reuse_or_make(*arguments: *Arguments) -> Made:
        nonlocal last
        known = last  # another thread may replace it
        if known is None or not all(map(_is_same, arguments, known[0])):
            known = last = arguments, make(*arguments)
        return known[1]

    return reuse_or_make


def _is_same(first: object, second: object) -> bool:
    if first is second:
        return True
    return isinstance(first, np.ndarray) and isinstance(second, np.ndarray) and np.array_equal(first, second)
