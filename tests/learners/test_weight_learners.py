"""The weight learners against plain readings of their definitions, and against closed forms."""

from dataclasses import replace

import numpy as np
import plain_weights as plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_spaces import random_space, syllable_rankings

import triggerlab as tl
from triggerlab.analyses.setting_order import setting_order
from triggerlab.core.environment import Input
from triggerlab.core.favoured import first_weights
from triggerlab.core.parameters import Parameter
from triggerlab.core.runs import Batch
from triggerlab.core.weight_columns import weights_in
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.listed.space import Space, licensing
from triggerlab.grammars.listed.speakers import community
from triggerlab.learning import tracing
from triggerlab.learning.catalogue import parse_learner
from triggerlab.learning.driver import driver_for, simulator_for
from triggerlab.support.errors import TriggerlabError

KEY = np.uint64(2**63 + 11)


def listed(rows, languages):
    """A space of binary parameters, with a string of one-letter forms for each setting."""
    forms = sorted(set("".join(languages)))
    pairs = np.array([(grammar, forms.index(form)) for grammar, own in enumerate(languages) for form in own])
    return Space(
        name="listed",
        parameters=tuple(Parameter(f"P{number + 1}") for number in range(len(rows[0]))),
        settings=np.array(rows, np.int16),
        names=[f"G{number + 1}" for number in range(len(rows))],
        forms=forms,
        licensed=licensing(*pairs.T, (len(rows), len(forms))),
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
# Few settings are legal, and which values are open to `b` depends on `a`.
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
    return simulator_for(case.learner, case, sentences)(batch)


def trace(case, sentences=0, hear=None):
    return tracing.trace(case.learner, case, KEY, sentences, None if hear is None else np.array(hear))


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
        (SPARSE, "variational:rate=0.1,threshold=0.1", 1, {}),
        (SPARSE, "variational:rate=0.6,threshold=0.1,penalty=yes", 1, {}),
        (RAGGED, "variational:rate=0.1,threshold=0.1,illegal=redraw", 3, {}),
        (SPARSE, "variational:rate=0.1,penalty=yes,illegal=redraw", 1, {}),
        (SPARSE, "variational:rate=0.6,penalty=yes,illegal=redraw", 1, {}),
        (RAGGED, "expectation:illegal=redraw", 3, {}),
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
    """With more parameters than one, all but two settings are illegal, and redrawing multiplies their weights."""
    heard = Input({"a": 0.3, "b": 0.6, "c": 0.1})  # G1 fails on 0.1 of it and G2 on 0.3
    spec = "variational:penalty=yes,rate=0.01"
    in_order = simulate(scenario(opposites(parameters), spec, input=heard), 200, 1_500)
    assert 1 - in_order.details["weight P1=1"].mean() == pytest.approx(0.3 / (0.1 + 0.3), abs=0.012)

    runs = simulate(scenario(opposites(parameters), f"{spec},illegal=redraw", input=heard), 200, 1_500)
    first = 1 - runs.details["weight P1=1"]
    # At rest, the rewards and penalties that favour G1 make up the share `first` of all updates.
    drawn = 1 / (1 + (1 / first - 1) ** parameters)
    assert (0.9 * drawn + 0.3 * (1 - drawn) - first).mean() == pytest.approx(0, abs=0.012)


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
@pytest.mark.parametrize(
    ("space", "target"), [(WANDERING, 0), (RAGGED, 3), (MANY_VALUED, 1), (SPARSE, 1), ("stress-qi", 5)]
)
def test_runs_stop_at_the_first_sentence_that_meets_the_rule(space, target, spec):
    case = scenario(space, f"{spec},threshold=0.15", target)
    limit = 150
    batch = Batch(key=KEY, first=0, count=32, sentences=limit, checkpoints=np.arange(limit + 1), values=True)
    whole = simulator_for(case.learner, case, limit)(batch)
    set_to, set_at = -1, np.nan
    for sentence in range(limit + 1):
        weights = plain.weights_in(case.space, {name: each[:, sentence] for name, each in whole.values_at.items()})
        weights = [np.maximum(own, 1e-20) for own in weights]
        assert plain.held(case.space, weights)[range(32), whole.grammar_at[:, sentence]].all()
        now_set_to, finished = plain.standing(case.space, weights, 0.15)
        assert (finished == ((whole.sentences <= sentence) & ~whole.timed_out)).all()
        set_at = np.where(now_set_to < 0, np.nan, np.where(now_set_to == set_to, set_at, sentence))
        set_to = now_set_to
    for parameter, times in zip(case.space.parameters, set_at.T):
        np.testing.assert_array_equal(whole.details[f"set {parameter.name}"], times)


def with_a_form_that_all_license(space):
    licensed = np.column_stack([space.licensed.toarray(), np.ones(len(space), bool)])
    pairs = licensing(*np.nonzero(licensed), licensed.shape)
    return replace(space, forms=[*space.forms, "common"], licensed=pairs, weights=None)


def uneven_start(space, seed):
    rng = np.random.default_rng(seed)
    return ",".join(f"{p.name}={rng.choice(p.values)}:{rng.uniform(0.05, 0.95)}" for p in space.parameters)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(["", ",penalty=yes", ",batch=3", ",penalty=yes,batch=2"]))
