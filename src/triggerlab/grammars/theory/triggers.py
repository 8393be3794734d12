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
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.formulas import Formula, formula_for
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
    licensers = space.licensers(forms)
    classes = {each: _classes(space.theory, each) for each in dict.fromkeys(licensers)}
    return np.array([classes[each] for each in licensers], np.int16).reshape(len(forms), len(space.parameters)).T


def _classes(theory: RuleTheory, licensers: Grammars) -> list[int]:
    hidden = theory.hidden
    licensers = hidden.read(licensers)
    legal_licensers = licensers & hidden.legal
    classes = [IRRELEVANT] * len(theory.written.parameters)
    for change in theory.changes:
        if (legal_licensers & ~change.after(licensers) & change.allowed).satisfiable():
            classes[change.parameter] = AMBIGUOUS
    for number, parameter in enumerate(theory.written.parameters):
        values = range(len(parameter.values))
        found = [value for value in values if (legal_licensers & hidden.having(number, value)).satisfiable()]
        if len(found) == 1:
            classes[number] = found[0]
    hidden.tidy()
    return classes
