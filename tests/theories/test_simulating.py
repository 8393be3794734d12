"""Learners on decision diagrams, against the listed engine on small random theories."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from random_theories import random_theory
from situations import assert_plausible

import triggerlab as tl
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.environment import Input
from triggerlab.core.runs import Batch
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.theory import speakers
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.sets.flat import members_among
from triggerlab.learning.catalogue import parse_learner
from triggerlab.learning.driver import driver_for
from triggerlab.support.kernels import Kernel

SEEDS = 0, 9, 16, 17  # each has many-valued and suspended parameters


@cache
def both(seed):
    space = theory_space(random_theory(seed, weights=True), "random")
    return space, unlisted_space(space.theory, "random")


def scenarios(seed, spec, **options):
    """The same question of the listed theory and of its diagrams."""
    space, large = both(seed)
    target, options["learner"] = int(space.sizes.argmax()), parse_learner(spec)
    setting = tuple(space.settings[target].tolist())
    return ListedScenario(space=space, target=target, **options), TheoryScenario(space=large, target=setting, **options)


def batch(count, sentences):
    return Batch(key=np.uint64(5), first=0, count=count, sentences=sentences, checkpoints=np.zeros(0, np.int64))


def numbers_of(space, settings):
    number = {setting: place for place, setting in enumerate(map(tuple, space.settings.tolist()))}
    return np.array([number[setting] for setting in map(tuple, settings.tolist())])


def assert_follows_chain(listed, large, runs, sentences):
    final = driver_for(large.learner, large, sentences).simulate(batch(runs, sentences)).final
    counts = np.bincount(numbers_of(listed.space, final), minlength=len(listed.space))
    assert_plausible(counts, runs, SolvedChain(listed).grammar_shares(sentences))


@pytest.fixture
def plain(monkeypatch):
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.plain)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "spec", ["tla", "tla:greedy=no", "tla:propose=any", "tla:propose=parsing", "tla:greedy=no,freeze=P0,until=3"]
)
def test_the_tla_follows_its_exact_chain(seed, spec):
    assert_follows_chain(*scenarios(seed, spec, start="farthest"), runs=20_000, sentences=6)


@pytest.mark.parametrize("seed", SEEDS[2:3])
@pytest.mark.parametrize("spec", ["tla:propose=nearest", "genetic:sample=1,crossover=1"])
def test_other_finite_learners_follow_their_exact_chains(seed, spec, plain):
    assert_follows_chain(*scenarios(seed, spec), runs=600, sentences=4)


def test_a_move_is_drawn_among_more_neighbours_than_could_be_listed():
    dependents = ", ".join(f"D{number}" for number in range(60))
    space = theory_space(f"parameter Root\nparameter {dependents} ; if Root\nS -> a ; if Root\nS -> b", "deep")
    runs = tl.simulate(space, target="Root", start="Root=no", runs=400, seed=1).runs
    settings = np.array([space.find(name) for name in runs["final"]])
    assert runs["success"].all()
    assert_plausible(settings[:, 1:].sum(axis=0), 400, 0.5)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", ["speakers", "foreign"])
def test_noise_is_exact_where_forms_are_few(seed, model):
    heard = []
    for scenario in scenarios(seed, "tla", noise=0.2, noise_model=model):
        forms, chances = scenario.environment.forms, scenario.environment.chances
        heard.append(dict(zip(map(scenario.space.spell_form, forms), chances)))
        assert not scenario.noise_notices
    assert heard[1] == pytest.approx(heard[0])


def test_sampled_noise_is_near_the_exact_and_says_that_it_is_sampled(monkeypatch):
    monkeypatch.setattr(speakers, "_MOST_STRINGS", 1)
    listed, large = scenarios(5, "tla", noise=1)
    exact = dict(zip(map(listed.space.spell_form, listed.background.forms), listed.background.chances))
    sampled = large.other_speakers.chances
    assert set(sampled) <= set(exact)
    assert max(abs(sampled.get(form, 0) - chance) for form, chance in exact.items()) < 0.04
    assert "fixed sample" in " ".join(tl.noise(large.space, target=large.target_name, noise=0.1, runs=1).notices)


def test_without_a_target_success_is_to_fit_the_last_input():
    space, large = both(SEEDS[0])
    first, last = (Input(dict.fromkeys(space.language(name), 1)) for name in (space.names[0], space.names[-1]))
    options = {"target": None, "learner": parse_learner("tla"), "input": first, "later": ((5, last),)}
    expected = ListedScenario(space=space, **options).goal
    goal = TheoryScenario(space=large, **options).goal
    assert members_among(large.sets, goal, space.settings).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "spec",
    [
        "variational:rate=0.3,threshold=0.1",
        "variational:rate=0.3,threshold=0.1,irrelevant=0,ambiguous=0.5,illegal=redraw",
        "expectation:rate=0.5,threshold=0.1",
        "waiting",
    ],
)
def test_weight_learners_do_just_as_in_the_listed_space(seed, spec, plain):
    """They use their random numbers alike in both, so every run is the same."""
    listed, large = scenarios(seed, spec, start="P0=v1:0.6")
    expected, found = (driver_for(each.learner, each, 40).simulate(batch(4, 40)) for each in (listed, large))
    assert numbers_of(listed.space, found.final).tolist() == expected.final.tolist()
    assert (found.sentences.tolist(), found.success.tolist()) == (
        expected.sentences.tolist(),
        expected.success.tolist(),
    )
    for name, column in expected.details.items():
        np.testing.assert_allclose(found.details[name], column, atol=1e-9)


def test_a_job_is_the_same_after_pickling_and_on_any_number_of_workers(plain):
    """A cluster's workers, and a resumed job, build their own diagrams."""
    _, large = scenarios(SEEDS[0], "tla", noise=0.3, start="farthest")
    sent = pickle.loads(pickle.dumps(large))
    assert sent.space.sets is not large.space.sets
    here, there = (driver_for(each.learner, each, 10).simulate(batch(20, 10)).final for each in (large, sent))
    assert here.tolist() == there.tolist()
    options = {"target": large.target_name, "noise": 0.3, "runs": 20, "sentences": 10, "seed": 1}
    assert tl.simulate(large.space, workers=1, **options).runs.equals(
        tl.simulate(large.space, workers=3, **options).runs
    )