def test_input_that_every_grammar_licenses_moves_no_weight_on_average(seed, options):
    space = with_a_form_that_all_license(random_space(seed))
    conditions = {"input": Input({"common": 1}), "start": uneven_start(space, seed)}
    first = first_weights(space.parameters, conditions["start"])

    case = scenario(space, f"variational:rate=0.2,threshold=0{options}", **conditions)
    for simulator in (simulator_for(case.learner, case, 12), driver_for(case.learner, case, 12).simulate):
        runs = simulator(Batch(key=KEY, first=seed, count=4_000, sentences=12, checkpoints=np.zeros(0, int)))
        weights = weights_in(space.parameters, runs.details)
        assert (abs(weights.mean(axis=0) - first) <= 5 * weights.std(axis=0) / np.sqrt(4_000) + 1e-3).all()

    runs = simulate(scenario(space, "expectation:threshold=0", **conditions), 1, 12)
    assert weights_in(space.parameters, runs.details)[0] == pytest.approx(first, abs=1e-15)


def test_redrawing_learns_from_no_evidence_in_colag():
    """Two of the three legal settings of OPT and NS have NS = 0, whatever is heard."""
    conditions = {"target": tl.load("colag").find("english"), "input": Input({"IMP Verb": 1})}
    for spec, mean in (("variational:threshold=0", 0.5), ("variational:threshold=0,illegal=redraw", 0)):
        runs = simulate(scenario("colag", spec, **conditions), 64, 30_000)
        assert runs.details["weight NS=1"].mean() == pytest.approx(mean, abs=0.03)


@pytest.mark.parametrize("spec", ["variational:rate=0.05", "variational:rate=0.6,penalty=yes", "expectation"])
@pytest.mark.parametrize("target", range(3))
def test_a_hierarchy_is_learned_alike_however_it_is_coded(spec, target):
    codings = [listed([[0, radical], [1, 0], [1, 1]], ["ab", "abc", "abcd"]) for radical in (0, -1)]
    np.testing.assert_equal(*(vars(simulate(scenario(space, spec, target), 40, 2_000)) for space in codings))


def test_the_subset_problem_in_colag():
    """The expected values are from a separate implementation."""
    colag = tl.load("colag")
    for target, success in {"french": 0.23, "german": 0.52, "japanese": 0.25, "english": 0.24}.items():
        runs = simulate(scenario(colag, "variational:threshold=0", colag.find(target)), 400, 100_000)
        assert runs.success.mean() == pytest.approx(success, abs=0.08)
    for name in ("OPT", "NS", "NT", "WHM"):
        assert runs.details[f"weight {name}=1"].mean() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("target", "untouched"), [("english", ["NS", "WHM"]), ("japanese", ["VtoI", "AH"])])
def test_the_relevant_learner_leaves_irrelevant_parameters_alone(target, untouched):
    case = scenario("colag", "variational:irrelevant=0,illegal=redraw", tl.load("colag").find(target))
    details = simulate(case, 3, 5_000).details
    assert [p.name for p in case.space.parameters if (details[f"weight {p.name}=1"] == 0.5).all()] == untouched


def test_the_rate_follows_the_class_of_the_form():
    """'a' triggers P1 = 0 and is irrelevant to P2. 'b' is ambiguous for both."""
    space = listed([[0, 0], [0, 1], [1, 0], [1, 1]], ["ab", "ab", "b", "c"])
    case = scenario(space, "variational:rate=0.01,irrelevant=0.1,ambiguous=0.5,penalty=yes")
    for form, rates in enumerate([(0.01, 0.001), (0.005, 0.005)]):
        [event] = trace(case, hear=[form])
        assert [abs(weight - 0.5) * 2 for weight in event.values.values()] == pytest.approx(rates)


