"""A set of states cut out of a chain, and what it means to solve one.

A subchain is a chain in its own right whose last state stands for everything outside. Over the other states, let
A = diag(chance of moving) - transitions. Every large solver is a `Method` for the equations with that matrix.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import sparse

from triggerlab.markov.numbers import finite
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.kernels import kernel

WORST_ERROR = 1e-9  # that a method may leave, as a share of each entry
LEAST_RESOLVED = 1e-280  # smaller entries are held to the error that this one may have


class Method(Protocol):
    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        """The solution of A x = vector, or of x A = vector if `forward`."""


MethodFor = Callable[[Transitions], Method]


class MethodFailedError(Exception):
    """This method cannot vouch for an answer on this subchain, so another must be tried."""


def check_stays(method: Method, size: int) -> None:
    """Elimination loses paths whose chance underflows. They matter only if the chain stays for some 1e308 steps."""
    finite(method.solve(np.ones(size), forward=False))


def by_sign(solve: Callable[[np.ndarray], np.ndarray], vector: np.ndarray) -> np.ndarray:
    """Solve for a vector's positive and negative parts apart, since a proof needs one sign."""
    solution = np.zeros(len(vector))
    if vector.max() > 0:
        solution += solve(np.maximum(vector, 0))
    if vector.min() < 0:
        solution -= solve(np.maximum(-vector, 0))
    return solution


def cut_out(
    transitions: Transitions, states: np.ndarray, groups: np.ndarray | None = None
) -> tuple[Transitions, sparse.csr_array]:
    """The subchain of these states, and the transitions that leave it: a row for each, a column for every state.

    If the states are put in `groups`, a transition between two groups leaves too.
    """
    groups = np.zeros(len(states), np.int32) if groups is None else groups.astype(np.int32)
    count = int((transitions.offsets[states + 1] - transitions.offsets[states]).sum())
    subchain = _room_for(len(states) + 1, count)
    outward = _room_for(len(states), count)
    places = np.zeros(transitions.size, np.int32)
    places[states] = np.arange(1, len(states) + 1)
    kept, left = _cut_out.for_work(count)(transitions, states.astype(np.int32), places, groups, subchain, outward)
    inside = Transitions(subchain.offsets, subchain.destinations[:kept], subchain.chances[:kept])
    rows = outward.chances[:left].copy(), outward.destinations[:left].copy(), outward.offsets.astype(np.int32)
    return inside, sparse.csr_array(rows, shape=(len(states), transitions.size))


def _room_for(states: int, transitions: int) -> Transitions:
    return Transitions(np.zeros(states + 1, np.int64), np.empty(transitions, np.int32), np.empty(transitions))


def with_killing(transitions: Transitions, killing: np.ndarray) -> Transitions:
    """The subchain of all the states, each with this extra chance of going outside."""
    outside = transitions.size
    row_ends = transitions.offsets[1:]
    destinations = np.insert(transitions.destinations, row_ends, outside)
    chances = np.insert(transitions.chances, row_ends, killing)
    offsets = transitions.offsets + np.arange(transitions.size + 1)
    return Transitions(np.append(offsets, offsets[-1]), destinations, chances)


@kernel
def _cut_out(
    transitions: Transitions,
    states: np.ndarray,
    places: np.ndarray,
    groups: np.ndarray,
    subchain: Transitions,
    outward: Transitions,
) -> tuple[int, int]:
    offsets, destinations, chances = transitions.offsets, transitions.destinations, transitions.chances
    kept_offsets, kept_destinations, kept_chances = subchain.offsets, subchain.destinations, subchain.chances
    left_offsets, left_destinations, left_chances = outward.offsets, outward.destinations, outward.chances
    size, grouped = len(states), groups.any()
    kept = left = 0
    for row in range(size):
        leaving = 0.0
        for entry in entries(offsets, states[row]):
            destination, chance = np.uint32(destinations[entry]), chances[entry]
            place = places[destination] - 1
            if place >= 0 and not (grouped and groups[place] != groups[row]):
                kept_destinations[kept], kept_chances[kept] = place, chance
                kept += 1
            else:
                left_destinations[left], left_chances[left] = destination, chance
                left += 1
                leaving += chance
        if leaving:
            kept_destinations[kept], kept_chances[kept] = size, leaving
            kept += 1
        kept_offsets[row + 1], left_offsets[row + 1] = kept, left
    kept_offsets[size + 1] = kept
    return kept, left
