"""Which grammars license a form, as a set, a count and a formula."""

from typing import NamedTuple

from triggerlab.spaces.theory.deriving.languages import licensers_of
from triggerlab.spaces.theory.limits import within_node_limit
from triggerlab.spaces.theory.rules import RuleTheory
from triggerlab.spaces.theory.sets.diagrams import Grammars
from triggerlab.spaces.theory.sets.formulas import Formula, formula_for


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
