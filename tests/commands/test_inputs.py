"""Mixtures of inputs, input that changes with age, and an input for each target."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from running import run

import triggerlab as tl

V2 = tl.load("v2")
GRAMMARS = list(V2.names)


def speech(shares):
    """Each form's chance, among speakers of these grammars."""
    heard, total = Counter(), sum(shares.values())
    for grammar, share in shares.items():
        for form in V2.language(grammar):
            heard[form] += Fraction(share, total * len(V2.language(grammar)))
    return heard


def tla_matrix(shares):
    matrix = np.zeros((8, 8), object)
    for source, grammar in enumerate(GRAMMARS):
        for other in V2.neighbours(grammar):
            mended = set(V2.language(other)) - set(V2.language(grammar))
            matrix[source, GRAMMARS.index(other)] = sum(speech(shares)[form] for form in mended) * Fraction(1, 3)
        matrix[source, source] = 1 - matrix[source].sum()
    return matrix


mixtures = st.dictionaries(st.sampled_from(GRAMMARS), st.integers(1, 9), min_size=2, max_size=3)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.lists(st.tuples(mixtures, st.integers(1, 4)), min_size=1, max_size=3), st.integers(0, 9))
def test_stages_of_mixtures_are_exact(stages, after):
    inputs, matrices = [], []
    for shares, length in stages:
        inputs += [f"{grammar}:{share}@{len(matrices) + 1}" for grammar, share in shares.items()]
        matrices += [tla_matrix(shares)] * length
    holding = np.full(8, Fraction(1, 8))
    for sentence in range(after):
        holding = holding @ matrices[min(sentence, len(matrices) - 1)]
    result = tl.learnability("v2", target="L5", input=inputs, after=after, exact=True)
    assert Fraction(result.summary["probability"][0]) == holding[GRAMMARS.index("L5")]


@pytest.mark.parametrize("change", [30, 3_000])
def test_time_to_first_success_runs_through_a_change(change):
    first, second = tla_matrix({"L1": 99, "L5": 1}).astype(float), tla_matrix({"L5": 1}).astype(float)
    waiting, chance, total = np.full(8, 1 / 8), 0, 0
    for heard in range(change + 2_000):
        chance, total, waiting[4] = chance + waiting[4], total + heard * waiting[4], 0
        waiting = waiting @ (first if heard + 1 < change else second)
    result = tl.learnability("v2", target="L5", input=["L1:99", "L5:1", f"L5@{change}"])
    assert result.summary["expected_sentences"][0] == pytest.approx(total / chance, rel=1e-9)


@pytest.mark.parametrize(
    "learner",
    ["tla", "tla:memory=1", "tla:freeze=P3,until=9", "enumerative", "waiting", "genetic:sample=3,mutation=0.1"],
)
def test_simulation_agrees_with_the_chain_when_the_input_changes(learner):
    scenario = {"target": "L6", "learner": learner, "input": ["L1:2", "L8:1", "L6@5", "L2@14", "L6@17"]}
    exact = tl.learnability("v2", after=[12, 24], **scenario).summary["probability"].to_numpy()
    sampled = tl.simulate("v2", after=[12, 24], sentences=24, runs=1_500, seed=1, workers=1, **scenario)
    error = np.sqrt(exact * (1 - exact) / 1_500)
    assert (abs(sampled.checkpoints["success"].to_numpy() - exact) <= 4 * error).all()


def test_a_change_within_a_generation_is_exact():
    def success(*inputs):
        found = tl.learnability("v2", target="L5", learner="genetic:sample=2", input=inputs, after=8)
        return found.summary["probability"][0]

    assert success("L5", "L5@4") == pytest.approx(success("L5", "L5@5"), rel=1e-12)
    assert len({round(success("L1", f"L5@{sentence}"), 9) for sentence in range(2, 10)}) == 8


