"""Small blocks of states, each solved exactly by elimination without subtraction.

For a block with transitions Q inside it, let A = diag(chance of moving) - Q. Gaussian elimination would find each
pivot by subtracting, which loses every digit of a rare exit. Grassmann, Taksar and Heyman (1985) add up the chances
of moving on instead. Every number here is a sum, product or quotient of non-negative ones, so each has a small
relative error, however stiff the chain.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.markov.numbers import check_fraction_work, runner, zeros
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.arrays import is_exact
from triggerlab.support.kernels import inlined, kernel

LARGEST_BLOCK = 96  # in floats; past this, matrix products are quicker
LEAST_PIVOT = float(np.finfo(float).tiny)


class Blocks(NamedTuple):
    """Block b is `states[bounds[b]:bounds[b + 1]]`, and its square of factors starts at `factors[corners[b]]`.

    A square holds pivots on its diagonal, the chances of moving to each state as it was eliminated below that,
    and the shares of each pivot that move on above it. A block that was not factored has an empty square.
    """

    states: np.ndarray
    bounds: np.ndarray
    corners: np.ndarray
    factors: np.ndarray


@np.errstate(all="ignore")
def factor_blocks(transitions: Transitions, states: np.ndarray, bounds: np.ndarray, chosen: np.ndarray) -> Blocks:
    """Factor the chosen blocks, each of which some transition must leave."""
    sizes = (bounds[1:] - bounds[:-1]) * chosen
    corners = np.zeros(len(bounds), np.int64)
    np.cumsum(sizes * sizes, out=corners[1:])
    largest = int(sizes.max(initial=0))
    chances = transitions.chances
    exact = is_exact(chances)
    if exact:
        job = f"A chain of {transitions.size:,} states, {largest:,} of them in one component,"
        operations = np.append(sizes**3.0 / 2, 8 * len(chances))
        factors_in_each = np.append(sizes / 2, largest + np.sqrt(transitions.size))
        check_fraction_work(chances, operations, factors_in_each, job)
    blocks = Blocks(states, bounds, corners, zeros(corners[-1], chances))
    factor = runner(_factor, chances, len(chances) + corners[-1] * largest / 3)
    factor(transitions, blocks, zeros(largest, chances), 0.0 if exact else LEAST_PIVOT)
    if not exact and largest > 1 and float(chances.min()) ** largest < LEAST_PIVOT:
        _void_endless(transitions, blocks, sizes)
    return blocks


def _void_endless(transitions: Transitions, blocks: Blocks, sizes: np.ndarray) -> None:
    """A path whose chance underflows matters only where the chain stays for some 1e308 steps. Such blocks give NaN."""
    factored = np.zeros(transitions.size, bool)
    factored[blocks.states] = np.repeat(sizes > 0, np.diff(blocks.bounds))
    stays = np.zeros(transitions.size)
    solve_backward(transitions, blocks, range(len(sizes)), factored, np.ones(transitions.size), stays)
    longest = np.maximum.reduceat(stays[blocks.states], blocks.bounds[:-1])
    endless = (sizes > 1) & ~np.isfinite(longest)
    blocks.factors[blocks.corners[:-1][endless]] = np.nan


def solve_backward(
    transitions: Transitions, blocks: Blocks, span: range, unknown: np.ndarray, gains: np.ndarray, values: np.ndarray
) -> None:
    """Solve A values = gains + (transitions to other blocks) values, for each block of unknown states in turn."""
    run = runner(_solve_backward, values, _work(transitions, blocks, span))
    run(transitions, blocks, span.start, span.stop, unknown, gains, values, np.empty_like(values))


def solve_forward(
    transitions: Transitions, blocks: Blocks, span: range, arrivals: np.ndarray, visits: np.ndarray
) -> None:
    """Solve visits A = arrivals for each block, last first, and add what leaves it to the arrivals elsewhere."""
    run = runner(_solve_forward, visits, _work(transitions, blocks, span))
    run(transitions, blocks, span.start, span.stop, arrivals, visits, np.empty_like(visits))


def _work(transitions: Transitions, blocks: Blocks, span: range) -> float:
    return (len(transitions.chances) + len(blocks.factors)) * len(span) / len(blocks.bounds)


@inlined
def eliminate(factors: np.ndarray, corner: int, size: int, exits: np.ndarray, least: float) -> None:
    """Factor a square in place. `exits` holds each state's chance of leaving the block, and is used up."""
    for gone in range(size):
        row = corner + gone * size
        pivot = exits[gone]
        for column in range(gone + 1, size):
            pivot += factors[row + column]
        if pivot < least:
            pivot = np.nan  # it has underflowed, and any answer that needs it must be refused
        factors[row + gone] = pivot
        exits[gone] /= pivot
        for column in range(gone + 1, size):
            factors[row + column] /= pivot
        for later in range(gone + 1, size):
            other = corner + later * size
            chance = factors[other + gone]
            if chance:
                exits[later] += chance * exits[gone]
                for column in range(gone + 1, size):
                    factors[np.uint64(other + column)] += chance * factors[np.uint64(row + column)]


