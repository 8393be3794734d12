"""The verdicts on many targets of a listed space, from one large chain that holds theirs side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from triggerlab.analyses.many_scenarios import distinct_scenarios, solve_cases
from triggerlab.analyses.traps import KINDS, sort_traps
from triggerlab.analyses.verdicts import Chance, Verdict
from triggerlab.core.branches import Branches
from triggerlab.core.side_by_side import Speakers, side_by_side
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.support.arrays import Array, Mask
from triggerlab.support.parallel import Pool

_FEWEST_TARGETS = 64  # for fewer, loading the kernels takes longer than they save
_BRANCHES_A_GROUP = 500_000  # so that a group's chain stays in the processor's cache
_MOST_TARGETS_A_GROUP = 64
_LEAST_SHARE = 1e-9  # with rarer forms a chain may need special care, which is best given to it alone


def judge_side_by_side(scenarios: Sequence[ListedScenario], pool: Pool) -> list[Verdict] | None:
    """The verdicts in the long run, or None if the scenarios are too few, or differ in more than their targets."""
    branches = _common_branches(scenarios)
    if branches is None:
        return None
    distinct, places = distinct_scenarios(scenarios)
    targets = np.array([scenario.target for scenario in distinct])
    length = min(_BRANCHES_A_GROUP // len(branches.to), _MOST_TARGETS_A_GROUP)
    groups = [targets[first : first + length] for first in range(0, len(targets), length)]
    question = partial(_judge_group, scenarios[0], branches)
    verdicts = list(chain.from_iterable(solve_cases(question, groups, scenarios[:1], pool, "Solving")))
    return [verdicts[place] for place in places]


def _common_branches(scenarios: Sequence[ListedScenario]) -> Branches | None:
    """If one learner starts at random and hears just its target, with the same few branches whichever that is."""
    first = scenarios[0]
    if len(scenarios) < _FEWEST_TARGETS or first.exact or first.start != "random":
        return None
    if any(each.learner is not first.learner or each.noise or each.input or each.later for each in scenarios):
        return None
    weights = first.space.weights
    if weights is not None and weights[weights > 0].min() < weights.max() * _LEAST_SHARE:
        return None
    process = first.learner.process(replace(first))
    branches = process.branches
    if not branches or not branches.error_driven or branches.rivals is not None or process.initial_phase:
        return None
    return branches if 0 < len(branches.to) <= _BRANCHES_A_GROUP else None


def _judge_group(example: ListedScenario, branches: Branches, targets: Array) -> list[Verdict]:
    space = example.space
    weights = np.zeros(0) if space.weights is None else space.weights.astype(float, copy=False)
    whole, licenses_all = side_by_side(
        branches, Speakers(space.licensed.indptr, space.licensed.indices, weights), targets
    )
    goal = _goals(example, targets).ravel()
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
    includes_target = licenses_all if weights.all() else _goals(replace(example, success="superset"), targets)
    classes, states, kinds = sort_traps(
        closed_class, goal, closed_class >= 0, grammar_of, licenses_all.take, includes_target.take
    )
    ends_in = whole.absorption(np.full(whole.size, 1 / whole.size))[classes] * len(targets)
    cell, cells = states // size * len(KINDS) + kinds, len(targets) * len(KINDS)
    traps = np.bincount(cell, minlength=cells).reshape(-1, len(KINDS)).tolist()
    caught = np.bincount(cell, ends_in, minlength=cells).reshape(-1, len(KINDS)).tolist()

    return [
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


def _goals(example: ListedScenario, targets: Array) -> Mask:
    """Targets x grammars."""
    return np.array([example.space.successes(target, example.success) for target in targets.tolist()])
