"""The waiting learner's chain. A state is the values set so far, and each form leads from it to one other."""

import numpy as np

from triggerlab.core.process import Process, States
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.finite.alike_forms import AlikeForms, branches_by_class
from triggerlab.learning.needs import check_chain_size
from triggerlab.learning.waiting.agreement import UNSET
from triggerlab.learning.waiting.rule import WaitingRule, WaitingState, values_phrase
from triggerlab.support.arrays import Array, numbers
from triggerlab.support.kernels import kernel

MOST_BRANCHES = 2_000_000  # states x classes of forms


def waiting_process(rule: WaitingRule, classes: AlikeForms, scenario: ListedScenario) -> Process:
    """`rule` was made for one example of each class."""
    space, heard = scenario.space, len(classes.examples)
    blank = np.full(len(space.parameters), UNSET, np.int32)
    number_of, rows = {blank.tobytes(): 0}, [blank]
    grammars: list[list[int]] = []
    successors: list[int] = []
    while frontier := rows[len(grammars) :]:
        check_chain_size(scenario.learner.spec, space, len(rows) * heard, MOST_BRANCHES, "possible moves")
        held, later = np.empty((len(frontier), 1), np.int32), np.empty((len(frontier), heard, len(blank)), np.int32)
        _follow.for_work(30 * later.size)(rule, rule.new_state(), np.array(frontier), held, later)
        grammars += held.tolist()
        for values in later.reshape(-1, len(blank)):
            successors.append(number_of.setdefault(values.tobytes(), len(rows)))
            if successors[-1] == len(rows):
                rows.append(values)

    source, heard_class = np.divmod(np.arange(len(successors)), heard)
    to = np.array(successors)
    moves = to != source
    chance = numbers(np.ones(moves.sum()), scenario.exact)
    branches = branches_by_class(
        len(rows), classes, source=source[moves], heard=heard_class[moves], to=to[moves], chance=chance
    )
    states = States(
        holds=np.array(grammars),
        label=lambda state: values_phrase(space.parameters, rows[state]),
        state_of=np.zeros(len(space), np.int64),  # every learner begins with nothing set
    )
    return Process(states=states, chain=branches.chain(scenario.environment), branches=branches)


@kernel
def _follow(rule: WaitingRule, state: WaitingState, rows: Array, held: Array, later: Array) -> None:
    """For each row of values, its grammar, and the values after each form."""
    no_stream = np.zeros(0, np.uint64)
    for row in range(len(rows)):
        for form in range(later.shape[1]):
            rule.begin(state, no_stream)
            for parameter in range(rows.shape[1]):
                state.values[parameter] = rows[row, parameter]
            if form == 0:
                rule.judge(state, held[row])
            rule.hear(state, form, 0, no_stream)
            for parameter in range(rows.shape[1]):
                later[row, form, parameter] = state.values[parameter]
