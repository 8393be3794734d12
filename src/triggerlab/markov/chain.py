"""`MarkovChain`: checks what it is given, keeps what is worth keeping, and leaves each job to its module."""

from numbers import Integral, Rational
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from triggerlab.markov.decay import decay_rate
from triggerlab.markov.evolution import Evolution
from triggerlab.markov.graph import (
    Components,
    Decomposition,
    decompose,
    find_components,
    is_closed,
    marks_downstream,
    reachable,
)
from triggerlab.markov.numbers import in_kind_of, zeros
from triggerlab.markov.reach import Reach, steps_to_confidence
from triggerlab.markov.solver import Solver
from triggerlab.markov.stationary import class_totals, stationary_shares
from triggerlab.markov.transitions import Transitions, tidy
from triggerlab.support.arrays import is_exact, offsets_of
from triggerlab.support.caching import cached_property
from triggerlab.support.errors import TriggerlabError, counted
from triggerlab.support.progress import tracked

_SUM_TOLERANCE = 1e-9
_SINGLE_PRECISION_TOLERANCE = 1e-5


class MarkovChain:
    """A finite Markov chain, from a SciPy sparse matrix, an array or nested lists whose rows sum to 1.

    A matrix of fractions gives an exact chain, whose answers are fractions too.
    """

    moves: Transitions  #: The moves between different states, as CSR arrays.

    def __init__(self, matrix: Any) -> None:
        self.moves = checked_transitions(matrix)

    @classmethod
    def from_moves(cls, offsets: np.ndarray, destinations: np.ndarray, chances: np.ndarray) -> "MarkovChain":
        """A chain from unchecked CSR arrays (int64, int32, and float64 or fractions).

        Zeros, repeats and self-entries are allowed. Whatever is left of a row is the chance of staying.
        """
        return cls._of(tidy(offsets, destinations, chances))

    @classmethod
    def _of(cls, transitions: Transitions) -> "MarkovChain":
        chain = cls.__new__(cls)
        chain.moves = transitions
        return chain

    def __repr__(self) -> str:
        return f"<MarkovChain: {counted(self.size, 'state')}, {counted(len(self.moves.chances), 'move')}>"

    @property
    def size(self) -> int:
        """The number of states."""
        return self.moves.size

    @property
    def exact(self) -> bool:
        """Whether it holds fractions."""
        return is_exact(self.moves.chances)

    @cached_property
    def stay(self) -> np.ndarray:
        """Each state's chance of staying where it is."""
        return self.moves.staying()

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The transition matrix, in floats."""
        matrix = self.moves.as_sparse() + sparse.diags_array(self.stay.astype(float), format="csr")
        matrix.sort_indices()
        return matrix

    @cached_property
    def decomposition(self) -> Decomposition:
        """The `closed` classes, the `transient` states, and each state's `closed_class`, or -1 if it has none."""
        return decompose(self._components)

    def absorbing(self, mask: ArrayLike) -> "MarkovChain":
        """The chain that stops in these states."""
        return self._of(self.moves.stopped_at(checked_mask(mask, self.size)))

    def is_closed(self, mask: ArrayLike) -> bool:
        """Whether no move leaves these states."""
        return is_closed(self.moves, checked_mask(mask, self.size))

    def reachable(self, mask: ArrayLike) -> np.ndarray:
        """The states that some path from these leads to, with these themselves."""
        return reachable(self.moves, checked_mask(mask, self.size))

    def can_reach(self, mask: ArrayLike) -> np.ndarray:
        """The states from which some path leads to these, with these themselves."""
        marks = checked_mask(mask, self.size).astype(np.uint8)
        return marks_downstream(self.moves, self._components, marks) > 0

    def reach(self, goal: ArrayLike) -> Reach:
        """From each state: whether, how surely and how soon the chain first enters the goal."""
        mask = checked_mask(goal, self.size)
        return Reach(self._stopped_at(mask)._solver, mask)

    def absorption(self, start: ArrayLike) -> np.ndarray:
        """The chance of ending in each closed class, from a start distribution."""
        shares = checked_start(start, self.moves)
        totals = class_totals(self.decomposition, self._solver.arrivals(shares))
        return totals / totals.sum()  # so that the only class within reach has exactly 1

    def long_run(self, start: ArrayLike) -> np.ndarray:
        """The share of time spent in each state in the long run, from a start distribution."""
        return self._stationary * self.absorption(start)[self.decomposition.closed_class]

    def long_run_mean(self, values: ArrayLike) -> np.ndarray:
        """From each state, the long-run mean of a value for each state. A mask gives the share of time spent in it."""
        weighted = self._stationary * checked_values(values, self.moves)
        means = class_totals(self.decomposition, weighted)
        closed = self._components.closed
        at_end = np.where(closed, means[self.decomposition.closed_class], zeros(self.size, means))
        return np.clip(self._solver.mean_at_exit(~closed, at_end), means.min(), means.max())

    def after(self, start: ArrayLike, steps: int) -> np.ndarray:
        """The distribution after this many steps."""
        return self._from(start).at(*checked_steps([steps]))

    def mean_after(self, values: ArrayLike, steps: int) -> np.ndarray:
        """From each state, the mean after this many steps of a value for each state."""
        evolution = Evolution(self.moves, checked_values(values, self.moves), forward=False, limit=self.long_run_mean)
        return evolution.at(*checked_steps([steps]))

    def curve(self, start: ArrayLike, values: ArrayLike, steps: ArrayLike) -> np.ndarray:
        """The mean of a value for each state, from a start distribution, after each of some increasing step counts."""
        evolution = self._from(start)
        weights = checked_values(values, self.moves)
        counts = checked_steps(steps)
        points = tracked(counts, len(counts), "Following the chain")
        return np.array([evolution.at(count) @ weights for count in points], weights.dtype)

    def decay_rate(self) -> float:
        """The largest eigenvalue modulus below 1: in the end, each step leaves this share of the way to the limit."""
        return decay_rate(self.moves.in_floats(), self._components)

    def steps_to_confidence(self, goal: ArrayLike, confidence: float, start: ArrayLike | None = None) -> int | None:
        """The fewest steps in which the goal is reached with this chance, or None if no number is enough.

        The chance is from a start distribution, or without one from the slowest state.
        """
        if not 0 <= confidence <= 1:
            raise TriggerlabError(f"A confidence must be from 0 to 1, such as 0.99, not {confidence}.")
        chain = self._stopped_at(checked_mask(goal, self.size))
        shares = None if start is None else checked_start(start, self.moves).astype(float)
        return steps_to_confidence(
            chain.moves.in_floats(), chain._components, chain.reach(goal), float(confidence), shares
        )

    def _from(self, start: ArrayLike) -> Evolution:
        return Evolution(self.moves, checked_start(start, self.moves), forward=True, limit=self.long_run)

    def _stopped_at(self, goal: np.ndarray) -> "MarkovChain":
        """A chain that never leaves the goal: this one if possible, to share its components and factors."""
        return self if self.is_closed(goal) else self.absorbing(goal)

    @cached_property
    def _components(self) -> Components:
        return find_components(self.moves)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.moves, self._components)

    @cached_property
    def _stationary(self) -> np.ndarray:
        return stationary_shares(self.moves, self.decomposition)


