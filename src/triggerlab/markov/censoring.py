"""Solve a subchain through the smaller chain that is seen by watching only some of its states.

From an unwatched state the chain next lands on each watched one with some chance. Transitions through unwatched states
become direct transitions, by products and sums alone, so the watched chain keeps the digits of its rare exits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from triggerlab.markov.iteration import Iteration
from triggerlab.markov.metastable import clustered
from triggerlab.markov.subchains import Method, MethodFailedError, MethodFor, cut_out, with_killing
from triggerlab.markov.transitions import Transitions

_SMALL_ENOUGH = 1500
_MOST_TRANSITIONS = 30_000_000
_MOST_GROWTH = 6
_PATIENCE = 1e7  # transitions; a chain that often stays in the subchain this long is stuck
_MOST_REPRESENTATIVES = 64


class _Stage(NamedTuple):
    watched: np.ndarray  # without the outside, which is always watched
    unwatched: np.ndarray
    method: Method  # for the unwatched states alone
    entries: sparse.csr_array  # the transitions from watched to unwatched states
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


def censor_sparsely(subchain: Transitions, method_for: MethodFor, most_states: int) -> Censored:
    """Censor all over the subchain until little is left. This suits lines, trees and grids, which stay sparse."""

    def anywhere(subchain: Transitions) -> np.ndarray:
        chosen = _cheap_and_apart(subchain, np.arange(subchain.size) < subchain.size - 1)
        return chosen if subchain.size > _SMALL_ENOUGH and len(chosen) > subchain.size / 200 else chosen[:0]

    stages, rest = _in_rounds(subchain, anywhere)
    if rest.size > most_states:
        raise MethodFailedError
    return Censored(stages, method_for(rest))


def censor_clusters(subchain: Transitions, method_for: MethodFor) -> Censored:
    """Censor each small metastable cluster down to one state, and then the clusters of those, until none is left."""
    stages, rest = _in_rounds(subchain, lambda subchain: _cheap_and_apart(subchain, clustered(subchain)))
    if not stages or clustered(rest).any():
        raise MethodFailedError
    return Censored(stages, method_for(rest))


def censor_to_representatives(subchain: Transitions, method_for: MethodFor) -> Censored:
    """Watch one state in each large cluster that holds the chain. Between those states it is no longer stiff."""
    unwatched = _unpinned(subchain, method_for)
    free, outward = cut_out(subchain, unwatched)
    method, columns = method_for(free), outward.tocsc()
    pins = np.flatnonzero(np.diff(columns.indptr))
    chances = np.column_stack([method.solve(columns[:, [pin]].toarray()[:, 0], forward=False) for pin in pins])
    parts = chances.ravel(), np.tile(pins, len(unwatched)), len(pins) * np.arange(len(unwatched) + 1)
    landings = sparse.csr_array(parts, shape=outward.shape)
    stage, pinned = _censor(subchain, unwatched, method, landings)
    return Censored([stage], method_for(pinned))


def _in_rounds(subchain: Transitions, choose: Callable[[Transitions], np.ndarray]) -> tuple[list[_Stage], Transitions]:
    """Censor the chosen states, which must not be neighbours, while there are any and the chain stays sparse."""
    stages, most_transitions = [], min(_MOST_TRANSITIONS, _MOST_GROWTH * len(subchain.chances) + _SMALL_ENOUGH**2)
    while (
        len(unwatched := choose(subchain))
        and len(subchain.chances) + _fill_in(subchain)[unwatched].sum() <= most_transitions
    ):
        holding = 1 / subchain.leaving()[unwatched]
        landings = sparse.diags_array(holding) @ cut_out(subchain, unwatched)[1]
        stage, subchain = _censor(subchain, unwatched, _Apart(holding), landings)
        stages.append(stage)
    return stages, subchain


def _censor(
    subchain: Transitions, unwatched: np.ndarray, method: Method, landings: sparse.csr_array
) -> tuple[_Stage, Transitions]:
    watched = np.delete(np.arange(subchain.size), unwatched)
    rows, landings = subchain.as_sparse()[watched], landings[:, watched]
    entries = rows[:, unwatched]
    stage = _Stage(watched[:-1], unwatched, method, entries[:-1], landings[:, :-1])
    return stage, Transitions.of(rows[:, watched] + entries @ landings)


class _Apart(NamedTuple):
    """The `Method` for states with no transitions among them."""

    holding: np.ndarray

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        return vector * self.holding


def _fill_in(subchain: Transitions) -> np.ndarray:
    """The most transitions that censoring each state can add."""
    return np.diff(subchain.offsets) * np.bincount(subchain.destinations, minlength=subchain.size)


def _cheap_and_apart(subchain: Transitions, candidates: np.ndarray) -> np.ndarray:
    """The candidates whose censoring adds fewer transitions than that of any neighbour among them."""
    sources, destinations, chosen = subchain.sources(), subchain.destinations, candidates.copy()
    cost = np.where(candidates, _fill_in(subchain) + np.random.default_rng(subchain.size).random(subchain.size), np.inf)
    chosen[np.where(cost[sources] > cost[destinations], sources, destinations)] = False
    return np.flatnonzero(chosen)


def _unpinned(subchain: Transitions, method_for: MethodFor) -> np.ndarray:
    """Pin the most visited of the stuck states until none is stuck. A slow leak keeps these equations solvable."""
    free, leaks = np.arange(subchain.size - 1), subchain.leaving() / _PATIENCE
    for pins in range(_MOST_REPRESENTATIVES + 1):
        part = cut_out(subchain, free)[0]
        leaky = cut_out(with_killing(part, np.append(leaks[free], 0)), np.arange(len(free)))[0]
        iteration = Iteration(leaky, method_for)
        stuck = iteration.estimate(leaks[free], forward=False)
        if not stuck.max() > 0.1:
            if pins:
                return free
            break
        visits = iteration.estimate(np.ones(len(free)), forward=True) * leaks[free]
        free = np.delete(free, np.argmax(visits * (stuck > stuck.max() / 2)))
    raise MethodFailedError
