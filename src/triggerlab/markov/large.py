"""Choose how to solve a component that is too large for the block kernels."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from triggerlab.markov.banded import BandedSolver, find_band, widths_of
from triggerlab.markov.censoring import censor_clusters, censor_sparsely, censor_to_representatives
from triggerlab.markov.dense import Dense
from triggerlab.markov.graph import depth_within, find_components
from triggerlab.markov.iteration import Iteration, RoughIteration
from triggerlab.markov.numbers import OutOfRangeError
from triggerlab.markov.sparse_lu import SparseLU
from triggerlab.markov.subchains import Method, MethodFailedError, MethodFor
from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TooLargeError

_ALWAYS_DENSE = 400
_LARGEST_DENSE = 6000
_THIN = 3  # transitions a state
# A chain mixes slowly if the states nearest to one of its own lie this deep, as on a line or in a plane.
_NEAREST, _DEEP = 4096, 24
_NARROW_BAND = 6
_PLANAR_BAND = 5  # times the square root of the size; in a wider band, sparse factors fill up

Methods = Iterator[Callable[[], Method]]


class LargeComponent:
    """A `Method` that tries the quickest way first, and keeps to one for as long as it can vouch for its answers."""

    def __init__(self, subchain: Transitions, method_for: MethodFor) -> None:
        self._size = subchain.size - 1
        self._untried = _methods(subchain, method_for)
        self._method: Method | None = None
        self._out_of_range = False

    # Trouble shows as a failed proof or as a number that is not finite, and the caller checks for those.
    @np.errstate(all="ignore")
    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        while True:  # each failure uses up a method
            try:
                if self._method is None:
                    self._method = self._next_method()
                return self._method.solve(vector, forward=forward)
            except MethodFailedError:
                self._method = None

    def _next_method(self) -> Method:
        if self._out_of_range:
            raise OutOfRangeError
        prepare = next(self._untried, None)
        if prepare is None:
            raise TooLargeError(
                f"A component of {self._size:,} states mixes too slowly to be solved to nine digits, and is too large "
                f"to eliminate (the limit is {_LARGEST_DENSE:,} states). Use a smaller model, or simulate this one."
            )
        try:
            return prepare()
        except OutOfRangeError:
            self._out_of_range = True  # no other method would do better in floats
            raise


def _methods(subchain: Transitions, method_for: MethodFor) -> Methods:
    size, transitions = subchain.size - 1, len(subchain.chances)
    if size > _ALWAYS_DENSE and depth_within(subchain, size // 2, _NEAREST) >= _DEEP:
        yield from _direct_methods(subchain, method_for)
    if size <= _LARGEST_DENSE:
        if size > _ALWAYS_DENSE:
            # Give up on sweeps when they have cost a fraction of what elimination would.
            yield partial(Iteration, subchain, method_for, budget=size**3 / 200 / (transitions + 50_000))
        yield partial(Dense, subchain)
        return
    sparse_censoring = partial(censor_sparsely, subchain, method_for, _LARGEST_DENSE)
    is_thin = transitions <= _THIN * size
    if is_thin:
        yield sparse_censoring
    yield partial(Iteration, subchain, method_for)
    yield partial(censor_clusters, subchain, method_for)
    if not is_thin:
        yield sparse_censoring
    yield partial(censor_to_representatives, subchain, method_for, partial(RoughIteration, method_for=method_for))


def _direct_methods(subchain: Transitions, method_for: MethodFor) -> Methods:
    """Those that suit a chain like a line or a plane."""
    components = find_components(subchain)
    band = find_band(subchain, components)
    width = widths_of(band).max()
    if width <= _NARROW_BAND:
        yield partial(BandedSolver, subchain, components, band)
    elif width <= _PLANAR_BAND * np.sqrt(subchain.size):
        yield partial(SparseLU, subchain, width)
        if subchain.size > _LARGEST_DENSE:
            yield partial(censor_to_representatives, subchain, method_for, partial(SparseLU, width=width))
