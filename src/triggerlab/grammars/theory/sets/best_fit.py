"""The grammars that license the most of some input, by branch and bound over the forms' licensers."""

from collections.abc import Mapping

from triggerlab.core.situation import ROUNDING
from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets
from triggerlab.support.errors import WorkBudget

MOST_STEPS = 2_000_000
_REFUSAL = "Finding the grammars that fit the most of this input takes too long. Give a --target."


def best_fitting(sets: GrammarSets, shares: Mapping[Grammars, float]) -> Grammars:
    """`shares` says how much of the input each set of licensers stands for."""
    best, least_lost = sets.nothing, float("inf")
    budget = WorkBudget(MOST_STEPS, _REFUSAL)
    branches = [(sets.legal, 0.0, sorted(shares, key=shares.__getitem__, reverse=True))]
    while branches:
        grammars, lost, undecided = branches.pop()
        dividing = []  # the forms that some of these grammars license, and some do not
        for licensers in undecided:
            if lost > least_lost * (1 + ROUNDING):
                break
            budget.spend(1)
            licensing = grammars & licensers
            if not licensing.satisfiable():
                lost += shares[licensers]
            elif licensing != grammars:
                dividing.append(licensers)
        if lost > least_lost * (1 + ROUNDING):
            continue
        if dividing:
            commonest, *rest = dividing
            branches.append((grammars & ~commonest, lost + shares[commonest], rest))
            branches.append((grammars & commonest, lost, rest))
        elif lost < least_lost * (1 - ROUNDING):
            best, least_lost = grammars, lost
        else:
            best |= grammars
        sets.tidy()
    return best