# Turn what a caller passes into arrays that the kernels can trust.


def checked_transitions(matrix: Any) -> Transitions:
    """A transition matrix's entries off the diagonal."""
    given = matrix if sparse.issparse(matrix) else _numbers(matrix, "A transition matrix")
    if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.shape[0]:
        raise TriggerlabError(f"A transition matrix must be square and not empty, but its shape is {given.shape}.")
    offsets, destinations, chances = _rows(given)
    tolerance = _SINGLE_PRECISION_TOLERANCE if chances.dtype == np.float32 else _SUM_TOLERANCE
    if not is_exact(chances):
        chances = np.ascontiguousarray(_numbers(chances, "A transition matrix"), float)
    if len(chances) and not chances.min() >= 0:
        entry = np.argmin(chances >= 0)
        row = np.searchsorted(offsets, entry, side="right") - 1
        raise TriggerlabError(
            f"Row {row}, column {destinations[entry]} of the transition matrix is {chances[entry]}. "
            "Every entry must be a probability, from 0 to 1."
        )
    sums = Transitions(offsets, destinations, chances).leaving()
    wrong = np.flatnonzero(abs(sums - 1) > (0 if is_exact(chances) else tolerance))
    if len(wrong):
        raise TriggerlabError(
            f"Row {wrong[0]} of the transition matrix sums to {sums[wrong[0]]}. "
            "Each row holds the chances of going from one state, and must sum to 1."
        )
    return tidy(offsets, destinations, chances)


