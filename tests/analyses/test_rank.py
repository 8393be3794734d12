from itertools import chain, combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import run
from sample_tableaux import SYLLABLES, from_marks, languages, optima, overt, random_marks

import triggerlab as tl
from triggerlab.analyses.rankings import conflicts

seeds = st.integers(0, 10**6)


def can_all_hold(marks, pairs, width=4):
    def holds(ranking, word, winner, loser):
        return optima({said: marks[word][said] for said in (winner, loser)}, ranking) == [winner]

    return any(all(holds(ranking, *pair) for pair in pairs) for ranking in permutations(range(width)))


def attested(seed):
    """Pairs of candidates, none bounded, so that conflicts are long."""
    rng = np.random.default_rng(seed)
    rows = [np.array([1, -1, 0, rng.choice([-1, 0, 0, 1])])[rng.permutation(4)] for _ in range(5)]
    marks = {f"w{k}": {"x": (1 + row).tolist(), "y": [1] * 4} for k, row in enumerate(rows)}
    return marks, from_marks(marks, {(word, "x"): 1 for word in marks}), [(word, "x", "y") for word in marks]


@settings(max_examples=80)
@given(seeds)
def test_strata_fit_or_the_conflict_is_smallest(seed):
    marks, space, pairs = attested(seed)
    result = tl.rank(space)
    assert result.consistent == can_all_hold(marks, pairs)
    if result.consistent:
        for parts in product(*map(permutations, result.strata)):
            assert set(space.language(",".join(chain(*parts)))) == set(space.input.weights)
    else:
        conflict = result.conflict.select("input", "winner", "loser").rows()
        assert not can_all_hold(marks, conflict)
        assert all(can_all_hold(marks, fewer) for fewer in combinations(pairs, len(conflict) - 1))


def test_without_the_search_no_pair_of_a_conflict_is_spare(monkeypatch):
    monkeypatch.setattr(conflicts, "_MOST_SEARCH_STEPS", 0)
    results = [(marks, tl.rank(space)) for marks, space, _ in map(attested, range(40))]
    failures = [(marks, result) for marks, result in results if not result.consistent]
    assert len(failures) > 10
    for marks, result in failures:
        conflict = result.conflict.select("input", "winner", "loser").rows()
        assert ("each is needed" in result.verdict) == (len(conflict) > 2)
        assert not can_all_hold(marks, conflict)
        assert all(can_all_hold(marks, fewer) for fewer in combinations(conflict, len(conflict) - 1))


@given(seeds)
def test_hidden_structure(seed):
    marks, rng = random_marks(seed, width=4, words=3), np.random.default_rng(seed)
    space, possible = from_marks(marks, overt=overt), set(languages(marks).values())
    forms = {f"{word} -> {overt(rng.choice(optima(marks[word], rng.permutation(4))))}" for word in marks}
    result = tl.rank(space, input=dict.fromkeys(sorted(forms), 1))
    assert result.consistent == (forms in possible)
    if result.consistent:
        assert set(space.language(",".join(chain(*result.strata)))) == forms
    else:
        words = set(result.conflict["input"])
        blamed = {form for form in forms if form[:2] in words}
        assert all({form for form in each if form[:2] in words} != blamed for each in possible)


def test_the_command(tmp_path):
    (path := tmp_path / "syllables.txt").write_text(SYLLABLES)
    assert "{Ons, NoCoda} >> {Max, Dep}" in run("rank", path).prose
    assert [row["stratum"] for row in run("rank --format csv", path).rows] == ["1", "1", "2", "2"]
    assert "{Max, Dep} >> {Ons, NoCoda}" in run("rank --target Max,Dep,Ons,NoCoda", path).prose
    path.write_text(SYLLABLES.replace("\to\t\t1\n", "\to\t1\t1\n"))
    assert [(row["winner_row"], row["loser_row"]) for row in run("rank --format csv", path).rows] == [
        ("3", "4"),
        ("4", "3"),
    ]
    assert "{Ons, NoCoda} >> {Max, Dep}" in run("rank --winners commonest", path).prose


@pytest.mark.parametrize(("loser", "reason"), [([0, 1], "harmonically bounded by"), ([1, 1], "always ties with")])
def test_a_winner_that_cannot_win(loser, reason):
    assert reason in tl.rank(from_marks({"w": {"x": [1, 1], "y": loser}}, {("w", "x"): 1})).verdict


@pytest.mark.parametrize(
    ("space", "options", "message"),
    [
        ("v2", {}, "has parameters, not constraints"),
        ("ot-metrics", {}, "does not say which candidates win"),
        ("ot-metrics", {"input": {"L1 L1": 1}}, "no form of ot-metrics like 'L1 L1'"),
    ],
)
def test_refusals(space, options, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.rank(space, **options)
