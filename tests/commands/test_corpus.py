from fractions import Fraction
from math import comb

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from running import run
from saving import write

import triggerlab as tl
from triggerlab.grammars.theory.loading import unlisted_space

HEARD = {"S V O": 50, "Adv S V": 20, "S Aux V": 25, "O V S": 4, "V V": 1}


def plain_tla(space, heard):
    """The TLA's matrix in fractions, read straight from its definition."""
    matrix = np.zeros((len(space), len(space)), object)
    for row, source in enumerate(space.names):
        for other in space.neighbours(source):
            mended = sum(n for form, n in heard.items() if space.licenses(other, form) > space.licenses(source, form))
            matrix[row, space.find(other)] = Fraction(mended, sum(heard.values()) * len(space.parameters))
        matrix[row, row] = 1 - matrix[row].sum()
    return matrix


def test_coverage_and_probability_follow_the_definitions():
    space = tl.load("v2")
    covered = [Fraction(sum(n for form, n in HEARD.items() if space.licenses(g, form)), 100) for g in space.names]
    held = np.linalg.matrix_power(plain_tla(space, HEARD), 5).sum(axis=0) / 8
    exact = tl.corpus(HEARD, after=5, exact=True).summary
    assert exact.select("grammar", "coverage", "probability").rows() == [
        (name, str(share), str(p)) for name, share, p in zip(space.names, covered, held)
    ]
    long = np.linalg.matrix_power(plain_tla(space, HEARD).astype(float), 300).mean(axis=0)
    assert tl.corpus(HEARD).summary["probability"].to_list() == pytest.approx(long, abs=1e-12)


def test_a_whole_language_is_covered_exactly():
    assert tl.corpus(dict.fromkeys(tl.load("v2").language("L6"), 0.1)).summary["coverage"][5] == 1


def test_the_command_names_the_best_fit_and_what_is_outside(tmp_path):
    path = write(tmp_path, "form,count\n" + "".join(f"{form},{n}\n" for form, n in HEARD.items()))
    ran = run("corpus --plot", tmp_path / "fit.svg", path)
    assert ran.prose.startswith("L5 (SVO-V2) fits")
    assert "it licenses 95% of what is heard" in ran.prose
    assert "'V V'" in ran.err
    assert "Where learners end up" in (tmp_path / "fit.svg").read_text()
    assert list(run("corpus --format csv", path).rows[0])[:3] == ["grammar", "coverage", "probability"]


def test_the_forms_can_be_saved_and_heard_again(tmp_path):
    result = tl.corpus(HEARD, forms=True)
    assert result.forms.select("form", "grammars", "best_fit").rows()[-2:] == [("O V S", 5, False), ("V V", 0, False)]
    result.save(tmp_path / "forms.csv")
    assert tl.corpus(tmp_path / "forms.csv").summary.equals(result.summary)


def test_learners_and_times_each_get_their_rows():
    summary = tl.corpus(HEARD, learner=["tla", "tla:greedy=no"], after=[0, 9], start="L1").summary
    assert summary.select("learner", "after", "probability").group_by("learner", "after").sum()[
        "probability"
    ].to_list() == pytest.approx([1] * 4)
    assert summary.filter(after=0, grammar="L1")["probability"].to_list() == [1, 1]


def test_a_share_that_rounds_to_one_is_not_called_certain():
    assert "Over 99.9% of tla learners" in tl.corpus({"S V O": 1}).verdict


@given(
    st.dictionaries(st.sampled_from(["S V", "V S", "S V O", "O V S", "Adv S V", "V V"]), st.integers(2, 12), min_size=2)
)
def test_ties_follow_the_sign_test(heard):
    space = tl.load("v2")
    licensed = {name: set(space.language(name)) & set(heard) for name in space.names}

    def total(forms):
        return sum(heard[form] for form in forms)

    most = max(map(total, licensed.values()))
    best = [name for name in space.names if total(licensed[name]) == most]

    def is_worse(name, rival):
        gains, trials = total(licensed[name] - licensed[rival]), total(licensed[name] ^ licensed[rival])
        return 2 * sum(comb(trials, k) for k in range(gains + 1)) / 2**trials <= 0.05

    others = [name for name in space.names if name not in best and licensed[name]]
    tied = [name for name in others if not any(is_worse(name, rival) for rival in best)]
    assert tl.corpus(heard, after=0).best.select("best", "tied").row(0) == (best, tied)


def test_one_clause_does_not_make_a_winner():
    assert "tie as the best fit" in tl.corpus({"S V O": 80, "Adv S V": 10, "Adv V S": 9}).verdict
    assert "L5 (SVO-V2) fits" in tl.corpus({"S V O": 8000, "Adv S V": 1000, "Adv V S": 900}).verdict


def test_intervals_are_wilsons_and_need_counts():
    # Newcombe (1998) gives 0.2553 to 0.3662 for 81 of 263.
    row = tl.corpus({"S V O": 81, "V V": 182}).best.row(0, named=True)
    assert (row["coverage_low"], row["coverage_high"]) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert tl.corpus({"S V O": 0.3, "V V": 0.7}).best["coverage_low"].to_list() == [None]


def test_an_order_that_no_grammar_has_is_the_headline():
    verdict = tl.corpus({"V S": 50, "Adv V S": 26, "V S O": 16, "Adv V S O": 8}).verdict
    assert verdict.startswith("No grammar of v2 licenses ‘V S O’ (16%).")
    assert "fail on ‘Adv V S O’ (8%)" in verdict