@inlined
def substitute(factors: np.ndarray, corner: int, size: int, vector: np.ndarray) -> None:
    """Replace a vector v by the solution of A x = v."""
    for state in range(size):
        row, total = corner + state * size, vector[state]
        for column in range(state):
            total += factors[row + column] * vector[column]
        vector[state] = total / factors[row + state]
    for state in range(size - 2, -1, -1):
        row, total = corner + state * size, vector[state]
        for column in range(state + 1, size):
            total += factors[row + column] * vector[column]
        vector[state] = total


@inlined
def substitute_transposed(factors: np.ndarray, corner: int, size: int, vector: np.ndarray) -> None:
    """Replace a vector v by the solution of x A = v."""
    for state in range(size - 1):
        row, share = corner + state * size, vector[state]
        for column in range(state + 1, size):
            vector[column] += share * factors[row + column]
    for state in range(size - 1, -1, -1):
        row = corner + state * size
        share = vector[state] = vector[state] / factors[row + state]
        for column in range(state):
            vector[column] += share * factors[row + column]


@kernel
def _factor(transitions: Transitions, blocks: Blocks, exits: np.ndarray, least: float) -> None:
    offsets, destinations, chances = transitions.offsets, transitions.destinations, transitions.chances
    states, bounds, corners, factors = blocks
    place = np.full(len(offsets) - 1, -1)
    for block in range(len(bounds) - 1):
        first, size, corner = bounds[block], bounds[block + 1] - bounds[block], corners[block]
        if corner == corners[block + 1]:
            continue
        if size == 1:  # most blocks are, so they get a short cut
            leaving = factors[corner]
            for entry in entries(offsets, states[first]):
                leaving += chances[entry]
            factors[corner] = leaving
            continue
        for row in range(size):
            place[states[first + row]] = first + row
        for row in range(size):
            state, leaving = states[first + row], factors[corner]  # still zero, of the right kind
            for entry in entries(offsets, state):
                column = place[np.uint32(destinations[entry])] - first
                if column >= 0:
                    factors[corner + row * size + column] = chances[entry]
                else:
                    leaving += chances[entry]
            exits[row] = leaving
        eliminate(factors, corner, size, exits, least)


@kernel
def _solve_backward(
    transitions: Transitions,
    blocks: Blocks,
    start: int,
    stop: int,
    unknown: np.ndarray,
    gains: np.ndarray,
    values: np.ndarray,
    vector: np.ndarray,
) -> None:
    offsets, destinations, chances = transitions.offsets, transitions.destinations, transitions.chances
    states, bounds, corners, factors = blocks
    for block in range(start, stop):
        first, size = bounds[block], bounds[block + 1] - bounds[block]
        if not unknown[states[first]]:
            continue
        for row in range(size):
            state = states[first + row]
            total = gains[state]
            for entry in entries(offsets, state):
                total += chances[entry] * values[np.uint32(destinations[entry])]  # zero within the block
            vector[row] = total
        substitute(factors, corners[block], size, vector)
        for row in range(size):
            values[states[first + row]] = vector[row]


@kernel
def _solve_forward(
    transitions: Transitions,
    blocks: Blocks,
    start: int,
    stop: int,
    arrivals: np.ndarray,
    visits: np.ndarray,
    vector: np.ndarray,
) -> None:
    offsets, destinations, chances = transitions.offsets, transitions.destinations, transitions.chances
    states, bounds, corners, factors = blocks
    for block in range(stop - 1, start - 1, -1):
        first, size = bounds[block], bounds[block + 1] - bounds[block]
        if corners[block] == corners[block + 1]:
            continue
        if size == 1:
            vector[0] = arrivals[states[first]] / factors[corners[block]]
        else:
            for row in range(size):
                vector[row] = arrivals[states[first + row]]
            substitute_transposed(factors, corners[block], size, vector)
        for row in range(size):
            state = states[first + row]
            stays = visits[state] = vector[row]
            for entry in entries(offsets, state):
                arrivals[np.uint32(destinations[entry])] += stays * chances[entry]
