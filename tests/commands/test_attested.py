"""`typology --attested`, against brute force, `change` and a separate maximisation."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import run
from scipy.optimize import minimize_scalar

import triggerlab as tl
from triggerlab.analyses.attested import score
from triggerlab.analyses.languages.overlap import languages_in, telling_forms
from triggerlab.grammars.kinds import as_listed
from triggerlab.grammars.theory.space import TheorySpace

# Dryer's (2018) genera. D is the demonstrative, M the numeral and A the adjective.
ATTESTED = "NAMD DMAN DNAM DMNA MNAD NADM NDAM DNMA NMAD DANM NDMA MAND ANDM ANMD MDAN MNDA DAMN NMDA"
GENERA = dict(zip(ATTESTED.split(), [84, 57, 38, 31, 28, 19, 11, 10, 9, 8, 5, 5, 3, 3, 3, 3, 2, 1]))
WORDS = {"D": "Dem", "M": "Num", "A": "Adj", "N": "N"}
ORDERS = {" ".join(map(WORDS.get, order)): GENERA.get("".join(order), 0) for order in permutations(WORDS)}

SYLLABLES = """input,candidate,frequency,Onset,NoCoda,Max,Dep,Idle
pat,pat,,0,1,0,0,0
pat,pa,,0,0,1,0,0
pat,pata,,0,0,0,1,0
a,a,,1,0,0,0,0
a,ta,,0,0,0,1,0
a,never,,1,0,0,1,1
"""


def divided(grammars, tests):
    """Each test's share of the grammars that pass any, by the definition."""
    parts = [Fraction(0)] * len(tests)
    for grammar in grammars:
        passed = [number for number, test in enumerate(tests) if test(grammar)]
        for number in passed:
            parts[number] += Fraction(1, len(passed))
    return [float(part / sum(parts)) for part in parts]


def test_universal_20():
    result = tl.typology("cinque", attested=ORDERS, after=[16, 64])
    assert result.fit["prediction"].to_list()[1:4] == ["grammars", "tla after 16", "tla after 64"]
    expected = [-732.815, -882.482, -888.548, -944.550, -1016.977]
    assert result.fit["log_likelihood"].to_list() == pytest.approx(expected, abs=1e-3)
    assert result.fit["unexplained"].to_list()[1:4] == pytest.approx([0.0675, 0.1144, 0.6476], abs=1e-4)
    english = result.summary.filter(type="Dem Num Adj N")
    assert english["learned_share"].to_list() == pytest.approx([0.0213, 0.0002], abs=1e-4)
    assert result.verdict.startswith("cinque cannot generate 4 of the 18 attested types, with a count of 9 out of 320")
    assert len(result.plot().axes) == 3


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 9)), min_size=2, max_size=8))
def test_the_score_is_the_greatest(rows):
    counts, weights = np.array(rows, float).T
    predicted = weights / (weights.sum() or 1)

    def loss(e):
        return -sum(n * np.log((1 - e) * q + e / len(rows)) for n, q in zip(counts, predicted) if n)

    best = minimize_scalar(loss, bounds=(0, 1), method="bounded", options={"xatol": 1e-12})
    found = score(counts, predicted)
    assert found.log_likelihood == pytest.approx(-loss(found.unexplained))
    assert found.log_likelihood >= -best.fun - 1e-9


@pytest.mark.parametrize("options", [{}, {"noise": 0.1, "start": "english"}, {"learner": "enumerative"}])
def test_the_learned_share_is_where_change_ends(options):
    space = tl.load("clause" if options.get("noise") else "v2")
    name = space.parameters[2].name
    types = {f"{name}={value}": 1 for value in space.parameters[2].values}
    learned = tl.typology(space, attested=types, after=4, **options).summary["learned_share"]
    history = tl.change(space, population="all", teachers=1, after=4, generations=150, parameter=name, **options)
    assert learned.to_list() == pytest.approx(history.summary["share"].tail(2).to_list(), abs=1e-6)


@pytest.mark.parametrize("is_listed", [True, False])
def test_forms_conditions_and_grammars_are_divided(is_listed):
    listed = tl.load("clause")
    space = listed if is_listed else TheorySpace(name="clause", theory=listed.theory)
    form = listed.language("german")[0]
    tests = {
        form: lambda grammar: listed.licenses(grammar, form),
        "V2 and not OV": lambda grammar: [listed.setting(grammar)[name] for name in ("V2", "OV")] == ["yes", "no"],
        "NS=yes, OV=no": lambda grammar: [listed.setting(grammar)[name] for name in ("NS", "OV")] == ["yes", "no"],
        "swedish but with EmbV2=yes": lambda grammar: (
            listed.language(grammar) == listed.language("swedish but with EmbV2=yes")
        ),
        "That That": lambda grammar: False,
    }
    result = tl.typology(space, attested=dict.fromkeys(tests, 2))
    assert result.summary["grammar_share"].to_list() == pytest.approx(divided(listed.names, list(tests.values())))
    untyped = sum(not any(test(grammar) for test in tests.values()) for grammar in listed.names)
    assert result.baseline.left_out == pytest.approx(untyped / len(listed))
    assert "Left out, as of no type" in " ".join(result.text().split())
    assert "cannot generate 1 of the 5 attested types" in result.verdict


