from fractions import Fraction
from pathlib import Path
from unittest import mock

import by_hand
import numpy as np
import pytest
from by_hand import random_spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from running import run

import triggerlab as tl
from triggerlab.analyses import many_targets

REFERENCE = Path(__file__).parents[1] / "reference"


def fractions(column):
    return [None if text is None else Fraction(text) for text in column]


def floats(values):
    return np.array([np.nan if value is None else float(value) for value in values])


def test_v2_pairs_equal_the_independently_computed_fractions():
    rows = run("learnability v2 --pairs --exact --format csv").out.splitlines()
    without_labels = [row.rpartition(",")[0] for row in rows]
    assert without_labels == (REFERENCE / "computed-v2-pairs.csv").read_text().splitlines()


def test_the_main_job_gives_the_verdict_and_its_reasons():
    said = run("learnability v2").prose
    assert said.startswith("In v2, L3, L5 and L7 are unlearnable")
    assert "6 are doomed and 6 at risk" in said
    assert "? There is 1 local maximum, which catches 36.7% of learners. It is L2" in said
    assert "L5 but with ‘the specifier comes last’ (P1=1) and ‘the finite verb moves to second position’ (P3=1)" in said
    assert said.index("It fails on 6 of the 12") < said.index("Doomed: L2 and L4. At risk: L1 and L3.")
    assert said.index("Doomed:") < said.index("target learnable")


@given(random_spaces())
@settings(max_examples=25)
def test_a_value_is_said_to_doom_only_starts_that_never_succeed(space):
    result = tl.learnability(space, target=space.names[0], exact=True)
    doomed = set(result.pairs.filter(probability="0")["source"])
    values = {
        (name, value) for grammar in space.names for name, value in space.setting(grammar).items() if value != "*"
    }
    holders = {f"{name}={value}": {g for g in space.names if space.setting(g)[name] == value} for name, value in values}
    for condition, starts in result.doomed["condition", "starts"].rows():
        assert holders[condition] <= doomed
        assert len(holders[condition]) == starts
    largest = max((len(each) for each in holders.values() if each <= doomed), default=None)
    assert result.doomed["starts"].max() == largest


def test_known_means():
    stress = tl.learnability("stress-qi").summary
    assert not stress["learnable"].any()
    assert stress["probability"].mean() == pytest.approx(0.694535, abs=5e-7)
    english = tl.learnability("colag", target="english", success="grammar").summary
    assert english["probability"].item() == pytest.approx(0.0517864, abs=5e-8)


def test_every_proper_superset_in_colag_is_a_trap():
    result = tl.learnability("colag")
    assert result.summary["supersets"].sum() == 27_028
    totals = result.summary.select("probability", "^caught_by.*$").sum_horizontal()
    np.testing.assert_allclose(totals, 1, rtol=1e-12)
    traps = tl.learnability("colag", target="english").traps.filter(kind="superset")
    assert sorted(map(int, traps["trap"])) == [35, 163, 227, 547, 803, 867]


@given(random_spaces())
@settings(max_examples=25)
def test_random_spaces_agree_with_the_definition(space):
    exact, rounded = tl.learnability(space, exact=True), tl.learnability(space)
    for target in space.names:
        matrix = by_hand.tla_matrix(space, by_hand.speech(space, target))
        goal = {k for k, name in enumerate(space.names) if space.language(name) == space.language(target)}
        chances, times = by_hand.reach(matrix, goal)
        pairs, row = exact.pairs.filter(target=target), exact.summary.filter(target=target).row(0, named=True)
        assert (fractions(pairs["probability"]), fractions(pairs["expected_sentences"])) == (chances, times)
        assert (row["learnable"], row["doomed"]) == (min(chances) == 1, chances.count(0))
        assert Fraction(row["probability"]) == sum(chances) / len(space)
        near = rounded.pairs.filter(target=target)
        np.testing.assert_allclose(near["probability"], floats(chances), rtol=1e-10)
        np.testing.assert_allclose(near["expected_sentences"].to_numpy(), floats(times), rtol=1e-10)

        ahead = [by_hand.reachable(matrix, state) for state in range(len(space))]
        closed = {frozenset(each) for state, each in enumerate(ahead) if all(state in ahead[other] for other in each)}
        expected = {}
        for trap in (trap for trap in closed if not trap & goal):
            names = [space.names[state] for state in sorted(trap)]
            content = set(space.language(target)) <= set(space.language(names[0]))
            kind = "archipelago" if len(trap) > 1 else "superset" if content else "local maximum"
            expected[", ".join(names)] = kind, str(sum(by_hand.reach(matrix, trap)[0]) / len(space))
        found = exact.traps.filter(target=target).select("trap", "kind", "probability").rows()
        assert {trap: (kind, caught) for trap, kind, caught in found} == expected


