"""What every learner in the catalogue must do. A new one is tested here without being named.

`test_accelerations.py` holds the quicker paths to these rules.
"""

from dataclasses import replace
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest
from plain_finite import Patient
from situations import PLACES, assert_plausible, scenario_in

import triggerlab as tl
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.environment import Input
from triggerlab.core.learner import Learner, NoChainError
from triggerlab.core.runs import Batch
from triggerlab.learning.catalogue import LEARNERS, learner_class
from triggerlab.learning.driver import driver_for
from triggerlab.learning.needs import learners_for, unmet_need
from triggerlab.learning.tracing import trace
from triggerlab.support.kernels import Kernel

KEY = np.uint64(7)
SENTENCES = 42
CHECKPOINTS = np.array([0, 1, 2, 9, 20])
OTHER_NUMBERS = {"neutral": 0.3, "memory": 1, "hypotheses": 2, "population": 3, "sample": 1, "threshold": 0.2}
OTHER_NUMBERS |= {"batch": 2, "ambiguous": 0.5, "error": 0.0, "slow": 0.1, "plasticity": 0.5, "noise": 1.0}
SMALL_PLACES = "v2", "awkward", "noisy", "input", "illegal", "unlisted rankings", "theory"


def variants(kind):
    """The learner with its defaults, with each other choice of each setting that has a few, and with other numbers."""
    quick = {"rate": 0.2} if "rate" in get_type_hints(kind) else {}  # so that a few sentences teach something
    yield kind(**quick)
    for field in kind.setting_fields():
        hint = get_type_hints(kind)[field.name]
        choices = (True, False) if hint is bool else get_args(hint) if get_origin(hint) is Literal else ()
        for choice in choices:
            if choice != field.default:
                yield kind(**quick, **{field.name: choice})
    numbers = {name: value for name, value in OTHER_NUMBERS.items() if name in get_type_hints(kind)}
    if numbers:
        yield kind(**quick, **numbers)


def places_for(learner):
    """The small places that meet its needs or, if none does, colag."""
    needs_list = unmet_need(learner, tl.load("ot-metrics"))
    places = [place for place in (*SMALL_PLACES, "colag") if not unmet_need(learner, PLACES[place]()["space"])]
    places = [place for place in places if not (needs_list and place == "unlisted rankings")]
    return [place for place in places if place != "colag"] or places


CASES = [
    pytest.param(scenario_in(place, learner), id=f"{learner.spec} in {place}")
    for name in LEARNERS
    for learner in variants(learner_class(name))
    for place in places_for(learner)
] + [pytest.param(scenario_in("noisy", Patient().as_learner()), id="a researcher's own")]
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
    simulate = by_rule(scenario).simulate
    first_part = simulate(batch(2, checkpoints=CHECKPOINTS[:0]))
    assert outcomes(first_part) + outcomes(simulate(batch(3, first=2))) == outcomes(simulate(batch(5)))


@each_case
def test_a_run_keeps_nothing_of_the_one_before(scenario, plain):
    """The runs are too short to overwrite what `begin` forgets to reset."""
    simulate, short = by_rule(scenario).simulate, replace(batch(8, checkpoints=CHECKPOINTS[:0]), sentences=1)
    alone = [outcomes(simulate(replace(short, first=run, count=1)))[0] for run in range(short.count)]
    assert alone == outcomes(simulate(short))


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


def has_chain(scenario):
    try:
        return bool(scenario.learner.process(scenario))
    except NoChainError:
        return False


@pytest.mark.parametrize("name", [name for name in LEARNERS if learner_class(name).process is not Learner.process])
def test_the_rule_follows_the_exact_chain(name):
    scenarios = [scenario for case in CASES for scenario in case.values if scenario.learner.name == name]
    scenarios = list(filter(has_chain, scenarios))
    assert scenarios
    for scenario in scenarios:
        shares, final = SolvedChain(scenario).grammar_shares(SENTENCES), by_rule(scenario).simulate(batch(20_000)).final
        assert_plausible(np.bincount(final, minlength=len(shares)), len(final), shares)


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
