"""The linear equations of the transient states, solved one component at a time.

With A = diag(chance of moving) - transitions, `backward` solves A x = gains, downstream components first, and `forward`
solves x A = start, upstream ones first. A run of small components takes one kernel call.

Floats run from 1e-308 to 1e308, and a chain with a long drift or a deep well needs more. There `extended` takes over.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from triggerlab.markov.banded import BandedSolver, find_band, widths_of
from triggerlab.markov.blocks import LARGEST_BLOCK, factor_blocks, solve_backward, solve_forward
from triggerlab.markov.censoring import censor_clusters, censor_sparsely, censor_to_representatives
from triggerlab.markov.dense import Dense
from triggerlab.markov.graph import Components, depth_within, find_components
from triggerlab.markov.iteration import Iteration, RoughIteration
from triggerlab.markov.numbers import OutOfRangeError, extended, finite, in_floats, zeros
from triggerlab.markov.sparse_lu import SparseLU
from triggerlab.markov.subchains import Method, MethodFailedError, cut_out
from triggerlab.markov.transitions import Transitions
from triggerlab.support.arrays import is_exact
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TooLargeError

_LARGE_ONES_KEPT = 8  # the rest are prepared again for each solution, which bounds the memory
_MOST_EXTENDED_WORK = 2e9  # some 20 seconds
# An underflow loses under 1e-323, and a solution loses that at most a few times for each step that the chain takes.
# So the solution for gains of this size is far above anything lost.
UNDERFLOW_GAIN = 1e-300
LEAST_TRUSTED = 1e-270
FAR_FROM_UNDERFLOW = 1e-100  # for a solution's least entry times the rarest transition; above it, nothing is checked

_ALWAYS_DENSE = 400
_LARGEST_DENSE = 6000
_THIN = 3  # transitions a state
# A chain mixes slowly if the states nearest to one of its own lie this deep, as on a line or in a plane.
_NEAREST, _DEEP = 4096, 24
_NARROW_BAND = 6
_PLANAR_BAND = 5  # times the square root of the size; in a wider band, sparse factors fill up


class Solver:
    def __init__(self, transitions: Transitions, components: Components) -> None:
        self.transitions, self.components = transitions, components
        states, bounds = components.states, components.bounds
        transient = ~components.closed.take(states.take(bounds[:-1]))
        largest_block = transitions.size if is_exact(transitions.chances) else LARGEST_BLOCK
        large = transient & (bounds[1:] - bounds[:-1] > largest_block)
        self._blocks = factor_blocks(transitions, states, bounds, transient ^ large)
        self._large = np.flatnonzero(large).tolist()
        dividers = [-1, *self._large, len(transient)]
        self._spans = [range(before + 1, after) for before, after in pairwise(dividers)]  # of small components
        self._kept: dict[int, tuple[np.ndarray, Method, sparse.csr_array]] = {}

    @np.errstate(all="ignore")
    def backward(self, unknown: np.ndarray, gains: np.ndarray, values: np.ndarray) -> np.ndarray:
        """From each unknown state: the gains of each step, summed until a known state is met, plus that state's value.

        `unknown` covers whole transient components, and `values` is zero there. It is filled in and returned.
        """
        solve_backward(self.transitions, self._blocks, self._spans[0], unknown, gains, values)
        for component, span in zip(self._large, self._spans[1:]):
            if unknown[self.components.members(component)[0]]:
                states, method, outward = self._prepare(component)
                values[states] = method.solve(gains[states] + outward @ values, forward=False)
            solve_backward(self.transitions, self._blocks, span, unknown, gains, values)
        return finite(values)

    @np.errstate(all="ignore")
    def forward(self, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean time spent in each transient state, and the chance that each closed state is the first one met."""
        arrivals, visits = start.copy(), zeros(len(start), start)
        solve_forward(self.transitions, self._blocks, self._spans[-1], arrivals, visits)
        for component, span in zip(self._large[::-1], self._spans[-2::-1]):
            if arrivals[self.components.members(component)].any():
                states, method, outward = self._prepare(component)
                visits[states] = method.solve(arrivals[states], forward=True)
                arrivals += visits[states] @ outward
            solve_forward(self.transitions, self._blocks, span, arrivals, visits)
        return finite(visits), arrivals * self.components.closed

    def mean_at_exit(self, unknown: np.ndarray, values: np.ndarray) -> np.ndarray:
        """From each state, the mean value of the first known state that is met. `values` is zero elsewhere."""
        try:
            return self.backward(unknown, zeros(len(values), values), values.copy())
        except OutOfRangeError:
            return in_floats(self.extended.backward(unknown, extended(values)))

    def arrivals(self, start: np.ndarray) -> np.ndarray:
        """The chance that each closed state is the first one met."""
        try:
            return self.forward(start)[1]
        except OutOfRangeError:
            return np.where(self.components.closed, in_floats(self.extended.forward(start)), 0)

    @cached_property
    def extended(self) -> BandedSolver:
        """A solver of the equations in numbers that neither underflow nor overflow."""
        band = find_band(self.transitions, self.components)
        if (widths_of(band) ** 2).sum() > _MOST_EXTENDED_WORK:
            raise OutOfRangeError
        return BandedSolver(self.transitions, self.components, band)

    def _prepare(self, component: int) -> tuple[np.ndarray, Method, sparse.csr_array]:
        if component in self._kept:
            return self._kept[component]
        states = np.sort(self.components.members(component))  # the caller's order tends to keep neighbours near
        subchain, outward = cut_out(self.transitions, states)
        prepared = states, LargeComponent(subchain), outward
        if len(self._kept) < _LARGE_ONES_KEPT:
            self._kept[component] = prepared
        return prepared


