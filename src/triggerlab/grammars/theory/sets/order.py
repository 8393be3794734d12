"""The order in which decision diagrams test the parameters.

A diagram stays small when parameters that bear on one another are close. Such parameters form a *tie*: those of one
condition on legality, or those that shape one phrase. A few orders are tried, and the best is improved by sifting
(Rudell 1993), on an estimate of the diagrams' size. Where that stays large, runs of neighbouring parameters are sifted
too, since none of a closely tied group gains by moving alone. The order of declaration plays no part.

Seeded draws follow this order, so it must be the same on every machine. Matrix products here are of whole numbers, and
all else is done by the operations that IEEE 754 rounds alike everywhere.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from triggerlab.grammars.theory.conditions import ParameterCondition
from triggerlab.grammars.theory.productions import walk_up
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.arrays import Array, first_least

_LOG_GROWTH = 0.5306  # a diagram is 1.7 times as wide for each parameter that it must remember
_SQUARINGS = 20
_CLOSEST = 2**32  # a tie of n parameters brings them 1 / n**2 of this closer
_MOST_TIES = 300
_MOST_PASSES = 4
_MOST_PRODUCTS = 10**9  # about half a second of sifting
_LEAST_GAIN = 0.95
_SMALL_ENOUGH = 10**6  # an estimate below which a better order saves less time than it takes to find
_RUN_LENGTHS = (3, 5, 2, 8, 1)


def diagram_order(theory: WrittenTheory) -> list[int]:
    met = _as_the_rules_go(theory)
    place = {parameter: place for place, parameter in enumerate(met)}
    ties = {tuple(sorted(place[each] for each in tie)) for tie in _legal_ties(theory) + _phrase_ties(theory)}
    tightest = sorted((tie for tie in ties if 1 < len(tie) < len(met)), key=lambda tie: (len(tie), tie))
    members = np.zeros((min(len(tightest), _MOST_TIES), len(met)), np.float32)
    for row, tie in zip(members, tightest):
        row[list(tie)] = 1
    with threadpool_limits(1, "blas"):  # on a busy machine, threads make these small products ten times slower
        candidates = [list(range(len(met))), _greedy_order(members)]
        order = min(candidates, key=lambda candidate: _size(members, candidate))
        order = _sifted(members, order, lengths=[1])
        if _size(members, order) > _SMALL_ENOUGH and _products_a_pass(members, _RUN_LENGTHS) < 2 * _MOST_PRODUCTS:
            order = _sifted(members, order, _RUN_LENGTHS)
        return [met[place] for place in order]


def _as_the_rules_go(theory: WrittenTheory) -> list[int]:
    """The parameters as a walk down from the start meets them, and then the rest by name."""
    met: list[int] = []

    def parts_of(symbol: str) -> Iterator[str]:
        for rule in theory.rules_of[symbol]:
            met.extend(_mentioned([rule.condition, rule.reversal, rule.any_order, rule.barrier]))
            for item in rule.items:
                met.extend(_mentioned(item.conditions()))
                if item.is_phrase:
                    yield item.symbol

    if theory.rules:
        walk_up(theory.start, parts_of)
    by_name = sorted(range(len(theory.parameters)), key=lambda number: theory.parameters[number].name)
    return list(dict.fromkeys(met + by_name))


def _legal_ties(theory: WrittenTheory) -> list[set[int]]:
    return [set(demand.mentioned()) for demand in theory.legality()]


def _phrase_ties(theory: WrittenTheory) -> list[set[int]]:
    """For each rule, the parameters of its own conditions and of all the rules below it."""
    ties = []
    below: dict[str, set[int]] = {}
    for symbol in theory.bottom_up:
        below[symbol] = set()
        for rule in theory.rules_of[symbol]:
            tie = set(_mentioned([rule.reversal, *rule.conditions()]))
            for item in rule.items:
                tie.update(below.get(item.symbol, ()))
            ties.append(tie)
            below[symbol] |= tie
    return ties


def _mentioned(conditions: Iterable[ParameterCondition]) -> list[int]:
    return [parameter for condition in conditions for parameter in condition.mentioned()]


def _widths(members: Array, above: Array) -> Array:
    """A guess at a diagram's width at some cuts. `above` is cuts x parameters, and `members` is ties x parameters.

    At a cut, a diagram remembers something for each tie that is cut, but no more than the values of the parameters
    above the cut in those ties.
    """
    placed = above @ members.T
    is_cut = (placed > 0) & (placed < members.sum(axis=1))
    remembered = ((is_cut.astype(np.float32) @ members > 0) * above).sum(axis=1).astype(int)
    return _growth_table(members.size)[remembered * is_cut.sum(axis=1)]


@lru_cache(maxsize=1)
def _growth_table(most: int) -> Array:
    """1.7 to the power of the root of each number up to `most`. NumPy's own powers differ from one CPU to another."""
    powers = 1 + _LOG_GROWTH * np.sqrt(np.arange(most + 1)) / 2**_SQUARINGS
    for _ in range(_SQUARINGS):
        powers *= powers
    return powers


def _prefixes(order: list[int], parameters: int) -> Array:
    """Row k marks the first k parameters of an order."""
    above = np.zeros((len(order) + 1, parameters), np.float32)
    above[:, order] = np.tri(len(order) + 1, len(order), -1)
    return above


def _size(members: Array, order: list[int]) -> float:
    return math.fsum(_widths(members, _prefixes(order, len(order))))


def _greedy_order(members: Array) -> list[int]:
    """Each next parameter is the one that leaves the narrowest cut, among those tied to the ones before."""
    parameters = members.shape[1]
    closeness = members.T @ (members * (_CLOSEST // members.sum(axis=1, keepdims=True).astype(int) ** 2))
    above, order = np.zeros(parameters, np.float32), []
    for _ in range(parameters):
        waiting = np.flatnonzero(above == 0)
        pull = closeness[waiting] @ above
        candidates = waiting[pull >= pull.max() / 4]
        widths = _widths(members, above + np.eye(parameters, dtype=np.float32)[candidates])
        order.append(int(candidates[widths.argmin()]))
        above[order[-1]] = 1
    return order


def _products_a_pass(members: Array, lengths: Sequence[int]) -> int:
    ties, parameters = members.shape
    return int(parameters**3 * ties * len(lengths))


def _sifted(members: Array, order: list[int], lengths: Sequence[int]) -> list[int]:
    """Each run of so many parameters in turn goes to its best place, for as long as that helps much."""
    size = _size(members, order)
    for _ in range(min(_MOST_PASSES, 1 + _MOST_PRODUCTS // (1 + _products_a_pass(members, lengths)))):
        for length in lengths:
            for first in order[:: max(1, length // 2)]:
                place = order.index(first)
                order = _with_best_place(members, order, order[place : place + length])
        earlier, size = size, _size(members, order)
        if size > _LEAST_GAIN * earlier:
            break
    return order


def _with_best_place(members: Array, order: list[int], run: list[int]) -> list[int]:
    others = [other for other in order if other not in run]
    above = _prefixes(others, len(order))
    widths = [_widths(members, above)]
    for parameter in run:
        above[:, parameter] = 1
        widths.append(_widths(members, above))
    before, *inside, after = widths
    sizes = before.cumsum() + sum(inside) + after[::-1].cumsum()[::-1]  # for each place that it could have
    best = first_least(sizes)
    if sizes[best] > 0.999 * sizes[order.index(run[0])]:
        return order
    return [*others[:best], *run, *others[best:]]
