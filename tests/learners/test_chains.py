"""The finite learners' chains are their definitions, and every way to simulate them agrees with those chains."""

import re
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from plain_finite import Definitions, Patient, Restless
from situations import SITUATIONS, assert_plausible, rankings

from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.commands.shared.loading import load_learner
from triggerlab.core.runs import Batch
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.rankings.scenario import RankingScenario
from triggerlab.learning.driver import driver_for, simulator_for
from triggerlab.learning.finite.jumps import jumps_along

LEARNERS = [
    "tla",
    "tla:greedy=no",
    "tla:neutral=0.3,freeze=FIRST,until=2",
    "tla:propose=any,freeze=FIRST,until=2",
    "tla:propose=parsing,freeze=FIRST,until=1",
    "tla:propose=nearest,freeze=FIRST,until=1",
    "tla:propose=smallest",
    "tla:memory=1,propose=nearest",
    "tla:memory=2",
    "tla:memory=1,neutral=0.5,propose=any",
    "tla:memory=1,neutral=0.5,propose=parsing",
    "tla:hypotheses=2,neutral=0.25",
    "tla:hypotheses=2,memory=1,propose=parsing,freeze=FIRST,until=2",
    "enumerative",
    "genetic:sample=2,mutation=0.3,crossover=0.8",
    "genetic:population=1,sample=3",
    Patient,
    Restless,
]
CHECKPOINTS = np.array([0, 1, 2, 3, 4, 9, 20])
SENTENCES = 42


CASES = [(learner, situation) for situation in SITUATIONS if situation != "illegal" for learner in LEARNERS] + [
    ("genetic:population=3,sample=1,crossover=1", "noisy"),
    ("tla:hypotheses=3", "awkward"),
    ("genetic:sample=2,mutation=0.6,crossover=0.8", "illegal"),
]
each_case = pytest.mark.parametrize(("learner", "situation"), CASES)


@cache
def scenario_of(learner, situation):
    choices = SITUATIONS[situation]()
    space, target = choices["space"], choices.pop("target")
    if isinstance(learner, str):
        learner = learner.replace("FIRST", space.parameters[0].name)
    return ListedScenario(learner=load_learner(learner), target=target and space.find(target), **choices)


@cache
def solution_of(learner, situation):
    return SolvedChain(scenario_of(learner, situation))


def unlisted_twin(listed):
    choices = {"learner": listed.learner, "start": listed.start, "noise": listed.noise}
    return RankingScenario(space=rankings(), target=rankings().find(listed.target_name), **choices)


def simulators(solution):
    """Each way to simulate the learner, with a number of runs that it does quickly."""
    scenario, learner = solution.scenario, solution.scenario.learner
    yield driver_for(learner, scenario, SENTENCES).simulate, 10_000 if learner.compiled else 400
    yield jumps_along(solution.process, scenario), 10_000
    if learner.name == "tla":
        yield learner.skipping_simulator(scenario, SENTENCES), 10_000
    elif learner.name == "genetic":
        yield simulator_for(learner, scenario, SENTENCES), 10_000


def batch(count, *, first=0, key=7, checkpoints=CHECKPOINTS):
    return Batch(key=np.uint64(key), first=first, count=count, sentences=SENTENCES, checkpoints=checkpoints)


def outcomes(runs):
    return np.column_stack([runs.final, runs.success, runs.sentences, runs.timed_out])


def assert_agrees(solution, runs, final):
    count, size = len(final), len(solution.scenario.space)
    assert_plausible(np.bincount(final, minlength=size), count, solution.grammar_shares(SENTENCES))
    successes = np.append(runs.success_at.sum(axis=0), runs.success.sum())
    assert_plausible(successes, count, solution.curve(np.append(CHECKPOINTS, SENTENCES)))
    if solution.scenario.clean and solution.settles:
        assert (runs.timed_out == ~runs.success).all()
        late = CHECKPOINTS[solution.process.sentences_a_step <= CHECKPOINTS]
        assert_plausible((runs.sentences[:, None] <= late).sum(axis=0), count, solution.curve(late))
        assert (runs.sentences[runs.timed_out] == SENTENCES).all()
    else:
        assert (runs.sentences == SENTENCES).all()
        assert not runs.timed_out.any()


@each_case
def test_rows_are_distributions(learner, situation):
    solution = solution_of(learner, situation)
    for chain in [solution.chain, *(phase.chain for phase in solution.phases)]:
        assert chain.matrix.data.min() >= 0
        np.testing.assert_allclose(chain.matrix.sum(axis=1), 1, rtol=0, atol=1e-14)


@each_case
def test_the_chain_is_the_definition(learner, situation):
    scenario = scenario_of(learner, situation)
    floats, exact = solution_of(learner, situation), replace(scenario, exact=True)
    # Fractions are slow, so larger cases get fewer steps, and only the definitions are worked in them.
    width, small = floats.states.holds.shape[1], len(scenario.environment.forms) < 10
    solutions = [floats, *([SolvedChain(exact)] if floats.chain.size <= 49 else [])]
    steps = 1 if width > 2 else 5 - width - (not small) - (situation in ("awkward", "superset"))
    for step, expected in enumerate(Definitions(exact).solution(steps), 1):
        for solution in solutions:
            found = Counter()
            for held, chance in zip(
                solution.states.holds, solution.distribution(step * solution.process.sentences_a_step)
            ):
                found[tuple(scenario.names_of(held))] += chance
            assert +found == (expected if solution.scenario.exact else pytest.approx(expected, rel=1e-11, abs=0))


@each_case
def test_simulation_agrees_with_the_chain(learner, situation):
    solution = solution_of(learner, situation)
    for simulate, count in simulators(solution):
        runs = simulate(batch(count))
        assert_agrees(solution, runs, runs.final)
        held = np.bincount(runs.grammar_at[:, 4], minlength=len(solution.scenario.space))
        assert_plausible(held, count, solution.grammar_shares(CHECKPOINTS[4]))


@each_case
def test_a_run_depends_only_on_its_key_and_number(learner, situation):
    for simulate, _ in simulators(solution_of(learner, situation)):
        whole = outcomes(simulate(batch(40)))
        parts = simulate(batch(13, checkpoints=CHECKPOINTS[:0])), simulate(batch(27, first=13))
        assert (np.concatenate([outcomes(part) for part in parts]) == whole).all()
        assert (outcomes(simulate(batch(40, key=8))) != whole).any()


@pytest.mark.parametrize("choices", [{"start": "others"}, {"start": "Max>>NoCoda", "noise": 0.2}])
@pytest.mark.parametrize(
    "learner", [each for each in LEARNERS if re.fullmatch("(tla|genetic)(?!.*(nearest|smallest)).*", str(each))]
)
def test_unlisted_rankings_behave_like_listed_ones(learner, choices):
    listed = replace(scenario_of(learner, "rankings"), **choices)
    runs = simulator_for(listed.learner, unlisted_twin(listed), SENTENCES)(batch(10_000))
    assert_agrees(SolvedChain(listed), runs, listed.space.numbers_of(runs.final))
