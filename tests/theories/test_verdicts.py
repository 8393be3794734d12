"""Verdicts on decision diagrams, against the listed engine and the figures of a separate implementation."""

import pickle
import random
from itertools import combinations, product

import numpy as np
import pytest
from random_theories import random_theory

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.theory.defaults import fewest_defaults
from triggerlab.analyses.theory.outcomes import outcomes_of
from triggerlab.analyses.theory.traps import trap_kinds, trapped
from triggerlab.analyses.traps import ARCHIPELAGO, find_traps
from triggerlab.commands.shared.loading import load
from triggerlab.core.environment import Input
from triggerlab.learners.catalogue import parse_learner
from triggerlab.spaces.listed import triggers as listed_triggers
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.theory.loading import theory_space, unlisted
from triggerlab.spaces.theory.scenario import TheoryScenario
from triggerlab.spaces.theory.triggers import form_classes

TLA = parse_learner("tla")


def both(seed):
    space = theory_space(random_theory(seed), "random")
    return space, unlisted(space.theory, "random")


def members(large, grammars):
    return set(large.sets.each(grammars))


def rows(space, mask):
    return set(map(tuple, space.settings[mask].tolist()))


def assert_same_verdict(space, large, target, **options):
    chain = SolvedChain(ListedScenario(space=space, target=target, learner=TLA, **options))
    setting = None if target is None else tuple(space.settings[target].tolist())
    scenario = TheoryScenario(space=large, target=setting, learner=TLA, **options)
    outcomes = outcomes_of(scenario)
    assert members(large, scenario.goal) == rows(space, chain.scenario.goal)
    assert members(large, scenario.starts) == rows(space, chain.scenario.starts)
    assert (scenario.clean, outcomes.settles) == (chain.scenario.clean, chain.settles)
    assert members(large, outcomes.possible) == rows(space, chain.possible)
    assert members(large, outcomes.certain) == rows(space, chain.certain)
    traps, kinds = find_traps(chain), trap_kinds(outcomes, 2)
    assert {kind.kind: kind.count for kind in kinds} == dict(zip(*np.unique(traps.kinds, return_counts=True)))
    assert members(large, large.sets.union(each.grammars for each in trapped(outcomes).values())) == rows(
        space, traps.states
    )
    assert all((kind.example.size > 1) == (kind.kind == ARCHIPELAGO) for kind in kinds)


@pytest.mark.parametrize("seed", range(16))
def test_verdicts_equal_the_listed_engines(seed):
    space, large = both(seed)
    rng = random.Random(seed)
    target = rng.randrange(len(space))
    heard = Input(
        {form: rng.randint(1, 4) for form in [*rng.choices(space.forms, k=6), "no such form"][: 6 + seed % 2]}
    )
    assert_same_verdict(space, large, target, success=rng.choice(["language", "grammar", "superset"]))
    assert_same_verdict(space, large, target, start=rng.choice(["farthest", "P1=v0", "P0=v0"]))
    assert_same_verdict(space, large, target, input=heard, success="superset")
    assert_same_verdict(space, large, None, input=heard, start=rng.choice(["random", "farthest"]))


@pytest.mark.parametrize("seed", range(8))
def test_trigger_classes_and_fewest_defaults_equal_brute_force(seed):
    space, large = both(seed)
    assert (form_classes(large, space.forms) == listed_triggers.form_classes(space)).all()

    safe = np.random.default_rng(seed).random(len(space)) < 0.7
    found = fewest_defaults(large.sets, large.sets.union(map(large.sets.only, space.settings[safe].tolist())))
    sizes = [len(parameter.values) for parameter in space.parameters]
    tries = (
        dict(zip(chosen, values))
        for count in range(len(sizes) + 1)
        for chosen in combinations(range(len(sizes)), count)
        for values in product(*(range(sizes[parameter]) for parameter in chosen))
    )
    fewest = next(fixed for fixed in tries if space.fitting(fixed).any() and safe[space.fitting(fixed)].all())
    assert (len(found.values), found.are_fewest) == (len(fewest), True)
    assert safe[space.fitting(found.values)].sum() == space.fitting(found.values).sum() == found.starts > 0


@pytest.mark.parametrize(
    ("target", "success", "expected"),
    [
        ("english", "language", (8, 2_040, 651_264, 97_707_396_096, 80_900_352)),
        ("french", "language", (4, 1_020, 2_443_264, 97_712_759_808, 125_572_608)),
        ("german", "language", (4, 2_044, 251_392, 97_734_661_632, 81_944_064)),
        ("japanese", "language", (2, 430, 181_008, 97_769_078_784, 29_196_288)),
        ("english", "superset", (2_048, 0, 651_264, 71_205_322_752, 14_582_808_576)),
    ],
)
def test_forty_has_the_figures_of_a_separate_implementation(target, success, expected):
    space = load("forty")
    scenario = TheoryScenario(space=space, target=space.find(target), learner=TLA, success=success)
    outcomes = outcomes_of(scenario)
    found = scenario.goal, outcomes.supersets, outcomes.local_maxima, outcomes.doomed, outcomes.at_risk
    assert tuple(map(space.sets.count, found)) == expected
    assert (space.size, outcomes.learnable) == (97_844_723_712, False)


def test_a_solved_scenario_can_go_to_a_worker():
    space, large = both(3)
    scenario = TheoryScenario(space=large, target=tuple(space.settings[0].tolist()), learner=TLA)
    goal = members(large, scenario.goal)
    sent = pickle.loads(pickle.dumps(scenario))
    assert members(sent.space, sent.goal) == goal
    assert sent.space.forms == space.language(space.names[0])