def test_a_file_takes_its_share_however_much_it_counts(tmp_path):
    path = tmp_path / "a:b.csv"
    path.write_text("form,weight\n" + "".join(f"{form},1000\n" for form in V2.language("L1")))
    line = "learnability v2 --target L5 --after 5 --exact --format csv --input L5:70% --input"
    assert run(line, f"{path}:0.3").rows == run(line, "L1:0.3").rows


def test_python_takes_pairs_and_dicts():
    def table(heard):
        return tl.learnability("v2", target="L5", input=heard, after=5, exact=True).summary

    forms = dict.fromkeys(V2.language("L1"), 1)
    for heard in [{"L5": 0.7, "L1": 0.3}, [("L5", 7), (forms, 3)], {"L5": ["L5:7", "L1:3"]}]:
        assert table(heard).equals(table(["L5:0.7", "L1:0.3"]))
    assert table(["L5", "L1"]).equals(table(["L5:0.5", "L1:0.5"]))


def test_the_named_sentence_is_the_first_of_the_new_input():
    steps = tl.trace("v2", target="L5", input=[{"S V": 1}, "L1@4"], sentences=6, seed=1).steps
    assert [form == "S V" for form in steps["heard"]] == [True] * 3 + [False] * 3


def test_without_a_target_success_is_to_fit_the_last_input():
    fitted = tl.learnability("v2", input=["L1", "L5@20"]).summary["probability"]
    assert fitted.equals(tl.learnability("v2", target="L5", input=["L1", "L5@20"]).summary["probability"])


def test_each_target_may_have_its_own_input():
    both = tl.learnability("v2", input=["english=L5", "english=L1", "L6=L2", "L8@9"], after=10)
    english = tl.learnability("v2", target="english", input=["L5", "L1", "L8@9"], after=10)
    other = tl.learnability("v2", target="L6", input=["L2", "L8@9"], after=10)
    assert both.summary.rows() == [*english.summary.rows(), *other.summary.rows()]
    assert "Learners of L6 hear L2, then L8 from sentence 9 on." in both.notices[0]


@pytest.mark.parametrize(
    ("inputs", "advice"),
    [
        (["L5:0.7"], "nothing is heard beside it"),
        (["L5:0.7", "L1"], "Give a share to each"),
        (["L5:-1", "L1:2"], "must not be negative"),
        (["L5@2.5"], "whole number"),
        (["L5:1:2"], "twice"),
        (["L9"], "no file L9"),
        (["missing.csv:0.5", "L1:0.5"], "missing.csv"),
        (["L1=L2"], "not a target"),
    ],
)
def test_mistakes_are_named(inputs, advice):
    with pytest.raises(tl.TriggerlabError, match=advice):
        tl.learnability("v2", target="L5", input=inputs)


def test_a_very_late_change_loses_no_digits():
    def sentences(change):
        return tl.learnability("v2", target="L8", input=["L1", f"L8@{change}"]).summary["expected_sentences"][0]

    # Once all who will find L8 early have done so, each further sentence of waiting adds the same.
    slope = (sentences(4_000) - sentences(2_000)) / 2_000
    assert sentences(10**15) == pytest.approx(slope * 10**15, rel=1e-11)


def test_a_learner_without_weights_is_told_why_it_cannot_favour_a_value():
    with pytest.raises(tl.TriggerlabError, match=r"tla starts from one grammar.* Leave out the shares"):
        tl.simulate("v2", learner=["variational", "tla"], start="P3=0:0.9")


def test_an_input_from_the_first_sentence_on_replaces_those_without_a_sentence():
    def chance(*heard):
        return tl.learnability("v2", target="L8", input=heard, after=5, exact=True).summary["probability"].item()

    assert chance("L5", "L8@1") == chance("L8") != chance("L5", "L8")
    assert chance("L5", "L8:3@1", "L1:1@1", "L2@4") == chance("L8:3", "L1:1", "L2@4")


def test_an_input_can_belong_to_a_target_that_is_typed_as_values():
    result = tl.learnability("colag", input="SP=1=english", after=0)
    assert result.scenario["target"] == ["SP=1"]
