"""Verdicts on decision diagrams, against the listed engine and the figures of a separate implementation."""

import pickle
import random
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
from random_theories import random_theory
from same_verdicts import assert_same_verdict, members, spelled

import triggerlab as tl
from triggerlab.analyses.theory import moves
from triggerlab.analyses.theory.archipelagos import find_archipelagos
from triggerlab.analyses.theory.defaults import fewest_defaults
from triggerlab.analyses.theory.outcomes import outcomes_of
from triggerlab.analyses.theory.targets import relatives_of
from triggerlab.commands.shared.loading import load
from triggerlab.grammars.listed import triggers as listed_triggers
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.grammars.theory.triggers import form_classes
from triggerlab.learning.catalogue import parse_learner

TLA = parse_learner("tla")


def both(seed):
    space = theory_space(random_theory(seed), "random")
    return space, unlisted_space(space.theory, "random")


def some_input(space, rng):
    forms = [*rng.choices(space.forms, k=6), "no such form"][: rng.choice([6, 7])]
    return {form: rng.choice([1, 3, 1e-9]) for form in forms}


@pytest.mark.parametrize("seed", range(12))
def test_verdicts_equal_the_listed_engines(seed):
    space, large = both(seed)
    rng = random.Random(seed)
    target, other = (spelled(space, rng.randrange(len(space))) for _ in range(2))
    same = partial(assert_same_verdict, space, large, target=target)
    same(success=rng.choice(["language", "grammar", "superset"]))
    same(start=rng.choice(["farthest", "P1=v0", "P0=v0"]))
    same(input=some_input(space, rng), success="superset")
    same(target=None, input=[some_input(space, rng), f"{other}@3"], start=rng.choice(["random", "farthest"]))
    same(learner=rng.choice(["tla:greedy=no", "tla:neutral=0.1"]), input=[other, f"{target}@{rng.choice([2, 90])}"])
    same(learner=f"tla:freeze=P0,until={rng.choice([1, 2, 50])}", start=other)
    same(learner=rng.choice(["tla:propose=any", "tla:propose=parsing"]), start=rng.choice(["random", other]))


def test_unrefuted_traps_are_those_that_license_what_is_heard_but_not_the_whole_target():
    seen = set()
    for seed in range(8):
        space, large = both(seed)
        target = space.names[space.sizes.argmax()]
        language = space.language(target)
        options = {"target": target, "input": dict.fromkeys(language[:2], 1), "success": "grammar"}
        assert_same_verdict(space, large, **options)
        lacking = {name: set(language) - set(space.language(name)) for name in space.names if name != target}
        errorless = {name: lacked for name, lacked in lacking.items() if lacked.isdisjoint(language[:2])}
        traps = tl.learnability(space, **options).traps.filter(failures=0)
        assert set(traps["trap"]) == set(errorless)
        for name, kind, form in traps["trap", "kind", "refuted_by"].rows():
            assert (kind, form in errorless[name]) == (("unrefuted", True) if errorless[name] else ("superset", False))
            seen.add(kind)
        counts = tl.learnability(large, runs=1, **options).summary
        assert counts["unrefuted"].item() == sum(map(bool, errorless.values()))
    assert seen == {"unrefuted", "superset"}


def test_searches_that_run_out_of_work_say_so(monkeypatch):
    space = load("forty")
    scenario = TheoryScenario(space=space, target=space.find("english"), learner=TLA)
    swept = outcomes_of(scenario)
    cut_short = find_archipelagos(swept, most_work=0)
    assert (cut_short.number, cut_short.are_all) == (1, False)
    assert not (cut_short.grammars & ~find_archipelagos(swept).grammars).satisfiable()
    monkeypatch.setattr(moves, "MOST_WORK", 1_000)
    with pytest.raises(tl.TooLargeError, match="takes over 1,000 steps"):
        outcomes_of(scenario)
    monkeypatch.setattr(moves, "MOST_NODES_ABSORBING", 50)
    with pytest.raises(tl.TooLargeError, match="traps of this theory outgrow the limit of 50 nodes"):
        outcomes_of(scenario)