class SubchainSolver:
    """The `Method` for any subchain, whatever its components."""

    def __init__(self, subchain: Transitions) -> None:
        self._solver = Solver(subchain, find_components(subchain))
        self._inside = np.arange(subchain.size) < subchain.size - 1
        if self._solver.components.closed[:-1].any():  # a way out has underflowed
            raise OutOfRangeError

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        padded = np.append(vector, 0)
        if forward:
            return self._solver.forward(padded)[0][:-1]
        return self._solver.backward(self._inside, padded, np.zeros(len(padded)))[:-1]


# Components that are too large for the block kernels


class LargeComponent:
    """A `Method` that tries the quickest way first, and keeps to one for as long as it can vouch for its answers."""

    def __init__(self, subchain: Transitions) -> None:
        self._size = subchain.size - 1
        self._untried = _methods(subchain)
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


def _methods(subchain: Transitions) -> Iterator[Callable[[], Method]]:
    size, transitions = subchain.size - 1, len(subchain.chances)
    if size > _ALWAYS_DENSE and depth_within(subchain, size // 2, _NEAREST) >= _DEEP:
        yield from _direct_methods(subchain)
    if size <= _LARGEST_DENSE:
        if size > _ALWAYS_DENSE:
            # Give up on sweeps when they have cost a fraction of what elimination would.
            yield partial(Iteration, subchain, SubchainSolver, budget=size**3 / 200 / (transitions + 50_000))
        yield partial(Dense, subchain)
        return
    sparse_censoring = partial(censor_sparsely, subchain, SubchainSolver, _LARGEST_DENSE)
    is_thin = transitions <= _THIN * size
    if is_thin:
        yield sparse_censoring
    yield partial(Iteration, subchain, SubchainSolver)
    yield partial(censor_clusters, subchain, SubchainSolver)
    if not is_thin:
        yield sparse_censoring
    yield partial(
        censor_to_representatives, subchain, SubchainSolver, partial(RoughIteration, method_for=SubchainSolver)
    )


def _direct_methods(subchain: Transitions) -> Iterator[Callable[[], Method]]:
    """The methods that suit a chain like a line or a plane."""
    components = find_components(subchain)
    band = find_band(subchain, components)
    width = widths_of(band).max()
    if width <= _NARROW_BAND:
        yield partial(BandedSolver, subchain, components, band)
    elif width <= _PLANAR_BAND * np.sqrt(subchain.size):
        yield partial(SparseLU, subchain, width)
        if subchain.size > _LARGEST_DENSE:
            yield partial(censor_to_representatives, subchain, SubchainSolver, partial(SparseLU, width=width))