@given(random_spaces())
@settings(max_examples=15)
def test_noise_agrees_with_matrix_powers(space):
    target = space.names[-1]
    matrix = by_hand.tla_matrix(space, by_hand.noisy_speech(space, target, Fraction(1, 10)))
    shares = [Fraction(1, len(space))] * len(space)
    for _ in range(3):
        shares = by_hand.step(matrix, shares)
    options = {"target": target, "noise": "10%", "success": "grammar"}
    row = tl.learnability(space, after=3, exact=True, **options).summary.row(0, named=True)
    assert (Fraction(row["probability"]), row["learnable"]) == (shares[-1], None)
    limit, late = (tl.learnability(space, after=after, **options).summary["probability"] for after in (None, "1e12"))
    assert late.item() == pytest.approx(limit.item(), abs=1e-9)


@pytest.mark.parametrize("target", ["L3", "L5", "L8"])
def test_a_freeze_follows_one_chain_and_then_another(target):
    v2 = tl.load("v2")
    heard, goal = by_hand.speech(v2, target), v2.find(target)
    young, mature = by_hand.tla_matrix(v2, heard, ["P3"]), by_hand.tla_matrix(v2, heard)
    # The same learner as one chain, with a copy of each grammar for each of the three frozen sentences.
    whole = [[Fraction(0)] * 32 for _ in range(32)]
    for age in range(4):
        for source in range(8):
            later = 8 * min(age + 1, 3)
            whole[8 * age + source][later : later + 8] = (young if age < 3 else mature)[source]
    chances, times = by_hand.reach(whole, {goal + 8 * age for age in range(4)})
    result = tl.learnability(v2, target=target, learner="tla:freeze=P3,until=3", exact=True)
    assert fractions(result.pairs["probability"]) == chances[:8]
    assert fractions(result.pairs["expected_sentences"]) == times[:8]
    assert result.summary.select("learnable", "doomed").row(0) == (min(chances[:8]) == 1, chances[:8].count(0))


@pytest.mark.parametrize(
    ("start", "probability", "learnable"),
    [
        ("random", "19/30", False),
        ("others", "61/105", False),
        ("farthest", "0", False),
        ("worst", "0", False),
        ("L1", "2/3", False),
        ("P3=0", "23/30", False),
        ("P1=0", "1", True),
    ],
)
def test_starts(start, probability, learnable):
    row = tl.learnability("v2", target="L5", start=start, exact=True).summary.row(0, named=True)
    assert (row["probability"], row["learnable"], row["traps"]) == (probability, learnable, int(not learnable))


def test_learnability_is_decided_from_the_graph_and_not_from_a_rounded_number():
    languages = {(0, 0): {"a": 1, "b": 1e-30}, (0, 1): ["c"], (1, 1): ["b"], (1, 0): ["c"]}
    space = tl.define_space("rare", {"x": (0, 1), "y": (0, 1)}, lambda s: languages[s["x"], s["y"]])
    row = tl.learnability(space, target="00", start="01").summary.row(0, named=True)
    assert (row["probability"], row["learnable"], row["at_risk"]) == (1.0, False, 1)


def test_success_may_be_the_language_the_grammar_or_a_superset():
    languages = {"a": ["x"], "b": ["x", "y"], "c": ["x", "y"], "d": ["x", "y", "z"]}
    space = tl.define_space("nested", {"size": list(languages)}, lambda setting: languages[setting["size"]])
    chances = {
        success: tl.learnability(space, target="b", success=success, exact=True).summary["probability"].item()
        for success in ("grammar", "language", "superset")
    }
    assert chances == {"grammar": "1/3", "language": "2/3", "superset": "1"}


