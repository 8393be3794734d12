"""The fewest default values that leave only safe starts.

Sets are read with hidden values, so a suspended parameter needs no case of its own. Going down the diagram, each
parameter is either given a value or left free. A free one must be safe whatever its value. What is left to decide
depends only on the two sets that remain, so each pair of them is solved once.
"""

from typing import NamedTuple, TypeAlias

from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.hidden import HiddenValues

MOST_STEPS = 100_000
_TIES_KEPT = 24

Fixed: TypeAlias = tuple[tuple[int, int], ...]  # parameters with their values


class Defaults(NamedTuple):
    values: dict[int, int]
    starts: int  # how many legal grammars have them
    are_fewest: bool  # if not, the search was cut short: none of them can be spared, but other values may be fewer


@within_node_limit
def fewest_defaults(hidden: HiddenValues, safe: Grammars) -> Defaults | None:
    """Values that some legal grammar has, and only `safe` ones. Of equally few, those that leave more starts."""
    sets, safe = hidden.sets, hidden.read(safe) & hidden.legal
    if not safe.satisfiable():
        return None
    unsafe = hidden.legal & ~safe
    enough = _enough_values(hidden, safe, unsafe)
    try:
        choices, are_fewest = _Search(hidden).fewest(safe, unsafe, len(enough)), True
    except _OutOfSteps:
        choices, are_fewest = [enough], False
    starts, best = max((sets.count(sets.fitting(dict(fixed))), fixed) for fixed in choices)
    return Defaults(dict(sorted(best)), starts, are_fewest)


def _enough_values(hidden: HiddenValues, safe: Grammars, unsafe: Grammars) -> Fixed:
    """One safe grammar's values, less those that can be spared."""
    sets = hidden.sets
    fixed = {parameter: max(value, 0) for parameter, value in enumerate(sets.first(safe & sets.legal))}
    for parameter in reversed(range(len(fixed))):
        others = {other: value for other, value in fixed.items() if other != parameter}
        fitting = sets.intersection(hidden.holding[other][value] for other, value in others.items())
        if not (fitting & unsafe).satisfiable():
            fixed = others
    return tuple(fixed.items())


class _OutOfSteps(Exception):
    pass


class _Search:
    def __init__(self, hidden: HiddenValues) -> None:
        self.hidden = hidden
        self.place = {parameter: place for place, parameter in enumerate(hidden.sets.order)}
        self.solved: dict[tuple[Grammars, Grammars], list[Fixed]] = {}
        self.too_few: dict[tuple[Grammars, Grammars], int] = {}
        self.steps = 0

    def fewest(self, safe: Grammars, unsafe: Grammars, most: int) -> list[Fixed]:
        """The smallest sets of values that keep some of one set and none of the other, if `most` are enough."""
        safe &= ~unsafe
        if most < 0 or not safe.satisfiable():
            return []
        if not unsafe.satisfiable():
            return [()]
        if known := self.solved.get((safe, unsafe)):
            return known if len(known[0]) <= most else []
        if most <= self.too_few.get((safe, unsafe), 0):
            return []
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise _OutOfSteps
        if best := self._choose(safe, unsafe, most):
            self.solved[safe, unsafe] = best
        else:
            self.too_few[safe, unsafe] = most
        return best

    def _choose(self, safe: Grammars, unsafe: Grammars, most: int) -> list[Fixed]:
        sets = self.hidden.sets
        parameter = min(sets.top_parameter(safe), sets.top_parameter(unsafe), key=self.place.__getitem__)
        safe_with, unsafe_with = self.hidden.branches(safe, parameter), self.hidden.branches(unsafe, parameter)
        best = self.fewest(sets.union(safe_with), sets.union(unsafe_with), most)
        for value in range(len(safe_with)):
            most = len(best[0]) if best else most
            rests = self.fewest(safe_with[value], unsafe_with[value], most - 1)
            found = [((parameter, value), *rest) for rest in rests]
            best = found if found and len(found[0]) < most else [*best, *found][:_TIES_KEPT]
        return best
