"""Many targets of a listed space at once, from one large chain that holds theirs side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from triggerlab.analyses.many_scenarios import distinct_scenarios, solve_cases
from triggerlab.analyses.outcomes import StateOutcomes
from triggerlab.analyses.traps import KINDS, sort_traps
from triggerlab.analyses.verdicts import Chance, Verdict
from triggerlab.core.branches import Branches
from triggerlab.core.learner import Learner
from triggerlab.core.process import Process
from triggerlab.core.side_by_side import Speakers, side_by_side
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space
from triggerlab.markov import MarkovChain
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.parallel import Pool

Summary = TypeVar("Summary")

_FEWEST_TARGETS = 64  # for fewer, loading the kernels takes longer than they save
_BRANCHES_A_GROUP = 500_000  # so that a group's chain stays in the processor's cache
_MOST_TARGETS_A_GROUP = 64
_LEAST_SHARE = 1e-9  # with rarer forms a chain may need special care, which is best given to it alone


def hears_only_its_target(scenario: ListedScenario) -> bool:
    return not (scenario.noise or scenario.input or scenario.later or scenario.heard)


def shared_process(scenario: ListedScenario) -> Process | None:
    """The learner's process, if it has the same few branches whichever target it hears."""
    if scenario.exact or len(scenario.space) < _FEWEST_TARGETS or not scenario.learner.error_driven_moves:
        return None
    return _shared_process(scenario.space, scenario.learner, scenario.success_only)


@cached_on_owner(keep=16)
def _shared_process(space: Space, learner: Learner, success_only: bool) -> Process | None:
    weights = space.weights
    if weights is not None and weights[weights > 0].min() < weights.max() * _LEAST_SHARE:
        return None
    target = int(space.default_targets()[0])
    process = learner.process(ListedScenario(space=space, learner=learner, target=target, success_only=success_only))
    branches = process.branches
    if not branches or not branches.error_driven or branches.rivals is not None:
        return None
    return process if 0 < len(branches.to) <= _BRANCHES_A_GROUP else None


def group_length(process: Process) -> int:
    """How many targets to lay side by side."""
    assert process.branches
    return min(_BRANCHES_A_GROUP // len(process.branches.to), _MOST_TARGETS_A_GROUP)


class SideBySide:
    """Some targets that hear only their own forms. With n grammars, state k * n + g is grammar g under target k."""

    def __init__(self, example: ListedScenario, targets: Array) -> None:
        self._space, self._targets = example.space, targets
        self.goal = self.successes(example.success)
        self._solved: dict[Branches, StateOutcomes] = {}

    def successes(self, success: str) -> Mask:
        return np.concatenate([self._space.successes(target, success) for target in self._targets.tolist()])

    def chain(self, branches: Branches | None) -> tuple[MarkovChain, Mask]:
        """And for each state, whether it licenses all that it hears."""
        assert branches
        space = self._space
        weights = np.zeros(0) if space.weights is None else space.weights.astype(float, copy=False)
        speakers = Speakers(space.licensed.indptr, space.licensed.indices, weights, space.class_of)
        return side_by_side(branches, speakers, self._targets)

    def outcomes(self, process: Process) -> StateOutcomes:
        """Of a `shared_process`. Learners that differ only in their first phase share the rest."""
        assert process.branches
        if process.branches not in self._solved:
            later, _ = self.chain(process.branches)
            self._solved[process.branches] = StateOutcomes(later, self.goal, [])
        outcomes, phase = self._solved[process.branches], process.initial_phase
        return outcomes.preceded_by(replace(phase, chain=self.chain(phase.branches)[0])) if phase else outcomes


def judge_side_by_side(
    scenarios: Sequence[ListedScenario], pool: Pool, summarise: Callable[[Array], Summary]
) -> list[tuple[Verdict, Summary]] | None:
    """Each verdict in the long run, with a summary of the chances from each grammar.

    It is None if the scenarios are too few, or differ in more than their targets.
    """
    first = scenarios[0]
    if len(scenarios) < _FEWEST_TARGETS or first.start != "random":
        return None
    if not all(each.learner is first.learner and hears_only_its_target(each) for each in scenarios):
        return None
    process = shared_process(first)
    if process is None or process.initial_phase:
        return None
    distinct, places = distinct_scenarios(scenarios)
    targets, length = np.array([scenario.target for scenario in distinct]), group_length(process)
    groups = [targets[start : start + length] for start in range(0, len(targets), length)]
    question = partial(_judge_group, first, process.branches, summarise)
    answers = list(chain.from_iterable(solve_cases(question, groups, scenarios[:1], pool, "Solving")))
    return [answers[place] for place in places]


def _judge_group(
    example: ListedScenario, branches: Branches | None, summarise: Callable[[Array], Summary], targets: Array
) -> list[tuple[Verdict, Summary]]:
    space, parts = example.space, SideBySide(example, targets)
    (whole, licenses_all), goal = parts.chain(branches), parts.goal
    size = len(space)

    def totals(values: Array) -> Array:
        return values.reshape(len(targets), size).sum(axis=1)

    def counts(mask: Mask) -> list[int]:
        return [int(np.count_nonzero(part)) for part in mask.reshape(len(targets), size)]

    reach = whole.reach(goal)
    possible, certain, successful = counts(reach.possible), counts(reach.certain), counts(goal)
    successes = totals(reach.probability)
    hopeful = np.flatnonzero(reach.probability > 0)
    sentences = np.bincount(hopeful // size, reach.probability[hopeful] * reach.expected_steps[hopeful]) / successes

    closed_class = whole.decomposition.closed_class
    grammar_of = np.arange(whole.size)[:, None]  # no two states of the whole hold the same one
    # A speaker says all its forms, unless some have a weight of 0.
    includes_target = licenses_all if space.weights is None or space.weights.all() else parts.successes("superset")
    classes, states, kinds = sort_traps(
        closed_class, goal, closed_class >= 0, grammar_of, licenses_all.take, includes_target.take
    )
    ends_in = whole.absorption(np.full(whole.size, 1 / whole.size))[classes] * len(targets)
    cell, cells = states // size * len(KINDS) + kinds, len(targets) * len(KINDS)
    traps = np.bincount(cell, minlength=cells).reshape(-1, len(KINDS)).tolist()
    caught = np.bincount(cell, ends_in, minlength=cells).reshape(-1, len(KINDS)).tolist()

    verdicts = [
        Verdict(
            learnable=bool(certain[part] == size),
            chances=[Chance.exactly(float(successes[part] / size))],
            starts=size,
            doomed=int(size - possible[part]),
            at_risk=int(possible[part] - certain[part]),
            successful=successful[part],
            traps=traps[part],
            caught=caught[part],
            expected_sentences=[float(sentences[part])],
        )
        for part in range(len(targets))
    ]
    return list(zip(verdicts, map(summarise, reach.probability.reshape(len(targets), size))))