def test_input_without_a_target_aims_at_the_best_fit_and_reports_what_is_outside():
    heard = dict.fromkeys(tl.load("v2").language("L5"), 1) | {"ouch": 12}
    result = tl.learnability("v2", input=heard, exact=True)
    clean = tl.learnability("v2", target="L5", exact=True)
    assert result.pairs["probability"].equals(clean.pairs["probability"])
    assert fractions(result.summary["expected_sentences"]) == [2 * Fraction(clean.summary["expected_sentences"].item())]
    assert "50% of what is heard" in result.notices[0]


def test_learners_and_times_get_a_row_each():
    rows = run(
        "learnability v2 --target L5 --learner tla --learner tla:greedy=no --after 0 --after 1e9 --format csv"
    ).rows
    assert [(row["learner"], row["after"], round(float(row["probability"]), 9)) for row in rows] == [
        ("tla", "0", 0.125),
        ("tla", "1000000000", round(19 / 30, 9)),
        ("tla:greedy=no", "0", 0.125),
        ("tla:greedy=no", "1000000000", 1),
    ]


def test_workers_change_nothing():
    assert tl.learnability("stress", workers=1).summary.equals(tl.learnability("stress", workers=3).summary)


def test_a_long_job_on_every_target_must_be_asked_for():
    refusal = run("learnability colag --noise 5% --after 3000")
    assert refusal.status == 2
    assert "--target all" in refusal.err


@given(
    random_spaces(),
    st.sampled_from(["tla", "tla:neutral=0.3", "tla:greedy=no", "tla:propose=any"]),
    st.sampled_from(["language", "grammar", "superset"]),
)
@settings(max_examples=25)
def test_targets_solved_side_by_side_get_their_own_verdicts(space, learner, success):
    alone = tl.learnability(space, learner=learner, success=success).summary
    with mock.patch.multiple(many_targets, _FEWEST_TARGETS=0, _MOST_TARGETS_A_GROUP=3):
        together = tl.learnability(space, learner=learner, success=success).summary
    assert_frame_equal(together, alone, rel_tol=1e-11, abs_tol=1e-13)


def test_colag_targets_with_many_classes_of_forms_are_solved_side_by_side_as_alone():
    colag = tl.load("colag")
    largest = colag.names_of(np.argsort(colag.sizes)[-4:])
    together = tl.learnability(colag, target=[*largest, *colag.names[::40]]).summary
    for name in largest:
        assert_frame_equal(together.filter(target=name), tl.learnability(colag, target=name).summary, rel_tol=1e-11)


UNHEARD = """parameter Last
parameter Drop
Clause   -> S V | S V That S VP
Clause   -> V ; if Drop
VP       -> V O ; reversed if Last
grammar german: Last
"""


def test_a_trap_that_lacks_only_unheard_forms_is_unrefuted_and_no_superset(tmp_path):
    (tmp_path / "unheard.theory").write_text(UNHEARD)
    result = tl.learnability(tmp_path / "unheard.theory", target="german", input={"S V": 1}, exact=True)
    assert sorted(result.traps["trap", "kind", "refuted_by"].rows()) == [
        ("Last=no,Drop=no", "unrefuted", "S V That S O V"),
        ("Last=no,Drop=yes", "unrefuted", "S V That S O V"),
        ("Last=yes,Drop=yes", "superset", None),
    ]
    assert result.summary["caught_by_unrefuted", "caught_by_superset"].row(0) == ("1/2", "1/4")
    said = " ".join(result.text().split())
    assert "The nearest is german but with Last=no: it licenses every form heard" in said
    assert "‘S V That S O V’ would refute it" in said


def test_a_form_with_no_weight_is_unheard_however_many_targets_are_solved():
    """Each grammar has a form of its own that it never uses, so all 63 others are unrefuted."""
    bits = {f"P{k}": (0, 1) for k in range(6)}
    space = tl.define_space("silent", bits, lambda setting: {"a": 1, str(list(setting.values())): 0})
    for target in (None, "000000"):
        summary = tl.learnability(space, target=target).summary
        assert summary["caught_by_unrefuted"].to_numpy() == pytest.approx(63 / 64)
        assert not summary["caught_by_superset"].sum()
