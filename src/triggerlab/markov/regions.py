"""A set of states cut out of a chain, and what it means to solve one.

A region is a chain in its own right whose last state stands for everything outside. Over the other states, let
A = diag(chance of moving) - moves. Every large solver is a `Method` for the equations with that matrix.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import sparse

from triggerlab.markov.moves import Moves, entries
from triggerlab.support.kernels import kernel


class Method(Protocol):
    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        """The solution of A x = vector, or of x A = vector if `forward`."""


MethodFor = Callable[[Moves], Method]


class UnsuitedError(Exception):
    """This method cannot vouch for an answer on this region, so another must be tried."""


def cut_out(moves: Moves, states: np.ndarray, groups: np.ndarray | None = None) -> tuple[Moves, sparse.csr_array]:
    """The region of these states, and the moves that leave it: a row for each of them, a column for every state.

    If the states are put in `groups`, a move between two groups leaves too.
    """
    groups = np.zeros(len(states), np.int32) if groups is None else groups.astype(np.int32)
    count = int((moves.offsets[states + 1] - moves.offsets[states]).sum())
    region, outward = (
        Moves(np.zeros(len(states) + 2, np.int64), np.empty(count, np.int32), np.empty(count)) for _ in range(2)
    )
    places = np.zeros(moves.size, np.int32)
    places[states] = np.arange(1, len(states) + 1)
    kept, left = _cut_out.for_work(count)(moves, states.astype(np.int32), places, groups, region, outward)
    rows = outward.chances[:left].copy(), outward.destinations[:left].copy(), outward.offsets[:-1].astype(np.int32)
    inside = Moves(region.offsets, region.destinations[:kept], region.chances[:kept])
    return inside, sparse.csr_array(rows, shape=(len(states), moves.size))


def leaking(moves: Moves, leaks: np.ndarray) -> Moves:
    """The region of all the states, each with this extra chance of going outside."""
    offsets, ends = moves.offsets + np.arange(moves.size + 1), moves.offsets[1:]
    destinations, chances = np.insert(moves.destinations, ends, moves.size), np.insert(moves.chances, ends, leaks)
    return Moves(np.append(offsets, offsets[-1]), destinations, chances)


@kernel
def _cut_out(
    moves: Moves, states: np.ndarray, places: np.ndarray, groups: np.ndarray, region: Moves, outward: Moves
) -> tuple[int, int]:
    offsets, destinations, chances = moves
    kept_offsets, kept_destinations, kept_chances = region
    left_offsets, left_destinations, left_chances = outward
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