class Scout(tl.RuleLearner):
    def step(self, space, state, form):
        menders = [] if space.licenses(state, form) else space.neighbours(state)
        menders = [grammar for grammar in menders if space.licenses(grammar, form)]
        return {grammar: 1 / len(menders) for grammar in menders} or {state: 1}


def test_a_researchers_rule_follows_its_exact_chain():
    listed, large = (replace(each, learner=Scout().as_learner()) for each in scenarios(SEEDS[1], "tla"))
    assert_follows_chain(listed, large, runs=1_000, sentences=3)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("tla:propose=smallest", "size of its language"), ("ndl", "13 parameters"), ("bayes", "every grammar listed")],
)
def test_a_learner_with_no_meaning_there_is_refused_with_the_cause(spec, cause):
    with pytest.raises(tl.TriggerlabError, match=f"{cause}.* Use tla, genetic, variational, expectation or waiting"):
        tl.simulate("forty", learner=spec)


def test_runs_can_be_confined_between_two_sets():
    _, large = scenarios(SEEDS[0], "tla:greedy=no")
    sets = large.space.sets
    starts, until = sets.fitting({0: 0}) & ~large.consistent, sets.fitting({0: 1})
    part = large.running(starts=starts, until=until)
    first, last = (driver_for(part.learner, part, count).simulate(batch(500, count)) for count in (0, 50))
    assert members_among(sets, starts, first.final).all()
    assert members_among(sets, until, last.final).tolist() == last.success.tolist() == (~last.timed_out).tolist()
    assert last.success.any()
