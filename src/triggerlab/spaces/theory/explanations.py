"""Why a form is licensed by some grammars, and what another grammar would have to change."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from triggerlab.core.parameters import SUSPENDED
from triggerlab.spaces.theory.formulas import Formula, formula_for
from triggerlab.spaces.theory.languages import licensers_of
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.rules import RuleTheory
from triggerlab.spaces.theory.sets import Grammars


class Licensing(NamedTuple):
    grammars: Grammars
    size: int
    formula: Formula


@within_node_limit
def licensing_of(theory: RuleTheory, form: str) -> Licensing:
    sets = theory.sets
    [licensers] = licensers_of(theory.written, sets, [form])
    grammars = licensers & sets.legal
    return Licensing(grammars, sets.count(grammars), formula_for(sets, grammars))


def fewest_changes(theory: RuleTheory, setting: Sequence[int], grammars: Grammars) -> dict[int, int]:
    """The values that set the nearest of some grammars apart from this one: a shortest path through their diagram."""
    sets = theory.sets

    @cache
    def cheapest(node: Grammars) -> tuple[int, tuple[tuple[int, int], ...]]:
        if node.valid():
            return 0, ()
        parameter, paths = sets.top_parameter(node), []
        for value, child in zip(sets.values[parameter], sets.branches(node, parameter)):
            if child.satisfiable():
                distance, changes = cheapest(child)
                if value in (setting[parameter], SUSPENDED):
                    paths.append((distance, changes))
                else:
                    paths.append((distance + (setting[parameter] != SUSPENDED), ((parameter, value), *changes)))
        return min(paths, key=lambda path: (path[0], len(path[1])))

    return dict(sorted(cheapest(grammars)[1]))
