"""Archipelagos: closed classes of several grammars, among which a learner wanders for ever.

There may be millions, which differ only in parameters that never change inside them. So the grammars are first
partitioned by which parameters keep changing, and then all the classes in one part are found side by side.
"""

from collections.abc import Iterator
from typing import NamedTuple

from triggerlab.analyses.theory.moves import NeighbourMoves, NodeBudget
from triggerlab.analyses.theory.outcomes import NeighbourOutcomes
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.hidden import HiddenValues
from triggerlab.support.errors import TooLargeError
from triggerlab.support.progress import measuring

MOST_WORK = 20_000_000  # as in `moves.NodeBudget`. The verdict does not need this search, so it gets less


class TrapSet(NamedTuple):
    grammars: Grammars
    number: int
    are_all: bool  # if not, the search was cut short, and there are at least this many


@within_node_limit
def find_archipelagos(outcomes: NeighbourOutcomes, most_work: int = MOST_WORK) -> TrapSet:
    with measuring("Finding archipelagos", forecast=NodeBudget(MOST_WORK + most_work).forecast):
        return _archipelagos(outcomes, most_work)


def _archipelagos(outcomes: NeighbourOutcomes, most_work: int) -> TrapSet:
    sets, moves = outcomes.sets, outcomes.moves
    lost = moves.hidden.read(outcomes.visited) & outcomes.cannot_succeed
    try:
        wandering = lost & ~moves.limited_to(MOST_WORK).reaching(outcomes.absorbing & lost)
    except TooLargeError:
        return TrapSet(sets.nothing, 0, False)
    grammars, number = sets.nothing, 0
    try:
        for part in _partition(moves.limited_to(most_work), wandering):
            for members, count in _closed_classes(part):
                grammars |= members & sets.legal
                number += count
    except TooLargeError:
        return TrapSet(grammars, number, False) if number else TrapSet(one_class(moves, wandering), 1, False)
    return TrapSet(grammars, number, True)


def one_class(moves: NeighbourMoves, region: Grammars) -> Grammars:
    """Go on from any grammar of a closed region to one that it cannot return from, until there is none."""
    sets, ahead = moves.sets, region
    while region.satisfiable():
        pivot = moves.hidden.read(sets.only(sets.first(region & sets.legal)))
        ahead = moves.reached_from(pivot)
        region = ahead & ~moves.within(ahead).reaching(pivot)
    return ahead & sets.legal


def _partition(moves: NeighbourMoves, region: Grammars) -> Iterator[NeighbourMoves]:
    """The moves within closed parts of a closed region, which hold all its closed classes. In each, a parameter that
    can change at all can always change again."""
    parts: list[tuple[Grammars, frozenset[int]]] = [(region, frozenset())] if region.satisfiable() else []
    while parts:
        part, settled = parts.pop()
        inner = moves.within(part)
        unsettled = (change for change in inner.changes if change.parameter not in settled)
        change = max(unsettled, key=lambda change: change.movers.node_count(), default=None)
        if change is None:
            yield inner
            continue
        never_again = part & ~inner.reaching(change.grammars_of(change.movers))
        always_again = part & ~inner.reaching(never_again)
        halves = (half for half in (always_again, never_again) if half.satisfiable())
        parts.extend((half, settled | {change.parameter}) for half in halves)


def _closed_classes(moves: NeighbourMoves) -> Iterator[tuple[Grammars, int]]:
    """Some classes a round, and how many they are. A grammar is in one if all that it reaches can return to it."""
    sets = moves.sets
    changing = {each for change in moves.changes for each in [change.parameter, *change.dependents]}
    variables = sets.variables_of(changing)
    candidates = region = moves.region
    while region.satisfiable():
        pivots = _one_of_each(moves.hidden, candidates, changing)
        ahead, behind = moves.reached_from(pivots), moves.reaching(pivots)
        beyond = ahead & ~behind
        is_open = beyond.exists(variables)
        yield ahead & ~is_open, sets.count(pivots & ~is_open & sets.legal)
        region &= ~behind
        candidates = beyond | (region & ~is_open)


def _one_of_each(hidden: HiddenValues, grammars: Grammars, changing: set[int]) -> Grammars:
    """One grammar for each setting of the parameters that do not change."""
    variables = hidden.sets.variables_of(changing)
    for parameter in changing:
        chosen = hidden.sets.nothing
        for holding in hidden.holding[parameter]:
            chosen |= grammars & holding & ~chosen.exists(variables)
        grammars = chosen
    return hidden.with_any_hidden(grammars, changing)
