from collections import Counter
from itertools import combinations, permutations
from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_tableaux import from_marks, language, languages, optima, overt, random_marks

import triggerlab as tl
from triggerlab.core.environment import Input
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.listed.moves import moves_between
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.grammars.rankings import survivors
from triggerlab.grammars.rankings.goal import meets_goal
from triggerlab.grammars.rankings.scenario import RankingScenario
from triggerlab.learning.tla.learner import Tla

seeds = st.integers(0, 10**6)


@given(seeds)
def test_listed_languages_follow_the_definition(seed):
    marks = random_marks(seed)
    space = from_marks(marks, overt=overt)
    listed, truth = as_listed(space), languages(marks)
    assert set(listed.forms) == set().union(*truth.values())
    for ranking, forms in truth.items():
        assert set(listed.language(space.name_of(ranking))) == forms


@given(seeds)
def test_typology_counts_every_ranking(seed):
    marks = random_marks(seed)
    space = from_marks(marks, overt=overt)
    found = [(language(marks, sample), count) for sample, count in zip(space.typology.samples, space.typology.counts)]
    assert Counter(found) == Counter(Counter(languages(marks).values()).items())


def test_more_than_64_contenders():
    marks = {"w0": {f"{k}": list(row) for k, row in enumerate(permutations(range(5)))}}
    space = from_marks(marks)
    for ranking in permutations(range(5)):
        assert space.winners(space.name_of(ranking)) == {"w0": optima(marks["w0"], ranking)}
    assert space.typology.counts == [1] * 120


def test_dozens_of_constraints_are_counted_exactly():
    rows = np.eye(40, dtype=int)
    space = from_marks({"w": {"x": rows[0] + rows[1], "y": rows[39]}})
    assert space.typology.counts == [factorial(40) // 3 * 2, factorial(40) // 3]
    with pytest.raises(tl.TooLargeError, match="`typology`, `smoothness`"):
        as_listed(space)


def test_a_typology_that_blows_up_is_refused(monkeypatch):
    monkeypatch.setattr(survivors, "MOST_STEPS", 50_000)
    with pytest.raises(tl.TooLargeError, match="too many languages"):
        tl.typology(from_marks(random_marks(1, width=30, words=40)))


def test_moves_are_adjacent_swaps_and_distance_counts_them():
    space = from_marks(random_marks(3, width=4))
    listed = as_listed(space)
    assert listed.neighbours("B,A,D,C") == ["A>>B>>D>>C", "B>>A>>C>>D", "B>>D>>A>>C"]
    assert sorted(space.neighbours("B,A,D,C")) == listed.neighbours("B,A,D,C")
    for ours, general in zip(listed.moves, moves_between(listed.settings, 3)):
        assert ours.tolist() == general.tolist()
    inversions = [sum(a > b for a, b in combinations(order, 2)) for order in listed.orders.tolist()]
    assert listed.distances(listed.find("A,B,C,D")).tolist() == inversions


def test_names_may_hold_separators():
    names = ["*R (n, m)", "*R (n", "Align=L", "Dep(+cons)"]
    space = tl.define_rankings("odd", dict.fromkeys(names, lambda word, said: 0), {"a": ["a"]})
    listed = as_listed(space)
    for ranking in permutations(range(4)):
        for separator in (",", ">>", " , ", " ≫ "):
            text = separator.join(names[k] for k in ranking)
            assert space.find(text) == space.find(text.upper()) == ranking
            assert tuple(listed.orders[listed.find(text)]) == ranking
    assert listed.matching("Align=L>>*R (n, m)").sum() == 12
    assert all(listed.matching(f"{parameter.name}=no").sum() == 12 for parameter in listed.parameters)


@pytest.mark.parametrize(
    ("text", "message"), [("A,B", "leaves out C"), ("A,B,A", "ranks A twice"), ("A,B,Cc", "Did you mean C")]
)
def test_a_mistyped_ranking_is_explained(text, message):
    space = from_marks(random_marks(0, width=3))
    for finder in (space, as_listed(space)):
        with pytest.raises(tl.TriggerlabError, match=message):
            finder.find(text)


@given(seeds)
def test_structures_and_derivations_give_the_winners(seed):
    marks = random_marks(seed)
    listed = as_listed(from_marks(marks, overt=overt))
    setting, ranking = listed.settings[seed % len(listed)], listed.orders[seed % len(listed)]
    expected = {(f"{word} -> {overt(said)}", said) for word in marks for said in optima(marks[word], ranking)}
    assert set(listed.theory.structures(setting)) == expected
    assert {derivation.form for derivation in listed.theory.derivations(setting)} == language(marks, ranking)


@given(seeds, st.sampled_from(["language", "grammar", "superset", "input"]), st.sampled_from(["speakers", "foreign"]))
def test_unlisted_scenarios_agree_with_listed_ones(seed, success, noise_model):
    space, rng = from_marks(random_marks(seed), overt=overt), np.random.default_rng(seed)
    listed = as_listed(space)
    target, shared = int(rng.integers(len(listed))), {"learner": Tla(), "noise_model": noise_model}
    if success == "input":
        heard = Input({str(form): rng.integers(1, 4) for form in rng.choice(listed.forms, 3)})
        few = ListedScenario(space=listed, target=None, input=heard, **shared)
        many = RankingScenario(space=space, target=None, input=heard, **shared)
    else:
        few = ListedScenario(space=listed, target=target, success=success, **shared)
        many = RankingScenario(space=space, target=tuple(listed.orders[target]), success=success, **shared)
    assert [meets_goal(space.contests, many.goal, order) for order in listed.orders] == few.goal.tolist()
    assert many.clean == few.clean
    assert _noisy(many) == pytest.approx(_noisy(few), abs=1e-12)


def _noisy(scenario):
    try:
        heard = scenario.at_noise(0.2).environment
    except tl.TriggerlabError:
        return {}
    return {scenario.space.forms[form]: chance for form, chance in zip(heard.forms, heard.chances)}


def test_starts_without_a_meaning_are_refused():
    space = from_marks({"w": {"x": [0, 0], "y": [1, 0]}})
    for start, target, message in [("worst", (0, 1), "exact chain"), ("farthest", None, "Give a --target")]:
        with pytest.raises(tl.TriggerlabError, match=message):
            RankingScenario(space=space, target=target, learner=Tla(), start=start)
    with pytest.raises(tl.TriggerlabError, match="Every ranking succeeds"):
        _ = RankingScenario(space=space, target=(0, 1), learner=Tla(), start="others").start_order