@given(st.integers(0, 10**6), st.sampled_from(["avoid", "redraw"]))
def test_it_speaks_each_grammar_as_often_as_it_draws_it(seed, illegal):
    space = random_space(seed)
    case = scenario(space, f"expectation:rate=0.2,illegal={illegal}", start=uneven_start(space, seed))
    runs = simulate(case, 3, 2)
    weights = plain.weights_in(space, runs.details, "weight ")
    chances = plain.chances(space, weights, illegal)
    assert case.learner.speech_shares(case, runs) == pytest.approx(chances.mean(axis=0))
    assert plain.held(space, weights, illegal)[range(3), runs.final].all()


def test_a_start_favours_values():
    runs = simulate(scenario(MANY_VALUED, "variational", start="a=2, b=0:75%"), 1, 0)
    weights = weights_in(MANY_VALUED.parameters, runs.details)[0]
    assert weights[:3] == pytest.approx(np.array([[0.05, 0.05, 0.9, 0], [0.75, 0.25, 0, 0], [0.25] * 4]))


@pytest.mark.parametrize("start", ["P1=0:2", "P1=0:x", "P1=*", "P1=0,P1=1", "P1=0,P2", "P1=2", "P9=0", "worst"])
def test_senseless_starts_are_refused(start):
    with pytest.raises(TriggerlabError):
        simulate(scenario("v2", "variational", start=start), 1, 1)


@given(st.integers(0, 10**6), st.sampled_from(["avoid", "redraw"]))
def test_expectation_moves_to_the_posterior_by_brute_force(seed, illegal):
    space = random_space(seed)
    hear = np.random.default_rng(seed).integers(space.outside + 1, size=12)
    weights = plain.equal(space, 1)
    events = trace(scenario(space, f"expectation:rate=0.3,threshold=0,illegal={illegal}"), hear=hear)
    assert [event.heard for event in events] == [space.spell_form(form) for form in hear]
    for form, event in zip(hear, events):
        weights = plain.moved(
            weights, plain.posteriors(space, weights, plain.parses(space)[None, :, form], illegal), 0.3
        )
        assert np.hstack(plain.weights_in(space, event.values)) == pytest.approx(np.hstack(weights), abs=1e-12)


def test_expectation_heeds_a_form_whose_chance_underflows():
    events = trace(scenario(opposites(40), "expectation:rate=0.5,threshold=0,illegal=redraw"), hear=[0] * 80 + [2])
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


@pytest.mark.parametrize("rate", [0.45, 1])
def test_weights_piled_on_illegal_settings_do_not_hang(rate):
    one_hot = listed(np.eye(12, dtype=int), list("abcdefghijkl"))
    runs = simulate(scenario(one_hot, f"variational:penalty=yes,rate={rate},threshold=0,illegal=redraw"), 20, 500)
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
    times = [event.sentence for event in events]
    assert tracing.MOST_THINNED_EVENTS / 2 <= len(events) <= tracing.MOST_THINNED_EVENTS
    assert set(np.diff(times[:-1])) == {times[0]} != {1}
    assert "now set" in events[-1].why
    assert max(events[-1].details[f"set P{number}"] for number in (1, 2, 3)) == times[-1]
    assert "now set" not in trace(case, times[-1] - 1)[-1].why


def test_a_learner_with_nothing_to_set_stops_at_once():
    case = scenario(listed([[0], [1]], ["a", "a"]), "variational")
    assert not simulate(case, 5, 100).sentences.any()
    assert [(event.sentence, event.success) for event in trace(case, 100)] == [(1, True)]


def test_the_order_tells_right_from_wrong_and_counts_an_unset_parameter_as_last():
    details = {"set P1": [1, np.nan, np.nan], "set P2": [np.nan] * 3, "set P3": [50, 70, 90]}
    details |= {"weight P1=1": [1, 0.5, 0.5], "weight P2=1": [0.5] * 3, "weight P3=1": [1, 0, 0]}
    case = scenario(listed([[0, 0, 0], [1, 1, 1]], "ab"), "variational")
    assert setting_order(case, np.array([1, 0, 0]), {name: np.array(each) for name, each in details.items()}) == [
        ("P3", 2 / 3, 1 / 3, 70, 1, 60, 80),
        ("P1", 0, 1 / 3, 1, 1 / 3, 1, 1),
        ("P2", 0, 0, None, 0, None, None),
    ]


@pytest.mark.parametrize("spec", ["variational:rate=0", "variational:batch=0", "expectation:threshold=0.5"])
def test_senseless_settings_are_refused(spec):
    with pytest.raises(TriggerlabError, match="must be"):
        parse_learner(spec)


def test_a_start_from_a_grammar_is_refused():
    with pytest.raises(TriggerlabError, match="--start random"):
        simulate(scenario("v2", "expectation", start="L1"), 1, 1)
