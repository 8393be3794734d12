"""What every finite learner must do, on every kind of space and input."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from plain_finite import Definitions, Patient, Restless
from sample_spaces import syllable_rankings
from scipy.special import bdtr, bdtrc

import triggerlab as tl
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.commands.shared.loading import load_learner
from triggerlab.core.environment import Input
from triggerlab.core.learner import Batch
from triggerlab.learners.finite.jumps import jump_simulator
from triggerlab.learners.own.rule import Follower
from triggerlab.learners.tla.learner import Tla
from triggerlab.learners.tla.rule import stepping_simulator
from triggerlab.spaces.kinds import as_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.rankings.scenario import RankingScenario
from triggerlab.support.kernels import Kernel

LEARNERS = [
    "tla",
    "tla:greedy=no",
    "tla:neutral=0.3,freeze=FIRST,until=2",
    "tla:propose=any,freeze=FIRST,until=2",
    "tla:propose=parsing,freeze=FIRST,until=1",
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


@cache
def awkward():
    """Three values, a suspended parameter, two illegal settings, a subset, and two grammars with one language."""
    languages = {"x0*": "ab", "y0*": "bc", "z0*": "cde", "x1+": "abc", "x1-": "de", "y1+": "ab", "z1-": "ae"}

    def spelled(setting):
        return setting["a"] + setting["b"] + ("*" if setting["b"] == "0" else setting["c"])

    return tl.define_space(
        "awkward",
        {"a": ["x", "y", "z"], "b": ["0", "1"], "c": ["+", "-"]},
        lambda setting: {form: 1 + place for place, form in enumerate(languages[spelled(setting)])},
        legal=lambda setting: setting["b"] == "0" or spelled(setting) in languages,
        suspended=lambda setting: ["c"] * (setting["b"] == "0"),
    )


@cache
def rankings():
    return syllable_rankings()


SITUATIONS = {
    "v2": lambda: {"space": tl.load("v2"), "target": "L5"},
    "awkward": lambda: {"space": awkward(), "target": "x0*", "start": "others"},
    "superset": lambda: {"space": awkward(), "target": "y0*", "success": "superset", "start": "b=1"},
    "noisy": lambda: {"space": awkward(), "target": "z0*", "noise": 0.25, "start": "farthest"},
    "input": lambda: {"space": awkward(), "target": None, "input": Input({"a": 3, "e": 2, "d": 1, "unheard of": 1})},
    "rankings": lambda: {"space": as_listed(rankings()), "target": "NoCluster,Max,NoCoda"},
}
CASES = [(learner, situation) for situation in SITUATIONS for learner in LEARNERS] + [
    ("genetic:population=3,sample=1,crossover=1", "noisy"),
    ("tla:hypotheses=3", "awkward"),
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
    yield jump_simulator(solution.process, scenario), 10_000
    if isinstance(learner, tl.RuleLearner):
        yield Follower(learner, scenario).simulate, 400
    elif isinstance(learner, Tla):
        yield stepping_simulator(*learner.steps(scenario, None)), 10_000
        yield stepping_simulator(*learner.steps(scenario, None), sifting=False), 3_000
    elif learner.name == "genetic":
        yield learner.simulator(scenario), 10_000


def batch(count, *, first=0, key=7, checkpoints=CHECKPOINTS):
    return Batch(key=np.uint64(key), first=first, count=count, sentences=SENTENCES, checkpoints=checkpoints)


def outcomes(runs):
    return np.column_stack([runs.final, runs.success, runs.sentences, runs.timed_out])


def assert_plausible(counts, runs, chances):
    """Each count is within the binomial's central 1 - 2e-7. A chance of 0 or 1 allows only one count."""
    chances = np.clip(chances, 0, 1)
    assert np.minimum(bdtr(counts, runs, chances), bdtrc(counts - 1, runs, chances)).min() > 1e-7, (counts, chances)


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
    for chain in [solution.chain, *([solution.initial_phase.chain] if solution.initial_phase else [])]:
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


@pytest.mark.parametrize("learner", LEARNERS[:-2])
def test_plain_and_compiled_kernels_give_the_same_runs(learner, monkeypatch):
    ways_to_simulate = [simulate for simulate, _ in simulators(solution_of(learner, "noisy"))]
    if learner != "enumerative":
        unlisted = unlisted_twin(scenario_of(learner, "rankings"))
        ways_to_simulate.append(unlisted.learner.simulator(unlisted))
    for simulate in ways_to_simulate:
        found = []
        for way in ("plain", "compiled"):
            monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps, way=way: getattr(kernel, way))
            found.append(simulate(batch(8)))
        assert (outcomes(found[0]) == outcomes(found[1])).all()
        assert np.array_equal(found[0].grammar_at, found[1].grammar_at)


@pytest.mark.parametrize("choices", [{"start": "others"}, {"start": "Max>>NoCoda", "noise": 0.2}])
@pytest.mark.parametrize("learner", [each for each in LEARNERS if str(each).startswith(("tla", "genetic"))])
def test_unlisted_rankings_behave_like_listed_ones(learner, choices):
    listed = replace(scenario_of(learner, "rankings"), **choices)
    runs = listed.learner.simulator(unlisted_twin(listed))(batch(10_000))
    assert_agrees(SolvedChain(listed), runs, listed.space.numbers_of(runs.final))


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_trace_is_a_possible_history(learner):
    solution = solution_of(learner, "noisy")
    events = solution.scenario.learner.trace(solution.scenario, np.uint64(7), SENTENCES, None)
    assert [event.sentence for event in events] == list(range(1, SENTENCES + 1))
    assert [event.held for event in events[1:]] == [event.kept for event in events[:-1]]
    assert events == solution.scenario.learner.trace(solution.scenario, np.uint64(7), SENTENCES, None)
    # A trace takes the very steps of run 0 in the simulator that skips nothing.
    for simulate, _ in list(simulators(solution))[1:][-1:]:
        runs = simulate(batch(1, checkpoints=np.arange(1, SENTENCES + 1)))
        assert [event.success for event in events] == runs.success_at[0].tolist()
        assert all(name in event.kept for name, event in zip(solution.scenario.names_of(runs.grammar_at[0]), events))