@pytest.mark.parametrize("is_listed", [True, False])
def test_rankings(tmp_path, is_listed):
    (tmp_path / "s.csv").write_text(SYLLABLES)
    space = tl.load(tmp_path / "s.csv")
    rankings = [">>".join(order) for order in permutations(space.constraints)]
    pa, never = (next(form for form in space.forms if form.endswith(end)) for end in ("pa", "never"))
    tests = {
        pa: lambda ranking: space.licenses(ranking, pa),
        never: lambda ranking: False,
        "Max>>Dep and Onset >> Dep": lambda r: r.index("Dep") > max(r.index("Max"), r.index("Onset")),
        "Dep>>Idle>>Max": lambda r: r.index("Dep") < r.index("Idle") < r.index("Max"),
        rankings[0]: lambda ranking: space.language(ranking) == space.language(rankings[0]),
    }
    for chosen in (tests, dict(list(tests.items())[2:4])):
        result = tl.typology(as_listed(space) if is_listed else space, attested=dict.fromkeys(chosen, 1))
        assert result.summary["grammar_share"].to_list() == pytest.approx(divided(rankings, list(chosen.values())))
    learned = tl.typology(space, attested=dict.fromkeys(tests, 1), after=0).summary
    assert learned["learned_share"].to_list() == pytest.approx(learned["grammar_share"].to_list())


def test_a_named_condition_is_a_type(tmp_path):
    (tmp_path / "t.theory").write_text("parameter A\nparameter B\ndefine Both: A and B\nS -> x y ; reversed if Both\n")
    result = tl.typology(tmp_path / "t.theory", attested={"Both": 1, "not Both": 3})
    assert result.summary["grammar_share"].to_list() == [0.25, 0.75]
    assert result.fit["unexplained"][1] == pytest.approx(0, abs=1e-9)


def test_a_row_a_language_in_any_letter_case():
    types = ["Dem Num Adj N", "dem  num adj n", "N Adj Num Dem"]
    result = tl.typology("cinque", attested=pl.DataFrame({"Language": ["English", "Hindi", "Yoruba"], "Type": types}))
    assert result.summary.select("type", "count").rows() == [("Dem Num Adj N", 2), ("N Adj Num Dem", 1)]
    assert "not used: 'Language'" in result.notices[0]


def test_a_learner_without_a_chain_is_said_to_be_simulated():
    options = {"after": 8, "learner": "variational", "runs": 20, "generations": 2, "seed": 1, "workers": 1}
    result = tl.typology("v2", attested={"P3=0": 9, "P3=1": 1}, **options)
    history = tl.change("v2", population="all", teachers=1, parameter="P3", **options)
    assert result.summary["learned_share"].to_list() == pytest.approx(history.summary["share"].tail(2).to_list())
    assert result.summary["runs"].to_list() == [20, 20]
    assert "simulated" in result.verdict


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("N Adj,1\nN Adjective,2", "", "row 3: 'N Adjective' is no form, condition or grammar of cinque."),
        ("N Adj,1\nA=nown,2", "", "Did you mean noun?"),
        ("N Adj,1\na=noun,2", "", "row 3"),
        ("N Adj,1\nAdj N,many", "", "row 3"),
        ("N Adj,0\nAdj N,0", "", "count above 0"),
        ("N Adj,1", "", "one type"),
        ("N Adj,1\nAdj N,1", "--noise 0.1", "--after"),
        ("N Adj,1\nAdj N,1", "--forms", "Give one of them"),
    ],
)
def test_bad_input(tmp_path, rows, options, message):
    (tmp_path / "a.csv").write_text(f"type,count\n{rows}\n")
    ran = run(f"typology cinque {options} --attested", str(tmp_path / "a.csv"))
    assert ran.status == 2
    assert message in " ".join(ran.err.split())


@pytest.mark.parametrize("name", ["clause", "stress-qi"])
def test_the_telling_forms_pick_out_one_language(name):
    languages = languages_in(tl.load(name))
    sets = [set(languages.space.forms_of(grammar).tolist()) for grammar in languages.first]
    for number in range(len(sets)):
        has, lacks = telling_forms(languages, number)
        assert [k for k, forms in enumerate(sets) if forms >= set(has) and forms.isdisjoint(lacks)] == [number]


def test_a_misspelt_grammar_is_not_taken_for_a_parameter():
    with pytest.raises(tl.TriggerlabError, match="Did you mean english"):
        tl.typology("clause", attested={"englsh": 1, "german": 1})