def test_probabilities_agree_with_the_exact_chain():
    """Some of the forms are heard once in a billion, and may be the only way out of a grammar."""
    sampled = 0
    for seed in range(12):
        space, large = both(seed)
        rng = random.Random(seed)
        target, other = (spelled(space, rng.randrange(len(space))) for _ in range(2))
        for options in (
            {"input": {form: rng.choice([1, 3, 1e-9]) for form in space.language(target)}},
            {"learner": rng.choice(["tla:neutral=0.2", "tla:freeze=P0,until=4", "tla:propose=parsing"])},
            {"input": [other, f"{target}@4"], "start": "farthest"},
        ):
            exact = tl.learnability(space, target=target, **options).summary.row(0, named=True)
            found = tl.learnability(large, target=target, runs=4_000, seed=1, **options).summary.row(0, named=True)
            width = found["probability_high"] - found["probability_low"]  # four standard errors
            assert found["probability"] == pytest.approx(exact["probability"], abs=width + 1e-9)
            assert found["undecided"] == 0
            sampled += 0 < exact["probability"] < 1 and found["runs"] > 0
    assert sampled >= 10, "too few of the cases test the sampling"


def test_chances_after_some_sentences_agree_with_the_exact_chain():
    space, large = both(3)
    for heard in (None, [spelled(space, 1), spelled(space, 0)], [f"{spelled(space, 1)}@5"]):
        options = {"target": spelled(space, 0), "input": heard, "after": [0, 4, 12]}
        exact, found = tl.learnability(space, **options).summary, tl.learnability(large, seed=1, **options).summary
        width = found["probability_high"] - found["probability_low"]
        assert ((found["probability"] - exact["probability"]).abs() <= width).all()
        assert found["runs"].to_list() == [1_000] * 3


@pytest.mark.parametrize("seed", range(6))
def test_triggers_and_cures_hold_in_the_listed_space(seed):
    space, large = both(seed)
    targets = [spelled(space, grammar) for grammar in random.Random(seed).sample(range(len(space)), 2)]
    listed, found = tl.triggers(space, target=targets[0]), tl.triggers(large, target=targets[0])
    counts = ["parameter", "value", "global_triggers", "ambiguous"]
    assert found.summary.select(counts).equals(listed.summary.select(counts))
    assert dict(found.forms["form", "grammars"].rows()) == dict(listed.forms["form", "grammars"].rows())
    own, languages = set(space.language(targets[0])), [set(space.language(name)) for name in space.names]
    relatives = [sum(map(relation, languages)) for relation in (own.__lt__, own.__gt__, own.__eq__)]
    assert relatives_of(large, large.find(targets[0])) == (*relatives[:2], relatives[2] - 1)

    names = {large.name_of(large.find(target)): target for target in targets}
    for name, cure, harmed in tl.repair(large, target=targets).cures["target", "cure", "harmed"].rows():
        start, served = cure.removeprefix("start with "), [names[name]] if name in names else targets
        assert tl.learnability(space, target=served, start=start).summary["learnable"].all()
        harms = 0
        for other in set(targets) - set(served):
            before, after = (tl.learnability(space, target=other, start=each).pairs for each in ("random", start))
            harms += (after["probability"] == 0).mean() > (before["probability"] == 0).mean() + 1e-12
        assert harmed == harms


@pytest.mark.parametrize("seed", range(8))
def test_trigger_classes_and_fewest_defaults_equal_brute_force(seed):
    space, large = both(seed)
    assert (form_classes(large, space.forms) == listed_triggers.form_classes(space)).all()

    safe = np.random.default_rng(seed).random(len(space)) < 0.7
    found = fewest_defaults(large.theory.hidden, large.sets.union(map(large.sets.only, space.settings[safe].tolist())))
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
