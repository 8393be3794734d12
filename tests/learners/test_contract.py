"""What every learner in the catalogue must do. A new one is tested here without being named."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest
from plain_finite import Patient
from scipy import stats
from situations import SITUATIONS, assert_plausible, rankings

import triggerlab as tl
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.environment import Input
from triggerlab.core.learner import NoChainError
from triggerlab.core.runs import Batch
from triggerlab.grammars.kinds import scenario_type
from triggerlab.learning.catalogue import LEARNERS, learner_class
from triggerlab.learning.driver import driver_for, simulator_for
from triggerlab.learning.needs import learners_for
from triggerlab.learning.tracing import trace
from triggerlab.support.kernels import Kernel

KEY = np.uint64(7)
SENTENCES = 42
CHECKPOINTS = np.array([0, 1, 2, 9, 20])
PLACES = {
    **{name: SITUATIONS[name] for name in ("v2", "awkward", "noisy", "input", "illegal")},
    "unlisted rankings": lambda: {"space": rankings(), "target": "NoCluster,Max,NoCoda", "noise": 0.1},
    "colag": lambda: {"space": tl.load("colag"), "target": "german"},
}


def variants(kind):
    """The learner with its defaults, and with each other choice of each setting that has a few."""
    quick = {"rate": 0.2} if "rate" in get_type_hints(kind) else {}  # so that a few sentences teach something
    yield kind(**quick)
    for field in kind.setting_fields():
        hint = get_type_hints(kind)[field.name]
        choices = (True, False) if hint is bool else get_args(hint) if get_origin(hint) is Literal else ()
        for choice in choices:
            if choice != field.default:
                yield kind(**quick, **{field.name: choice})


def scenario_of(learner, place):
    choices = PLACES[place]()
    space, target = choices["space"], choices.pop("target")
    if not learner.starts_from_grammar:
        choices.pop("start", None)
    return scenario_type(space)(learner=learner, target=target and space.find(target), **choices)


def places_for(learner):
    """The small places that meet its needs or, if none does, colag."""
    needs_list = learner.needs_listing or learner.needs_parameters or learner.further_need(tl.load("ot-metrics"))
    places = [place for place in PLACES if learner.name in learners_for(PLACES[place]()["space"])]
    places = [place for place in places if not (needs_list and place == "unlisted rankings")]
    return [place for place in places if place != "colag"] or places


CASES = [
    pytest.param(scenario_of(learner, place), id=f"{learner.spec} in {place}")
    for name in LEARNERS
    for learner in variants(learner_class(name))
    for place in places_for(learner)
] + [pytest.param(scenario_of(Patient().as_learner(), "noisy"), id="a researcher's own")]
each_case = pytest.mark.parametrize("scenario", CASES)


@pytest.fixture
def plain(monkeypatch):
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.plain)


def batch(count, *, first=0, key=KEY, checkpoints=CHECKPOINTS, values=False):
    return Batch(key=key, first=first, count=count, sentences=SENTENCES, checkpoints=checkpoints, values=values)


def by_rule(scenario):
    return driver_for(scenario.learner, scenario, SENTENCES)


def outcomes(runs):
    columns = [runs.final, runs.success, runs.sentences, runs.timed_out, *runs.details.values()]
    return np.nan_to_num(np.column_stack(columns), nan=-1).tolist()


def test_every_learner_has_somewhere_to_be_tested():
    assert [name for name in LEARNERS if not places_for(learner_class(name)())] == []


@each_case
def test_a_run_depends_only_on_its_key_and_number(scenario):
    for simulate in (by_rule(scenario).simulate, simulator_for(scenario.learner, scenario, SENTENCES)):
        first_part = simulate(batch(5, checkpoints=CHECKPOINTS[:0]))
        assert outcomes(first_part) + outcomes(simulate(batch(14, first=5))) == outcomes(simulate(batch(19)))


@each_case
def test_the_rule_gives_the_same_runs_compiled_and_plain(scenario, monkeypatch):
    found = []
    for way in ("plain", "compiled"):
        monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps, way=way: getattr(kernel, way))
        found.append(outcomes(by_rule(scenario).simulate(batch(3))))
    assert found[0] == found[1]


@each_case
def test_a_run_goes_on_from_its_state(scenario, plain):
    driver = by_rule(scenario)
    whole, run = driver.simulate(batch(1, first=3)), driver.begin(KEY, 3)
    stages = [driver.go_on(run, np.array([until]))[0] for until in (*CHECKPOINTS, SENTENCES)]
    grammars = np.concatenate([whole.grammar_at[0].ravel(), whole.final.ravel()])
    assert np.concatenate([stage.grammars.ravel() for stage in stages]).tolist() == grammars.tolist()


@each_case
def test_a_trace_is_the_first_run_of_the_rule(scenario, plain):
    unstopped = replace(scenario, stopping=False)
    events = trace(scenario.learner, unstopped, KEY, SENTENCES, None)
    runs = by_rule(unstopped).simulate(batch(1, checkpoints=np.arange(1, SENTENCES + 1), values=True))
    assert [event.sentence for event in events] == list(range(1, SENTENCES + 1))
    assert [event.held for event in events[1:]] == [event.kept for event in events[:-1]]
    assert [event.success for event in events] == runs.success_at[0].tolist()
    assert all(name in event.kept for name, event in zip(scenario.names_of(runs.grammar_at[0]), events, strict=True))
    assert {name: [event.values[name] for event in events] for name in events[0].values} == {
        name: column[0].tolist() for name, column in runs.values_at.items()
    }


@each_case
def test_it_hears_an_input_that_changes(scenario, plain):
    first, second = scenario.space.forms[:2]
    changing = replace(scenario, noise=0, input=Input({first: 1}), later=((5, Input({second: 1})),))
    events = trace(scenario.learner, changing, KEY, 8, None)
    assert [event.heard for event in events] == [first] * 5 + [second] * 3


@each_case
def test_accelerations_agree_with_the_rule(scenario):
    count = 4_000 if scenario.learner.compiled else 400
    ruled = by_rule(scenario).simulate(batch(count))
    quick = simulator_for(scenario.learner, scenario, SENTENCES)(batch(count, key=KEY + np.uint64(1)))
    assert list(quick.details) == list(ruled.details)
    checkpoints = [np.column_stack([runs.success_at, np.array(outcomes(runs))]) for runs in (ruled, quick)]
    for ours, theirs in zip(checkpoints[0].T, checkpoints[1].T):
        assert stats.ks_2samp(ours.round(4), theirs.round(4), method="asymp").pvalue > 1e-7
    with suppress(NoChainError):
        shares = SolvedChain(scenario).grammar_shares(SENTENCES)
        assert_plausible(np.bincount(ruled.final, minlength=len(shares)), count, shares)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("space", ["v2", "ot-metrics"])
def test_a_refusal_names_learners_that_work(name, space):
    loaded = tl.load(space)
    options = {"target": "L5" if space == "v2" else ",".join(loaded.constraints), "sentences": 2, "seed": 1}
    if name in learners_for(loaded):
        assert tl.trace(loaded, learner=name, **options).steps.height
    else:
        with pytest.raises(tl.TriggerlabError, match=f"^{name} needs .* Use .*{learners_for(loaded)[-1]}"):
            tl.trace(loaded, learner=name, **options)
