"""Solve a region through the smaller chain that is seen by watching only some of its states.

From an unwatched state the chain next lands on each watched one with some chance. Moves through unwatched states
become direct moves, by products and sums alone, so the watched chain keeps the digits of its rare exits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from triggerlab.markov.iteration import Iteration
from triggerlab.markov.moves import Moves
from triggerlab.markov.regions import Method, MethodFor, UnsuitedError, cut_out, leaking
from triggerlab.markov.sticky import clustered

_SMALL_ENOUGH = 1500
_MOST_MOVES = 30_000_000
_MOST_GROWTH = 6
_PATIENCE = 1e7  # moves; a chain that often stays in the region this long is stuck
_MOST_PINS = 64


class _Stage(NamedTuple):
    watched: np.ndarray  # without the outside, which is always watched
    unwatched: np.ndarray
    method: Method  # for the unwatched states alone
    entries: sparse.csr_array  # the moves from watched to unwatched states
    landings: sparse.csr_array  # the chances from unwatched to watched states


class Censored:
    """A `Method` that censors in stages, and hands the last watched chain to another."""

    def __init__(self, stages: list[_Stage], rest: Method) -> None:
        self._stages, self._rest = stages, rest

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        set_aside = []
        for watched, unwatched, method, entries, landings in self._stages:
            own = vector[unwatched] if forward else method.solve(vector[unwatched], forward=False)
            vector = vector[watched] + (own @ landings if forward else entries @ own)
            set_aside.append(own)
        solution = self._rest.solve(vector, forward=forward)
        for (watched, unwatched, method, entries, landings), own in zip(self._stages[::-1], set_aside[::-1]):
            known, solution = solution, np.empty(len(watched) + len(unwatched))
            solution[watched] = known
            solution[unwatched] = (
                method.solve(own + known @ entries, forward=True) if forward else own + landings @ known
            )
        return solution


def by_thinning(region: Moves, method_for: MethodFor, most_states: int) -> Censored:
    """Censor all over the region until little is left. This suits lines, trees and grids, which stay sparse."""

    def anywhere(region: Moves) -> np.ndarray:
        chosen = _cheap_and_apart(region, np.arange(region.size) < region.size - 1)
        return chosen if region.size > _SMALL_ENOUGH and len(chosen) > region.size / 200 else chosen[:0]

    stages, rest = _in_rounds(region, anywhere)
    if rest.size > most_states:
        raise UnsuitedError
    return Censored(stages, method_for(rest))


def by_collapsing(region: Moves, method_for: MethodFor) -> Censored:
    """Censor each small sticky cluster down to one state, and then the clusters of those, until none is left."""
    stages, rest = _in_rounds(region, lambda region: _cheap_and_apart(region, clustered(region)))
    if not stages or clustered(rest).any():
        raise UnsuitedError
    return Censored(stages, method_for(rest))


def by_pinning(region: Moves, method_for: MethodFor) -> Censored:
    """Watch one state in each large cluster that holds the chain. Between those states it is no longer stiff."""
    unwatched = _unpinned(region, method_for)
    free, outward = cut_out(region, unwatched)
    method, columns = method_for(free), outward.tocsc()
    pins = np.flatnonzero(np.diff(columns.indptr))
    chances = np.column_stack([method.solve(columns[:, [pin]].toarray()[:, 0], forward=False) for pin in pins])
    parts = chances.ravel(), np.tile(pins, len(unwatched)), len(pins) * np.arange(len(unwatched) + 1)
    landings = sparse.csr_array(parts, shape=outward.shape)
    stage, pinned = _censor(region, unwatched, method, landings)
    return Censored([stage], method_for(pinned))


def _in_rounds(region: Moves, choose: Callable[[Moves], np.ndarray]) -> tuple[list[_Stage], Moves]:
    """Censor the chosen states, which must not be neighbours, while there are any and the chain stays sparse."""
    stages, most_moves = [], min(_MOST_MOVES, _MOST_GROWTH * len(region.chances) + _SMALL_ENOUGH**2)
    while len(unwatched := choose(region)) and len(region.chances) + _new_moves(region)[unwatched].sum() <= most_moves:
        holding = 1 / region.leaving()[unwatched]
        landings = sparse.diags_array(holding) @ cut_out(region, unwatched)[1]
        stage, region = _censor(region, unwatched, _Apart(holding), landings)
        stages.append(stage)
    return stages, region


def _censor(region: Moves, unwatched: np.ndarray, method: Method, landings: sparse.csr_array) -> tuple[_Stage, Moves]:
    watched = np.delete(np.arange(region.size), unwatched)
    rows, landings = region.as_sparse()[watched], landings[:, watched]
    entries = rows[:, unwatched]
    stage = _Stage(watched[:-1], unwatched, method, entries[:-1], landings[:, :-1])
    return stage, Moves.of(rows[:, watched] + entries @ landings)


class _Apart(NamedTuple):
    """The `Method` for states with no moves among them."""

    holding: np.ndarray

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        return vector * self.holding


def _new_moves(region: Moves) -> np.ndarray:
    """The most moves that censoring each state can add."""
    return np.diff(region.offsets) * np.bincount(region.destinations, minlength=region.size)


def _cheap_and_apart(region: Moves, candidates: np.ndarray) -> np.ndarray:
    """The candidates whose censoring adds fewer moves than that of any neighbour among them."""
    sources, destinations, chosen = region.sources(), region.destinations, candidates.copy()
    cost = np.where(candidates, _new_moves(region) + np.random.default_rng(region.size).random(region.size), np.inf)
    chosen[np.where(cost[sources] > cost[destinations], sources, destinations)] = False
    return np.flatnonzero(chosen)


def _unpinned(region: Moves, method_for: MethodFor) -> np.ndarray:
    """Pin the most visited of the stuck states until none is stuck. A slow leak keeps these equations solvable."""
    free, leaks = np.arange(region.size - 1), region.leaving() / _PATIENCE
    for pins in range(_MOST_PINS + 1):
        part = cut_out(region, free)[0]
        leaky = cut_out(leaking(part, np.append(leaks[free], 0)), np.arange(len(free)))[0]
        iteration = Iteration(leaky, method_for)
        stuck = iteration.estimate(leaks[free], forward=False)
        if not stuck.max() > 0.1:
            if pins:
                return free
            break
        visits = iteration.estimate(np.ones(len(free)), forward=True) * leaks[free]
        free = np.delete(free, np.argmax(visits * (stuck > stuck.max() / 2)))
    raise UnsuitedError