def checked_mask(mask: Any, size: int) -> np.ndarray:
    flags = np.asarray(mask)
    if flags.shape != (size,) or flags.dtype != bool:
        raise TriggerlabError(
            f"A set of states must be a Boolean mask with one entry for each of the {size:,} states, "
            f"but this has shape {flags.shape} and type {flags.dtype}."
        )
    return flags


def checked_values(values: Any, transitions: Transitions, what: str = "The values") -> np.ndarray:
    """A new array of one finite number a state, in the chain's kind of number."""
    given = _numbers(values, what)
    if given.shape != (transitions.size,) or not (is_exact(given) or np.isfinite(given).all()):
        raise TriggerlabError(f"{what} must be one finite number for each of the {transitions.size:,} states.")
    return in_kind_of(given, transitions.chances)


def checked_start(start: Any, transitions: Transitions) -> np.ndarray:
    shares = checked_values(start, transitions, "A start distribution")
    if shares.min() < 0 or abs(shares.sum() - 1) > _SUM_TOLERANCE:
        raise TriggerlabError(
            "A start distribution must have no negative entry and sum to 1, "
            f"but its least entry is {shares.min()} and its sum is {shares.sum()}."
        )
    return shares


def checked_steps(steps: Any) -> list[int]:
    """Step counts as Python integers, which cannot overflow."""
    counts = list(steps) if np.ndim(steps) == 1 else [steps]
    for count in counts:
        if not (isinstance(count, Integral) or (isinstance(count, float) and count.is_integer())) or count < 0:
            raise TriggerlabError(f"A number of steps must be a whole number, 0 or more, not {count}.")
    if counts != sorted(counts):
        raise TriggerlabError("The numbers of steps must be in increasing order.")
    return [int(count) for count in counts]


def _numbers(given: Any, what: str) -> np.ndarray:
    """An array of real numbers; of fractions if it holds nothing but fractions and integers."""
    try:
        array = np.asarray(given)
        if is_exact(array):
            exact = all(issubclass(kind, Rational) for kind in set(map(type, array.flat)))
            return array if exact else array.astype(float)
        if array.dtype.kind in "biuf":
            return array
    except (TypeError, ValueError):
        pass
    raise TriggerlabError(f"{what} must hold only real numbers, in rows of equal length.")


def _rows(matrix: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not sparse.issparse(matrix):
        filled = matrix.astype(bool)
        columns = np.broadcast_to(np.arange(len(matrix), dtype=np.int32), matrix.shape)
        return offsets_of(filled.sum(axis=1)), columns[filled], matrix[filled]
    rows = sparse.csr_array(matrix)
    try:
        rows.check_format(full_check=True)  # kernels do not check their indices
    except ValueError as error:
        raise TriggerlabError(f"The sparse transition matrix is damaged: {error}.") from error
    return rows.indptr.astype(np.int64), np.ascontiguousarray(rows.indices, np.int32), rows.data
