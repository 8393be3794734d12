"""The order in which decision diagrams test the parameters.

A diagram stays small when parameters that bear on one another are close. So the order follows the rules, phrase
by phrase, and keeps together the parameters that conditions tie. It never looks at the order of declaration.
"""

from triggerlab.spaces.theory.written import WrittenTheory


def diagram_order(theory: WrittenTheory) -> list[int]:
    preferred = _as_the_rules_go(theory)
    rank = {parameter: place for place, parameter in enumerate(preferred)}
    ties = [frozenset(ban.condition.mentioned()) for ban in theory.bans]
    ties += [frozenset([number, *applies.mentioned()]) for number, applies in enumerate(theory.applies)]
    tied: dict[int, set[int]] = {parameter: set() for parameter in preferred}
    for tie in set(ties):
        for parameter in tie:
            tied[parameter] |= tie - {parameter}
    order: list[int] = []
    for parameter in preferred:
        if parameter not in order:
            cluster = _narrow_order(parameter, tied, rank)
            others = [_narrow_order(first, tied, rank) for first in sorted(cluster[1], key=rank.__getitem__)[1:20]]
            order.extend(min([cluster, *others], key=lambda candidate: candidate[0])[1])
    return order


def _as_the_rules_go(theory: WrittenTheory) -> list[int]:
    """The parameters as a walk down from the start meets them, and then the rest by name."""
    met: list[int] = []
    visited = set()

    def visit(symbol: str) -> None:
        visited.add(symbol)
        for rule in theory.rules_of[symbol]:
            met.extend(rule.condition.mentioned() + rule.reversal.mentioned())
            for item in rule.items:
                for movement in theory.movements_of(item):
                    met.extend(movement.condition.mentioned())
                if item.symbol in theory.rules_of and item.symbol not in visited:
                    visit(item.symbol)

    if theory.rules:
        visit(theory.start)
    by_name = sorted(range(len(theory.parameters)), key=lambda number: theory.parameters[number].name)
    return list(dict.fromkeys(met + by_name))


def _narrow_order(first: int, tied: dict[int, set[int]], rank: dict[int, int]) -> tuple[int, list[int]]:
    """All that is tied to one parameter, however indirectly, with a guess at the size of its diagram.

    A diagram must remember each parameter until all that are tied to it are placed. Each step keeps those few.
    """
    order, placed = [first], {first}
    waiting = {first: set(tied[first])} if tied[first] else {}  # placed parameters, and their unplaced ties
    size = 0
    while waiting:
        candidates = set().union(*waiting.values())
        released = [next(iter(rest)) for rest in waiting.values() if len(rest) == 1]
        scores = [
            (bool(tied[other] - placed) - released.count(other), len(tied[other] - candidates - placed), rank[other])
            for other in candidates
        ]
        _, chosen = min(zip(scores, candidates))
        order.append(chosen)
        placed.add(chosen)
        waiting[chosen] = tied[chosen]
        waiting = {parameter: rest - placed for parameter, rest in waiting.items() if rest - placed}
        size += 2 ** len(waiting)
    return size, order
