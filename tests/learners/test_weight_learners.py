"""The weight learners against plain readings of their definitions, and against closed forms."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import plain_weights as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_spaces import random_space, syllable_rankings

import triggerlab as tl
from triggerlab.core.environment import Input
from triggerlab.core.learner import Batch
from triggerlab.core.parameters import Parameter
from triggerlab.learners.catalogue import parse_learner
from triggerlab.learners.weights.cohort import WASTED
from triggerlab.learners.weights.columns import SettingTime, setting_order
from triggerlab.learners.weights.drawing import draw_grammar, new_room
from triggerlab.learners.weights.history import MOST_EVENTS, order_in_trace
from triggerlab.learners.weights.tree import equal_weights, tree_of
from triggerlab.spaces.kinds import as_listed
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.spaces.listed.space import Space, licensing
from triggerlab.spaces.listed.speakers import community
from triggerlab.support.errors import TooLargeError, TriggerlabError

KEY = np.uint64(2**63 + 11)


def listed(settings, languages):
    """A space of binary parameters, with a string of one-letter forms for each setting."""
    forms = sorted(set("".join(languages)))
    pairs = np.array([(grammar, forms.index(form)) for grammar, own in enumerate(languages) for form in own])
    return Space(
        name="listed",
        parameters=tuple(Parameter(f"P{number + 1}") for number in range(len(settings[0]))),
        settings=np.array(settings, np.int16),
        names=[f"G{number + 1}" for number in range(len(settings))],
        forms=forms,
        licensed=licensing(*pairs.T, (len(settings), len(forms))),
    )


def opposites(parameters):
    return listed([[0] * parameters, [1] * parameters], ["ab", "bc"])


# P3 is suspended when P1 = 0, P4 drifts in some grammars only, and three settings are illegal.
RAGGED = listed(
    [[0, 0, -1, 0], [0, 0, -1, 1], [0, 1, -1, 0], [1, 0, 0, 0], [1, 0, 0, 1], [1, 0, 1, 1], [1, 1, 0, 0], [1, 1, 1, 0]],
    ["ab", "ab", "bcd", "acd", "acd", "cde", "abe", "ae"],
)
# Once P1 is set, no form tells against P2 and P3, but both drift only where both are 0: they can wander to a stop.
WANDERING = listed([[0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 1, 1], [1, -1, -1]], ["a", "a", "a", "ab", "c"])
MANY_VALUED = tl.define_space(
    "many",
    {"a": [0, 1, 2], "b": [0, 1], "c": [0, 1, 2, 3], "only": ["one"]},
    lambda s: {f"a{s['a']}": 3, f"b{s['b']}": 1, f"c{(s['c'] or 0) // 2}": 2},
    legal=lambda s: (s["a"], s["b"]) != (2, 0),
    suspended=lambda s: ["c"] if s["a"] == 1 else [],
)
# Few settings are legal, so draws come from a census.
SPARSE = tl.define_space(
    "sparse",
    {"a": [0, 1, 2], "b": [0, 1, 2], "c": [0, 1, 2], "d": [0, 1]},
    lambda s: [f"a{s['a']}", f"b{s['b']}", f"d{s['d']}"],
    legal=lambda s: len({s["a"], s["b"], s["c"]}) == 3,
    suspended=lambda s: ["d"] if s["a"] == 1 else [],
)


def scenario(space, spec, target=0, **conditions):
    space = tl.load(space) if isinstance(space, str) else space
    return ListedScenario(space=space, learner=parse_learner(spec), target=target, **conditions)


def simulate(case, runs, sentences, checkpoints=(), first=0):
    batch = Batch(key=KEY, first=first, count=runs, sentences=sentences, checkpoints=np.array(checkpoints, np.int64))
    return case.learner.simulator(case)(batch)


def trace(case, sentences=0, hear=None):
    return case.learner.trace(case, KEY, sentences, None if hear is None else np.array(hear))


def assert_same_means(ours, theirs):
    error = np.vstack([ours, theirs]).std(axis=0) * np.sqrt(1 / len(ours) + 1 / len(theirs))
    assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4.5 * error + 1e-9).all()


def features(space, weights, final, sentences, set_at):
    flat = np.hstack(weights)
    return np.column_stack([flat, flat**2, np.eye(len(space))[final], sentences, np.nan_to_num(set_at, nan=-1)])


FOREIGN = Input({"a": 3, "d": 2, "e": 1, "zzz": 1})


@pytest.mark.parametrize(
    ("space", "spec", "target", "conditions"),
    [
        ("v2", "variational:rate=0.1", 4, {}),
        ("v2", "variational:rate=0.1,penalty=yes,batch=3", 4, {"noise": 0.1}),
        (RAGGED, "variational:rate=0.1,threshold=0.1", 3, {}),
        (RAGGED, "variational:rate=0.2,batch=2", 0, {}),
        ("stress-qi", "variational:rate=0.4,threshold=0", 3, {}),
        (RAGGED, "variational:rate=0.1,penalty=yes,threshold=0.2", None, {"input": FOREIGN}),
        (RAGGED, "variational:rate=0.6,penalty=yes,threshold=0.1", 2, {}),
        (MANY_VALUED, "variational:rate=0.1,threshold=0.1", 1, {}),
        (MANY_VALUED, "variational:rate=0.2,penalty=yes,batch=2", 8, {}),
        (SPARSE, "variational:rate=0.03", 1, {}),
        (SPARSE, "variational:rate=0.3,penalty=yes,threshold=0", 4, {}),
        (as_listed(syllable_rankings()), "variational:rate=0.1", 0, {}),
        (RAGGED, "expectation:threshold=0.1", None, {"input": FOREIGN}),
        (MANY_VALUED, "expectation", 1, {"noise": 0.2}),
    ],
)
def test_runs_are_distributed_as_the_definition_says(space, spec, target, conditions):
    case = scenario(space, spec, target, **conditions)
    ours, theirs = simulate(case, 8_000, 80), plain.simulate(case, 1_000, 80, seed=1)
    set_at = np.column_stack([ours.details[f"set {parameter.name}"] for parameter in case.space.parameters])
    weights = plain.weights_in(case.space, ours.details, "weight ")
    assert_same_means(
        features(case.space, weights, ours.final, ours.sentences, set_at),
        features(case.space, theirs.weights, theirs.final, theirs.sentences, theirs.set_at),
    )


@pytest.mark.parametrize("parameters", [1, 5, 14, 24])
def test_penalty_tends_to_the_two_grammar_closed_form(parameters):
    """With more parameters than one, all but two settings are illegal, and both are drawn by a product of weights."""
    heard = Input({"a": 0.3, "b": 0.6, "c": 0.1})  # G1 fails on 0.1 of it and G2 on 0.3
    runs = simulate(scenario(opposites(parameters), "variational:penalty=yes,rate=0.01", input=heard), 200, 1_500)
    first = 1 - runs.details["weight P1=1"]
    # At rest, the rewards and penalties that favour G1 make up the share `first` of all updates.
    drawn = 1 / (1 + (1 / first - 1) ** parameters)
    assert (0.9 * drawn + 0.3 * (1 - drawn) - first).mean() == pytest.approx(0, abs=0.012)
    if parameters == 1:
        assert first.mean() == pytest.approx(0.3 / (0.1 + 0.3), abs=0.012)


@pytest.mark.parametrize("rare", ["a", "c"])
def test_the_closed_form_holds_near_0_and_1(rare):
    heard = Input({"a": 0.5, "c": 0.5, "b": 0.5 - 5e-5} | {rare: 5e-5})
    runs = simulate(scenario(opposites(1), "variational:penalty=yes,threshold=0", input=heard), 2_000, 40_000)
    weight = runs.details["weight P1=1"]
    assert (1 - weight if rare == "a" else weight).mean() == pytest.approx(5e-5 / (0.5 + 5e-5), rel=0.2)


@pytest.mark.parametrize("spec", ["variational:", "variational:rate=0.6,", "expectation:"])
@pytest.mark.parametrize("target", [0, 1])
def test_weights_neither_stick_nor_turn_denormal(spec, target):
    space = listed([[0], [1]], ["a", "b"])
    weight = simulate(scenario(space, f"{spec}threshold=0", target), 16, 120_000).details["weight P1=1"]
    assert weight == pytest.approx(target, abs=1e-15)
    assert (weight > 1e-21).all()


@pytest.mark.parametrize("spec", ["variational:rate=0.05", "variational:rate=0.1,penalty=yes", "expectation:rate=0.2"])
@pytest.mark.parametrize(("space", "target"), [(WANDERING, 0), (RAGGED, 3), (MANY_VALUED, 1), ("stress", 5)])
def test_runs_stop_at_the_first_sentence_that_meets_the_rule(space, target, spec):
    case = scenario(space, f"{spec},threshold=0.15", target)
    drifts, limit = plain.drifting(case.space), 150
    whole = simulate(case, 32, limit, checkpoints=range(limit + 1))
    simulator, set_at = case.learner.simulator(case), np.nan
    for sentence in range(limit + 1):
        part = simulator(Batch(key=KEY, first=0, count=32, sentences=sentence, checkpoints=np.zeros(0, np.int64)))
        weights = plain.weights_in(case.space, part.details, "weight ")
        chances, settled = plain.chances(case.space, weights), plain.are_set(weights, 0.15)
        set_at = np.where(settled, np.fmin(set_at, sentence), np.nan)
        assert np.allclose(chances[np.arange(32), part.final], chances.max(axis=1), rtol=1e-9, atol=0)
        assert (part.final == whole.grammar_at[:, sentence]).all()
        stopped = (whole.sentences <= sentence) & ~whole.timed_out
        assert ((settled | drifts[part.final]).all(axis=1) == stopped).all()
    for parameter, times in zip(case.space.parameters, set_at.T):
        np.testing.assert_array_equal(whole.details[f"set {parameter.name}"], times)


@given(st.integers(0, 10**6))
def test_expectation_moves_to_the_posterior_by_brute_force(seed):
    space = random_space(seed)
    hear = np.random.default_rng(seed).integers(space.outside + 1, size=12)
    weights, events = plain.equal(space, 1), trace(scenario(space, "expectation:rate=0.3,threshold=0"), hear=hear)
    assert [event.heard for event in events] == [space.spell_form(form) for form in hear]
    for form, event in zip(hear, events):
        weights = plain.moved(weights, plain.posteriors(space, weights, plain.parses(space)[None, :, form]), 0.3)
        assert np.hstack(plain.weights_in(space, event.values)) == pytest.approx(np.hstack(weights), abs=1e-12)


def test_expectation_heeds_a_form_whose_chance_underflows():
    events = trace(scenario(opposites(40), "expectation:rate=0.5,threshold=0"), hear=[0] * 80 + [2])
    assert list(events[-2].values.values()) == pytest.approx([0] * 40, abs=1e-19)
    assert list(events[-1].values.values()) == pytest.approx([0.5] * 40)


@pytest.mark.parametrize("spec", ["variational:rate=0.02", "variational:rate=0.6,batch=2", "expectation"])
@pytest.mark.parametrize("space", [RAGGED, opposites(11), SPARSE], ids=["ragged", "opposites", "sparse"])
def test_a_run_depends_on_its_number_alone(space, spec):
    case = scenario(space, spec)
    whole, part = simulate(case, 70, 600), simulate(case, 9, 600, checkpoints=[0, 7, 7, 200, 600], first=50)
    assert len(set(whole.sentences)) > 3
    assert (part.final == whole.final[50:59]).all()
    assert (part.sentences == whole.sentences[50:59]).all()
    assert (part.success_at[:, -1] == part.success).all()
    for name, column in part.details.items():
        np.testing.assert_array_equal(column, whole.details[name][50:59])


def test_dropping_the_parameters_that_are_gone_changes_no_other_run():
    case = scenario("stress-qi", "variational:rate=0.05,threshold=0", 3)
    whole = simulate(case, 40, 900).details
    gone = sum(abs(column - 0.5) == 0.5 for name, column in whole.items() if name.startswith("weight"))
    assert len(set(gone)) > 2
    for run in range(40):
        alone = simulate(case, 1, 900, first=run).details
        np.testing.assert_equal(alone, {name: column[run : run + 1] for name, column in whole.items()})


def test_ties_between_grammars_are_broken_evenly():
    counts = np.bincount(simulate(scenario("v2", "variational"), 4_000, 0).final, minlength=8)
    assert counts == pytest.approx([500] * 8, abs=90)


def test_an_old_census_draws_by_the_present_weights():
    tree, stream = tree_of(SPARSE), np.arange(1, 5, dtype=np.uint64)
    room, notes = new_room(tree), np.zeros(5, np.int64)
    room, notes[WASTED] = room._replace(attempts=10**9), 10**9  # one census, and never another
    weights = np.array([0.6, 0.3, 0.1, 0.2, 0.2, 0.6, 0.3, 0.5, 0.2, 0.8, 0.2, 1])
    with np.errstate(over="ignore"):
        draw_grammar(tree, room, equal_weights(tree), notes, stream)
        counts = np.bincount([draw_grammar(tree, room, weights, notes, stream) for _ in range(2_000)])
    chances = weights[tree.slots].prod(axis=1)
    expected = 2_000 * chances / chances.sum()
    assert (abs(counts - expected) < 4 * np.sqrt(expected)).all()


def test_weights_piled_on_illegal_settings_do_not_hang():
    one_hot = listed(np.eye(12, dtype=int), list("abcdefghijkl"))
    runs = simulate(scenario(one_hot, "variational:penalty=yes,rate=1,threshold=0"), 20, 500)
    assert (runs.sentences == 500).all()
    assert not runs.timed_out.any()


@pytest.mark.parametrize("spec", ["variational:rate=0.05", "expectation"])
def test_noise_and_populations_are_heard_to_the_end(spec):
    clean = scenario("v2", spec, 4)
    assert simulate(clean, 20, 3_000).sentences.max() < 3_000
    for case in clean.at_noise(0.001), replace(clean, heard=community(clean.space, np.eye(8)[4])):
        runs = simulate(case, 20, 3_000)
        assert (runs.sentences == 3_000).all()
        assert (runs.final == 4).any()
        assert not runs.timed_out.any()


def test_a_variational_trace_tells_what_happened():
    case = scenario("v2", "variational:rate=0.05,penalty=yes", 4)
    events, before = trace(case, 200), np.full(3, 0.5)
    assert [event.sentence for event in events] == list(range(1, len(events) + 1))
    assert [event.held for event in events[1:]] == [event.kept for event in events[:-1]]
    for event in events:
        licensed, values = (
            case.space.licenses(event.tried, event.heard),
            case.space.settings[case.space.find(event.tried)],
        )
        assert case.space.licenses("L5", event.heard)
        assert ("gain weight" in event.why) == licensed
        before = before + 0.05 * ((values if licensed else 1 - values) - before)
        assert list(event.values.values()) == pytest.approx(before)


def test_a_long_trace_is_thinned_but_ends_where_the_learner_stops():
    case = scenario("v2", "variational:rate=0.004", 4)
    events = trace(case, 10**12)
    times, order = [event.sentence for event in events], order_in_trace(events)
    assert MOST_EVENTS / 2 <= len(events) <= MOST_EVENTS
    assert set(np.diff(times[:-1])) == {times[0]} != {1}
    assert "now set" in events[-1].why
    assert [row.sentences for row in order] == sorted(row.sentences for row in order)
    assert order[-1].sentences == times[-1]
    assert "now set" not in trace(case, times[-1] - 1)[-1].why


def test_a_learner_with_nothing_to_set_stops_at_once():
    case = scenario(listed([[0], [1]], ["a", "a"]), "variational")
    assert not simulate(case, 5, 100).sentences.any()
    assert [(event.sentence, event.success) for event in trace(case, 100)] == [(0, True)]


def test_the_order_counts_an_unset_parameter_as_last():
    details = {"set A": [1, np.nan, np.nan], "set B": [np.nan] * 3, "set C": [50, 70, 90], "weight C=1": [1, 1, 1]}
    assert setting_order(details) == [SettingTime("C", 1, 70), SettingTime("A", 1 / 3, 1), SettingTime("B", 0, None)]


@pytest.mark.parametrize("spec", ["variational:rate=0", "variational:batch=0", "expectation:threshold=0.5"])
def test_senseless_settings_are_refused(spec):
    with pytest.raises(TriggerlabError, match="must be"):
        parse_learner(spec)


def test_a_start_from_a_grammar_is_refused():
    with pytest.raises(TriggerlabError, match="--start random"):
        simulate(scenario("v2", "expectation", start="L1"), 1, 1)


def test_a_vast_and_sparse_space_is_refused():
    settings = np.zeros((9_880, 40), int)
    np.put_along_axis(settings, np.array(list(combinations(range(40), 3))), 1, axis=1)
    with pytest.raises(TooLargeError, match="gla"):
        simulate(scenario(listed(settings, "a" * len(settings)), "variational"), 1, 1)
