"""Harmonic Grammar against HiGHS, with a programme for every choice of winners."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_tableaux import TABLEAUX, from_marks, languages, overt, random_marks
from scipy.optimize import linprog

import triggerlab as tl

seeds = st.integers(0, 10**6)


def least_sum(margins, width):
    rows = np.array(margins, float).reshape(-1, width)
    found = linprog(np.ones(width), -rows, -np.ones(len(rows)), bounds=(1, None))
    return found.fun if found.success else None


def small_marks(seed):
    """Fractional and negative violations among them."""
    scale, shift = [(1, 0), (0.5, 0), (1, -1)][seed % 3]
    marks = random_marks(seed, width=3, words=2)
    return {
        word: {said: [scale * n + shift for n in row] for said, row in each.items()} for word, each in marks.items()
    }


def weighted_languages(marks, fixed=()):
    found = set()
    for winners in product(*({tuple(row) for row in rivals.values()} for rivals in marks.values())):
        chosen = list(zip(marks.items(), winners))
        margins = [np.subtract(row, own) for (_, rivals), own in chosen for row in rivals.values() if tuple(row) != own]
        if least_sum([*margins, *fixed], 3):
            forms = [(word, said) for (word, rivals), own in chosen for said in rivals if tuple(rivals[said]) == own]
            found.add(frozenset(f"{word} -> {overt(said)}" for word, said in forms))
    return found


def test_the_gang_effect():
    assert tl.weigh(TABLEAUX / "gang.txt", model="hg").weights == {"Keep": 3, "*Coda": 2, "*Voice": 2}
    typology = tl.typology(TABLEAUX / "gang.txt", model="hg").table
    assert typology["ot"].to_list() == [True, True, True, True, False]
    assert typology["forms"][-1] == "pat -> pat, ba -> ba, pad -> pa"


@settings(max_examples=20)
@given(seeds, st.booleans())
def test_typology_and_weighing_find_just_the_possible_languages(seed, is_fixed):
    marks = small_marks(seed)
    space = from_marks(marks, overt=overt, fixed="C>>A" if is_fixed else ())
    truth = weighted_languages(marks, [[-1, 0, 1]] * is_fixed)
    ranked = {forms for order, forms in languages(marks).items() if not is_fixed or order.index(2) < order.index(0)}
    rows = tl.typology(space, model="hg").table.select("forms", "ot", "sample").rows()
    assert len(rows) == len(truth)
    assert {frozenset(forms.split(", ")): ot for forms, ot, _ in rows} == {forms: forms in ranked for forms in truth}
    for forms, _, weights in rows:
        shown = tl.show(space, tableaux=True, grammar=weights).table
        assert set(shown.filter("winner")["form"]) == set(forms.split(", "))
    by_word = [[form for form in space.forms if form.startswith(word)] for word in marks]
    for forms in product(*by_word):
        fit = tl.weigh(space, model="hg", input=dict.fromkeys(forms, 1))
        assert fit.consistent == (frozenset(forms) in truth)


@settings(max_examples=25)
@given(seeds)
def test_least_weights_or_a_smallest_conflict(seed):
    margins = np.random.default_rng(seed).integers(-2, 3, (5, 3)).tolist()
    marks = {f"w{row}": {"winner": [0, 0, 0], "loser": each} for row, each in enumerate(margins)}
    fit = tl.weigh(from_marks(marks, {(word, "winner"): 1 for word in marks}), model="hg")
    if (total := least_sum(margins, 3)) is not None:
        assert sum(fit.weights.values()) == pytest.approx(total)
        assert (np.array(margins) @ list(fit.weights.values())).min() > 1 - 1e-6
    else:
        assert least_sum([marks[word]["loser"] for word in fit.conflict["input"]], 3) is None
        assert all(least_sum(fewer, 3) for fewer in combinations(margins, fit.conflict.height - 1))


def test_the_least_weights_over_all_parses():
    marks = {"x": {"a/dear": [0, 0, 5], "a/cheap": [0, 2, 0], "b/": [1, 0, 0]}}
    assert tl.weigh(from_marks(marks, overt=overt), model="hg", input={"x -> a": 1}).weights == {"A": 3, "B": 1, "C": 1}


def test_praat_agrees_that_the_weights_give_the_language(tmp_path):
    call = pytest.importorskip("parselmouth").praat.call
    grammar = call("Create tongue-root grammar", "Five", "Wolof")
    grammar.save(str(tmp_path / "grammar"), "TEXT")
    space = tl.load(tmp_path / "grammar")
    call(grammar, "Set decision strategy", "HarmonicGrammar")
    for constraint, weight in enumerate(tl.weigh(space, model="hg").weights.values(), 1):
        call(grammar, "Set ranking", constraint, weight, weight)
    call(grammar, "To PairDistribution", 20, 0.0).save(str(tmp_path / "spoken"), "TEXT")
    spoken = tl.weigh(space, input=tmp_path / "spoken", sigma=1).frequencies
    assert spoken.filter(spoken["frequency"] > 0)["form"].to_list() == space.language("file")
