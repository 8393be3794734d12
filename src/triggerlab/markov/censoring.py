"""Solve a subchain through the smaller chain that is seen by watching only some of its states.

From an unwatched state the chain next lands on each watched one with some chance. Transitions through unwatched states
become direct transitions, by products and sums alone, so the watched chain keeps the digits of its rare exits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from triggerlab.markov.metastable import in_small_cluster
from triggerlab.markov.subchains import Method, MethodFailedError, MethodFor, check_stays, cut_out, with_killing
from triggerlab.markov.transitions import Transitions

_SMALL_ENOUGH = 1500
_MOST_TRANSITIONS = 30_000_000
_MOST_GROWTH = 6
_MOST_ROUNDS = 1000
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
        if stages:
            check_stays(self, len(stages[0].watched) + len(stages[0].unwatched))

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        set_aside = []
        for stage in self._stages:
            own = vector[stage.unwatched]
            if forward:
                vector = vector[stage.watched] + own @ stage.landings
            else:
                own = stage.method.solve(own, forward=False)
                vector = vector[stage.watched] + stage.entries @ own
            set_aside.append(own)
        solution = self._rest.solve(vector, forward=forward)
        for stage, own in zip(reversed(self._stages), reversed(set_aside)):
            known = solution
            solution = np.empty(len(stage.watched) + len(stage.unwatched))
            solution[stage.watched] = known
            if forward:
                solution[stage.unwatched] = stage.method.solve(own + known @ stage.entries, forward=True)
            else:
                solution[stage.unwatched] = own + stage.landings @ known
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
    stages, rest = _in_rounds(subchain, lambda subchain: _cheap_and_apart(subchain, in_small_cluster(subchain)))
    if not stages or in_small_cluster(rest).any():
        raise MethodFailedError
    return Censored(stages, method_for(rest))


def censor_to_representatives(subchain: Transitions, method_for: MethodFor, guide_for: MethodFor) -> Censored:
    """Watch one state in each large cluster that holds the chain. Between those states it is no longer stiff.

    The guide's solutions only choose those states, so they may be rough.
    """
    unwatched = _all_but_representatives(subchain, guide_for)
    free, outward = cut_out(subchain, unwatched)
    method = method_for(free)
    columns = outward.tocsc()
    landed_on = np.flatnonzero(np.diff(columns.indptr))
    chances = [method.solve(columns[:, [state]].toarray()[:, 0], forward=False) for state in landed_on]
    offsets = len(landed_on) * np.arange(len(unwatched) + 1)
    destinations = np.tile(landed_on, len(unwatched))
    landings = sparse.csr_array((np.column_stack(chances).ravel(), destinations, offsets), shape=outward.shape)
    stage, watched = _censor(subchain, unwatched, method, landings)
    return Censored([stage], method_for(watched))


def _in_rounds(subchain: Transitions, choose: Callable[[Transitions], np.ndarray]) -> tuple[list[_Stage], Transitions]:
    """Censor the chosen states, which must not be neighbours, while there are any and the chain stays sparse."""
    stages: list[_Stage] = []
    most_transitions = min(_MOST_TRANSITIONS, _MOST_GROWTH * len(subchain.chances) + _SMALL_ENOUGH**2)
    for _ in range(_MOST_ROUNDS):
        unwatched = choose(subchain)
        grown = len(subchain.chances) + _fill_in(subchain)[unwatched].sum()
        if not len(unwatched) or grown > most_transitions:
            break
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
    sources, destinations = subchain.sources(), subchain.destinations
    tie_break = np.random.default_rng(subchain.size).random(subchain.size)
    cost = np.where(candidates, _fill_in(subchain) + tie_break, np.inf)
    dearer_ends = np.where(cost[sources] > cost[destinations], sources, destinations)
    chosen = candidates.copy()
    chosen[dearer_ends] = False
    return np.flatnonzero(chosen)


def _all_but_representatives(subchain: Transitions, guide_for: MethodFor) -> np.ndarray:
    """Take out the most visited of the stuck states until none is stuck. Slow killing keeps the equations solvable."""
    free = np.arange(subchain.size - 1)
    killing = subchain.leaving() / _PATIENCE
    for taken in range(_MOST_REPRESENTATIVES + 1):
        part = cut_out(subchain, free)[0]
        killed = with_killing(part, np.append(killing[free], 0))
        guide = guide_for(cut_out(killed, np.arange(len(free)))[0])  # with one outside, not two
        stuck = guide.solve(killing[free], forward=False)
        if not stuck.max() > 0.1:
            if taken:
                return free
            break
        visits = guide.solve(np.ones(len(free)), forward=True) * killing[free]
        free = np.delete(free, np.argmax(visits * (stuck > stuck.max() / 2)))
    raise MethodFailedError
