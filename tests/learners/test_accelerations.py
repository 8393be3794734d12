"""Each acceleration gives runs that are distributed as its learner's rule gives them.

A case names the path that must run, so the driver is never compared with itself.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from plain_finite import Patient
from situations import PLACES, scenario_in

import triggerlab as tl
from triggerlab.commands.shared.loading import load_learner
from triggerlab.core.learner import Learner
from triggerlab.core.runs import Batch
from triggerlab.learning.catalogue import LEARNERS, learner_class
from triggerlab.learning.driver import driver_for, simulator_for
from triggerlab.support.kernels import Kernel

RUNS = 40_000  # two shares that differ by two points are then told apart
SENTENCES = 30
CHECKPOINTS = np.array([0, 1, 2, 9, 20])

# A path is known by a class among its kernel's arguments.
JUMPS, SKIPPING, THEORY_JUMPS, BITWISE = "_Jumps", "SkippingRule", "JumpingRule", "BitwiseTables"
TABLE_LANES, DIAGRAM_LANES, VALUED_LANES = "DiceTable", "DiceDiagram", "ValuedWeights"
PATHS = {JUMPS, SKIPPING, THEORY_JUMPS, BITWISE, TABLE_LANES, DIAGRAM_LANES, VALUED_LANES}

BY_TRIGGERS = "variational:rate=0.2,threshold=0.15,irrelevant=0.25,ambiguous=0.5"
CASES = [
    ("tla", "v2", JUMPS),
    ("tla:neutral=0.3,freeze=a,until=3", "noisy", JUMPS),
    ("tla:propose=parsing", "input", JUMPS),
    ("enumerative", "awkward", JUMPS),
    ("tla", "changing", SKIPPING),
    ("tla:memory=2", "v2", SKIPPING),
    ("tla:hypotheses=2,freeze=a,until=3", "noisy", SKIPPING),
    ("tla:hypotheses=2,memory=1,neutral=0.5,propose=any", "input", SKIPPING),
    ("tla", "theory", THEORY_JUMPS),
    ("tla:freeze=Order,until=5", "noisy theory", THEORY_JUMPS),
    ("tla", "wide theory", THEORY_JUMPS),
    ("genetic", "illegal", BITWISE),
    ("genetic:sample=2,mutation=0.6,crossover=0.9", "illegal", BITWISE),
    ("variational:rate=0.2,threshold=0.1", "v2", TABLE_LANES),
    ("variational:rate=0.3,penalty=yes,batch=2,illegal=redraw", "illegal", TABLE_LANES),
    (BY_TRIGGERS, "v2", TABLE_LANES),
    ("variational:rate=0.2,penalty=yes,irrelevant=0", "changing", TABLE_LANES),
    ("variational:rate=0.2,threshold=0.2", "awkward", VALUED_LANES),
    ("variational:rate=0.3,penalty=yes,batch=2,illegal=redraw", "noisy", VALUED_LANES),
    (f"{BY_TRIGGERS},penalty=yes", "input", VALUED_LANES),
    ("variational:rate=0.2,threshold=0.2", "wide theory", DIAGRAM_LANES),
    (f"{BY_TRIGGERS},penalty=yes,batch=2,illegal=redraw", "changing theory", DIAGRAM_LANES),
]
each_case = pytest.mark.parametrize(("spec", "place", "path"), CASES)


@cache
def scenario_of(spec, place):
    return scenario_in(place, load_learner(spec))


@cache
def quick_simulator(spec, place):
    return simulator_for(scenario_of(spec, place).learner, scenario_of(spec, place), SENTENCES)


def batch(count, *, first=0, key=7, checkpoints=CHECKPOINTS):
    return Batch(key=np.uint64(key), first=first, count=count, sentences=SENTENCES, checkpoints=checkpoints)


def by_rule(scenario, count=RUNS):
    return driver_for(scenario.learner, scenario, SENTENCES).simulate(batch(count, key=8))


def class_names(values):
    return {name for each in values if isinstance(each, tuple) for name in {type(each).__name__, *class_names(each)}}


def paths_taken(simulate, monkeypatch):
    arguments = []

    def for_work(kernel, steps):
        return lambda *given: arguments.append(given) or kernel.plain(*given)

    with monkeypatch.context() as patch:
        patch.setattr(Kernel, "for_work", for_work)
        simulate(batch(1))
    return class_names(arguments) & PATHS


def outcomes(runs):
    columns = [runs.final, runs.success, runs.sentences, runs.timed_out, *runs.details.values()]
    return np.nan_to_num(np.column_stack(columns), nan=-1)


def largest_difference(ours, theirs):
    """In standard errors, over the share of runs that are at most each decile of each thing that is recorded."""
    assert list(ours.details) == list(theirs.details)
    tables = [np.column_stack([outcomes(runs), runs.success_at, runs.grammar_at[:, -2]]) for runs in (ours, theirs)]
    largest = 0
    for one, other in zip(*(np.sort(table.T) for table in tables)):
        # Lanes have 32-bit weights, so a bound stands a little above any weight that many runs share.
        bounds = np.append(one[:: len(one) // 10], other[:: len(other) // 10]) + 1.2345e-5
        counts = one.searchsorted(bounds), other.searchsorted(bounds)
        pooled = sum(counts) / (len(one) + len(other))
        error = np.sqrt(pooled * (1 - pooled) * (1 / len(one) + 1 / len(other))) + 1e-12
        largest = max(largest, (abs(counts[0] / len(one) - counts[1] / len(other)) / error).max())
    return largest


def test_every_path_and_every_learner_that_has_one_is_tested():
    quickened = {name for name in LEARNERS if learner_class(name).accelerated is not Learner.accelerated}
    assert {spec.partition(":")[0] for spec, _, _ in CASES} == quickened
    assert {path for _, _, path in CASES} == PATHS


@each_case
def test_it_agrees_with_the_rule(spec, place, path, monkeypatch):
    scenario, simulate = scenario_of(spec, place), quick_simulator(spec, place)
    assert paths_taken(simulate, monkeypatch) == {path}
    assert paths_taken(driver_for(scenario.learner, scenario, SENTENCES).simulate, monkeypatch) == set()
    count = RUNS // 4 if place == "wide theory" else RUNS
    assert largest_difference(simulate(batch(count)), by_rule(scenario, count)) < 5


@pytest.mark.parametrize(
    ("spec", "place", "other"),
    [
        ("tla:neutral=0.3,freeze=a,until=3", "noisy", {"until": 4}),
        ("tla:memory=2", "v2", {"memory": 3}),
        ("tla:freeze=Order,until=5", "noisy theory", {"until": 7}),
        ("genetic", "illegal", {"mutation": 0.36}),
        (BY_TRIGGERS, "v2", {"ambiguous": 0.52}),
    ],
)
def test_the_comparison_tells_a_slightly_different_learner_apart(spec, place, other):
    scenario = scenario_of(spec, place)
    different = replace(scenario, learner=replace(scenario.learner, **other))
    assert largest_difference(quick_simulator(spec, place)(batch(RUNS)), by_rule(different)) > 5


@each_case
def test_a_run_depends_only_on_its_key_and_number(spec, place, path):
    simulate = quick_simulator(spec, place)
    whole = outcomes(simulate(batch(40)))
    parts = simulate(batch(1, checkpoints=CHECKPOINTS[:0])), simulate(batch(39, first=1))
    np.testing.assert_array_equal(np.vstack([outcomes(part) for part in parts]), whole)
    assert (outcomes(simulate(batch(40, key=8))) != whole).any()


@each_case
def test_it_gives_the_same_runs_compiled_and_plain(spec, place, path, monkeypatch):
    simulate, found = quick_simulator(spec, place), []
    for way in ("plain", "compiled"):
        monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps, way=way: getattr(kernel, way))
        found.append(outcomes(simulate(batch(3 if place == "wide theory" else 18))))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(
    ("spec", "place"),
    [
        ("variational:rate=0.00001", "v2"),
        ("variational:irrelevant=0.01", "v2"),
        ("variational:rate=0.6", "v2"),
        ("variational", "theory"),
        ("tla:neutral=0.5", "theory"),
        ("tla:memory=1", "theory"),
        ("tla", "changing theory"),
        ("genetic:population=3", "illegal"),
        ("enumerative", "changing"),
    ],
)
def test_the_rule_serves_where_an_acceleration_would_be_wrong(spec, place, monkeypatch):
    assert paths_taken(quick_simulator(spec, place), monkeypatch) == set()


def test_a_researchers_rule_jumps_along_its_chain(monkeypatch):
    scenario = scenario_in("noisy", Patient().as_learner())
    simulate = simulator_for(scenario.learner, scenario, SENTENCES)
    assert paths_taken(simulate, monkeypatch) == {JUMPS}
    assert largest_difference(simulate(batch(RUNS)), by_rule(scenario, 3_000)) < 5


class Reward(tl.WeightLearner):
    """Yang's rule, as a researcher would write it."""

    def learn(self, child, form, stream):
        child.draw_setting(stream)
        if child.licenses(child.drawn, form):
            for parameter, value in enumerate(child.drawn):
                child.move_toward(parameter, value, self.rate)


def test_a_researchers_weights_agree_with_the_lanes(monkeypatch):
    lanes = quick_simulator("variational:rate=0.2,threshold=0.1", "v2")
    assert paths_taken(lanes, monkeypatch) == {TABLE_LANES}
    own = scenario_in("v2", Reward(rate=0.2, threshold=0.1).as_learner())
    assert largest_difference(lanes(batch(RUNS)), by_rule(own)) < 5


def test_a_trapped_learner_costs_nothing_in_a_theory():
    space = PLACES["theory"]()["space"]
    runs = tl.simulate(space, target="Order=left", start="Order=left,Topic", runs=2, sentences=10**15, seed=1).runs
    assert runs["timed_out"].all()
