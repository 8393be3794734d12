"""What a form tells a learner: which grammars license it, and what that says about each parameter.

`grammars/listed/triggers.py` defines the classes of forms.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.grammars.listed.triggers import AMBIGUOUS, IRRELEVANT
from triggerlab.grammars.theory.deriving.languages import licensers_of
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.rules import RuleTheory
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
from triggerlab.grammars.theory.sets.formulas import Formula, formula_for
from triggerlab.grammars.theory.sets.neighbours import ParameterChange
from triggerlab.grammars.theory.space import TheorySpace
from triggerlab.support.arrays import Array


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


@within_node_limit
def form_classes(space: TheorySpace, forms: Sequence[str]) -> Array:
    """Parameters x forms: the value that the form is a global trigger for, or AMBIGUOUS or IRRELEVANT."""
    sets, licensers = space.sets, space.licensers(forms)
    classes = {}
    for each in dict.fromkeys(licensers):
        legal = each & sets.legal
        classes[each] = [_class(sets, change, each, legal) for change in space.theory.changes]
        sets.tidy()
    return np.array([classes[each] for each in licensers], np.int16).reshape(len(forms), len(sets.order)).T


def _class(sets: GrammarSets, change: ParameterChange, licensers: Grammars, legal_licensers: Grammars) -> int:
    parameter = change.parameter
    values = range(len(sets.theory.parameters[parameter].values))
    found = [value for value in values if (legal_licensers & sets.having(parameter, value)).satisfiable()]
    if len(found) == 1:
        return found[0]
    losing = legal_licensers & ~change.after(licensers)
    return AMBIGUOUS if (losing & change.pairs).satisfiable() else IRRELEVANT