def test_each_file_of_a_folder_is_fitted_by_itself(tmp_path):
    space = tl.load("stress-qi")
    patterns = {name: space.language(name) for name in ("french", "latvian")}
    patterns |= {"mixed": patterns["french"] + patterns["latvian"], "strange": ["x"]}
    for name, forms in patterns.items():
        write(tmp_path, "\n".join(["form", *forms]), f"{name}.csv")
    write(tmp_path, "Where these come from.", "README.txt")
    result = tl.corpus(tmp_path, space=space)
    assert result.verdict.startswith("stress-qi generates 2 of the 4 inputs.")
    assert result.best["coverage"].to_list() == [1, 1, 0.5, 0]
    assert space.names[space.find("french")] in result.best["best"][0]
    assert any("README.txt" in notice for notice in result.notices)
    alone = tl.corpus(tmp_path / "mixed.csv", space=space).summary
    assert result.summary.filter(input=str(tmp_path / "mixed.csv")).drop("input").equals(alone)

    ran = run("corpus --space stress-qi --format csv --plot", tmp_path / "fit.svg", *sorted(tmp_path.glob("*.csv")))
    assert len(ran.rows) == 4 * len(space)
    assert "latvian.csv" in (tmp_path / "fit.svg").read_text()
    assert "would be lost" in run("corpus --space stress-qi -o", tmp_path / "french.csv", tmp_path).err


def test_rankings_too_many_to_list_are_searched():
    space = tl.load("ot-metrics:syllables=2-3")
    language = space.language(">>".join(space.constraints))
    rows = [("attested", form, 1) for form in language] + [("free", "L1 L", 3), ("free", "L L1", 1)]
    result = tl.corpus(pl.DataFrame(rows, ["language", "form", "count"], orient="row"), space=space, by="language")
    assert result.best.select("input", "generated", "coverage").rows() == [("attested", True, 1), ("free", False, 0.75)]
    assert set(space.language(result.summary["grammar"][0])) == set(language)
    assert "probability" not in result.summary.columns


def test_a_learner_with_no_chain_leaves_the_fit():
    result = tl.corpus(HEARD, learner="variational")
    assert result.verdict.startswith("L5 (SVO-V2) fits")
    assert "no exact chain for variational" in result.notices[-1]


THEORY = """
parameter OV: 0, 1
parameter VS: 0, 1
parameter NS: 0, 1
Clause -> Subject VP ; if VS=0
Clause -> VP Subject ; if VS=1
Clause -> VP ; if NS=1
Subject -> S
VP -> V
VP -> V O ; if OV=0
VP -> O V ; if OV=1
"""


@given(
    st.dictionaries(st.sampled_from(["S V", "V S", "S V O", "O V S", "O V", "V", "V V"]), st.integers(1, 5), min_size=2)
)
def test_a_theory_fits_alike_whether_or_not_it_is_listed(tmp_path, heard):
    listed = tl.load(write(tmp_path, THEORY, "order.theory"))
    expected = tl.corpus(heard, space=listed, after=0).best.row(0, named=True)
    result = tl.corpus(heard, space=unlisted_space(listed.theory, listed.name))
    assert result.best["coverage"].to_list() == [expected["coverage"]]
    assert result.summary["grammar"][0] in expected["best"]
    assert result.fits[0].best_count == len(expected["best"])


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_large_tie_is_told_by_what_it_agrees_on_and_how_the_named_grammars_do(tmp_path, is_listed):
    rules = "".join(f"parameter P{k}\nR -> a{k} b ; reversed if P{k}\n" for k in range(6))
    space = tl.load(
        write(tmp_path, rules + "grammar plain\ngrammar far: P1, P2\ngrammar near: P0, P1, P2", "six.theory")
    )
    result = tl.corpus(
        {"b a0": 50, "a1 b": 30, "b a2": 20}, space=space if is_listed else unlisted_space(space.theory, "six")
    )
    assert "They agree on P0=yes, P1=no and P2=yes." in result.verdict
    assert "Of the named grammars, near licenses 70%, plain 30% and far 20%." in result.verdict
    assert "8 grammars tie" in result.verdict
    assert result.best["agreed"].to_list() == [["P0=yes", "P1=no", "P2=yes"]]
    if not is_listed:
        assert result.summary["grammar", "coverage"].rows() == [
            ("101000", 1),
            ("plain", 0.3),
            ("far", 0.2),
            ("near", 0.7),
        ]


def test_attested_stress_patterns_are_told_apart_by_a_column(tmp_path):
    rows = ["language,input,overt,p", "trochée,L L,L1 L,1", "trochée,L L L,L1 L L,1"]
    rows += ["both,L L,L1 L,0.5", "both,L L,L L1,0.5"]
    path = tmp_path / "stress.csv"
    path.write_bytes("\n".join(rows).encode("cp1252"))
    fit = tl.corpus(path, space="ot-metrics:syllables=2-3", by="language", learner="gla")
    assert fit.best.select("input", "generated", "coverage").rows() == [("trochée", True, 1), ("both", False, 0.5)]
    [encoding] = [notice for notice in fit.notices if "Windows-1252" in notice]
    assert encoding.startswith(str(path))  # it is about the file, and not about its first language
