"""The elimination of `blocks`, within a band round the diagonal and in numbers of extended range.

Nothing is subtracted and nothing underflows, so every answer has a small relative error, however deep the chain's
wells or long its drifts. A state costs the square of the band's width, which is small for a chain like a line.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.markov.graph import Components
from triggerlab.markov.numbers import Extended, add, add_product, divide, extended, extended_zeros, in_floats
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.arrays import offsets_of
from triggerlab.support.kernels import kernel
from triggerlab.support.progress import tracked

_NARROW = 2  # no other order is worth looking for
_WORK_OF_A_CALL = 2e7  # between two reports of progress


class Band(NamedTuple):
    """An order of the states, a component after another, in which transitions within a component are short."""

    states: np.ndarray
    places: np.ndarray  # of each state in that order
    bounds: np.ndarray  # of the components
    lowest: np.ndarray  # for each place, the first and last place in its band
    highest: np.ndarray
    diagonals: np.ndarray  # the factor in row i and column j is at diagonals[i] + j - i


def find_band(transitions: Transitions, components: Components) -> Band:
    label, bounds = components.label, components.bounds
    sources = transitions.sources()
    inner = (label[sources] == label[transitions.destinations]) & ~components.closed[sources]
    sources, destinations = sources[inner], transitions.destinations[inner]
    if abs(sources - destinations).max(initial=0) <= _NARROW:
        states = np.arange(transitions.size)
    else:
        states = _reverse_cuthill_mckee(sources, destinations, transitions.size)
    states = states[np.argsort(label[states], kind="stable")]
    each = np.arange(transitions.size)
    places = np.empty_like(each)
    places[states] = each

    widths = np.zeros(len(bounds) - 1, np.int64)
    np.maximum.at(widths, label[sources], abs(places[sources] - places[destinations]))
    component = label[states]
    lowest = np.maximum(each - widths[component], bounds[component])
    highest = np.minimum(each + widths[component], bounds[component + 1] - 1)
    rows = offsets_of(highest - lowest + 1)
    return Band(states, places, bounds, lowest, highest, rows[:-1] + each - lowest)


def widths_of(band: Band) -> np.ndarray:
    """For each place, how many later ones its elimination touches."""
    return (band.highest - np.arange(len(band.states))).astype(float)


def _reverse_cuthill_mckee(sources: np.ndarray, destinations: np.ndarray, size: int) -> np.ndarray:
    from scipy.sparse import csgraph, csr_array

    joined = csr_array((np.ones(len(sources), bool), (sources, destinations)), shape=(size, size))
    return csgraph.reverse_cuthill_mckee(joined).astype(np.int64)


class BandedSolver:
    """The equations of `solver`. Factors are laid out as in `Blocks`: arrivals, the pivot, and shares of the pivot."""

    def __init__(self, transitions: Transitions, components: Components, band: Band) -> None:
        self._transitions, self._band, self._transient = transitions, band, ~components.closed
        self._chances = extended(transitions.chances)
        self._factors = extended_zeros(band.diagonals[-1] + 1)
        self._work = len(transitions.chances) + len(self._factors.mantissas)
        exits = extended_zeros(transitions.size)
        _fill.for_work(self._work)(
            transitions, self._chances, band, components.label, self._transient, self._factors, exits
        )
        work = (widths_of(band) + 1) ** 2
        eliminate = _eliminate.for_work(5 * work.sum())
        calls = range(0, transitions.size, int(_WORK_OF_A_CALL / work.max()) + 1)
        for start in tracked(calls, len(calls), "Solving the chain"):
            eliminate(band, self._factors, exits, start, min(start + calls.step, transitions.size))

    def backward(self, unknown: np.ndarray, given: Extended) -> Extended:
        """`given` has the gains of the unknown states, and the values of the others."""
        values = Extended(given.mantissas.copy(), given.exponents.copy())
        solve = _solve_backward.for_work(5 * self._work)
        solve(self._transitions, self._chances, self._band, self._factors, unknown, values)
        return values

    def forward(self, start: np.ndarray) -> Extended:
        """The mean time spent in each transient state, and the chance that each closed state is the first one met."""
        amounts = extended(start)
        solve = _solve_forward.for_work(5 * self._work)
        solve(self._transitions, self._chances, self._band, self._factors, self._transient, amounts)
        return amounts

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        """As a `Method`, when the chain is a subchain."""
        padded = np.append(vector, 0)
        solution = self.forward(padded) if forward else self.backward(self._transient, extended(padded))
        return in_floats(solution)[:-1]


@kernel
def _fill(
    transitions: Transitions,
    chances: Extended,
    band: Band,
    label: np.ndarray,
    transient: np.ndarray,
    factors: Extended,
    exits: Extended,
) -> None:
    for state in range(len(transient)):
        if not transient[state]:
            continue
        row = band.places[state]
        for entry in entries(transitions.offsets, state):
            destination = transitions.destinations[entry]
            if label[destination] == label[state]:
                at = band.diagonals[row] + band.places[destination] - row
                add(factors, at, chances.mantissas[entry], chances.exponents[entry])
            else:
                add(exits, row, chances.mantissas[entry], chances.exponents[entry])


@kernel
def _eliminate(band: Band, factors: Extended, exits: Extended, start: int, stop: int) -> None:
    for gone in range(start, stop):
        pivot = band.diagonals[gone]
        width = band.highest[gone] - gone
        factors.mantissas[pivot] = exits.mantissas[gone]
        factors.exponents[pivot] = exits.exponents[gone]
        for ahead in range(1, width + 1):
            add(factors, pivot, factors.mantissas[pivot + ahead], factors.exponents[pivot + ahead])
        if not factors.mantissas[pivot]:
            continue  # a closed state
        divide(exits, gone, factors, pivot)
        for ahead in range(1, width + 1):
            divide(factors, pivot + ahead, factors, pivot)
        for below in range(1, width + 1):
            arrival = band.diagonals[gone + below] - below
            if factors.mantissas[arrival]:
                add_product(exits, gone + below, factors, arrival, exits, gone)
                for ahead in range(1, width + 1):
                    add_product(factors, arrival + ahead, factors, arrival, factors, pivot + ahead)


@kernel
def _solve_backward(
    transitions: Transitions, chances: Extended, band: Band, factors: Extended, unknown: np.ndarray, values: Extended
) -> None:
    states = band.states
    for component in range(len(band.bounds) - 1):
        first, end = band.bounds[component], band.bounds[component + 1]
        if not unknown[states[first]]:
            continue
        for row in range(first, end):
            state, pivot = states[row], band.diagonals[row]
            for entry in entries(transitions.offsets, state):
                destination = transitions.destinations[entry]
                if band.places[destination] < first:  # downstream, and so already known
                    add_product(values, state, chances, entry, values, destination)
            for column in range(band.lowest[row], row):
                add_product(values, state, factors, pivot + column - row, values, states[column])
            divide(values, state, factors, pivot)
        for row in range(end - 1, first - 1, -1):
            for column in range(row + 1, band.highest[row] + 1):
                add_product(values, states[row], factors, band.diagonals[row] + column - row, values, states[column])


@kernel
def _solve_forward(
    transitions: Transitions, chances: Extended, band: Band, factors: Extended, transient: np.ndarray, amounts: Extended
) -> None:
    """Turn each transient state's arrivals into its visits, upstream components first."""
    states = band.states
    for component in range(len(band.bounds) - 2, -1, -1):
        first, end = band.bounds[component], band.bounds[component + 1]
        if not transient[states[first]]:
            continue
        for row in range(first, end):
            for column in range(row + 1, band.highest[row] + 1):
                add_product(amounts, states[column], factors, band.diagonals[row] + column - row, amounts, states[row])
        for row in range(end - 1, first - 1, -1):
            state, pivot = states[row], band.diagonals[row]
            divide(amounts, state, factors, pivot)
            for column in range(band.lowest[row], row):
                add_product(amounts, states[column], factors, pivot + column - row, amounts, state)
            for entry in entries(transitions.offsets, state):
                destination = transitions.destinations[entry]
                if band.places[destination] < first:
                    add_product(amounts, destination, chances, entry, amounts, state)
