"""One trap, as proof that a target is unlearnable, where the moves of all grammars at once outgrow the diagrams.

Only the moves that lead on from one grammar are followed. If they never come to success, they end in a trap.
"""

from collections.abc import Sequence

from triggerlab.analyses.theory.archipelagos import one_class
from triggerlab.analyses.theory.moves import NeighbourMoves
from triggerlab.core.learner import ErrorDrivenMoves
from triggerlab.grammars.theory.conditions import Setting, differing_values
from triggerlab.grammars.theory.limits import within_node_limit
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.diagrams import Grammars
from triggerlab.grammars.theory.sets.neighbours import nearest
from triggerlab.support.errors import TooLargeError

_MOST_TRIED = 16  # grammars
_MOST_WORK = 500_000  # for each of them, as in `moves.NodeBudget`


def find_trap(scenario: TheoryScenario, allowed: ErrorDrivenMoves, ends: Sequence[Setting]) -> Grammars | None:
    """The grammars of a trap that a learner can reach. Learners held the `ends` after the last change of input."""
    last, sets = scenario.at_last_stage(), scenario.space.sets
    model = sets.first(last.models)
    never_erring = last.consistent & ~last.goal
    if not scenario.later and (starts := never_erring & last.starts).satisfiable():
        return sets.only(nearest(sets, starts, model))
    nearest_first = sorted(set(ends), key=lambda end: (len(differing_values(end, model)), end))
    for end in nearest_first:
        if sets.contains(never_erring, end):
            return sets.only(end)
    for end in nearest_first[:_MOST_TRIED] if allowed.single_value else ():
        try:
            if (trap := _trap_ahead(last, allowed.leniency, end)) is not None:
                return trap
        except TooLargeError:
            continue
    return None


@within_node_limit
def _trap_ahead(scenario: TheoryScenario, leniency: float, grammar: Setting) -> Grammars | None:
    """None if a learner that holds this grammar may yet succeed."""
    theory = scenario.space.theory
    moves = NeighbourMoves(theory, scenario.heard, leniency).limited_to(_MOST_WORK)
    ahead = newest = theory.hidden.read(theory.sets.only(grammar))
    while newest.satisfiable():
        if (newest & scenario.goal).satisfiable():
            return None
        newest = moves.destinations_of_few(newest) & ~ahead
        ahead |= newest
    # No move leaves these grammars, so it does not matter which others license a form.
    heard = [theory.hidden.read(licensers) & ahead for licensers in scenario.heard]
    return one_class(NeighbourMoves(theory, heard, leniency).limited_to(_MOST_WORK).within(ahead), ahead)
