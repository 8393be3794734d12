"""--without, and the share of evidence in `triggers`."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from running import run

import triggerlab as tl
from triggerlab.commands.shared.study import plan
from triggerlab.domains.written import shipped_text
from triggerlab.grammars.theory.loading import theory_space, unlisted_space

CLAUSE = tl.load("clause")
UNLISTED = unlisted_space(CLAUSE.theory, "clause")
MAIN_CLAUSES = theory_space(shipped_text("clause").replace("depth Embedded: 1", "depth Embedded: 0"), "main")
# A form that has two derivations outlasts the loss of one, at the weight of the other.
AMBIGUOUS = """parameter P
S -> a | Pair b ; weight 3
S -> Pair       ; weight 4
S -> c c        ; if P
Pair -> c c
"""


def heard(space, part="signal", **options):
    scenario = plan(space, simulated=True, **options).scenarios[0]
    environment = getattr(scenario, part)
    return dict(zip(map(scenario.space.spell_form, environment.forms.tolist()), environment.chances.tolist()))


def evenly(forms):
    return dict.fromkeys(forms, 1 / len(forms))


@pytest.mark.parametrize(
    ("target", "forms", "doomed", "at_risk", "probability"),
    [
        ("english", 24, 54, 0, 0.5),
        ("italian", 48, 54, 0, 0.5),
        ("german", 32, 90, 16, 0.05776),
        ("swedish", 32, 90, 9, 0.118961),
    ],
)
def test_learning_from_main_clauses_agrees_with_a_separate_implementation(target, forms, doomed, at_risk, probability):
    options = {"target": target, "without": "Embedded"}
    row = tl.learnability(CLAUSE, **options).summary.row(0, named=True)
    assert (row["doomed"], row["at_risk"]) == (doomed, at_risk)
    assert row["probability"] == pytest.approx(probability, abs=1e-6)
    assert len(MAIN_CLAUSES.language(target)) == forms
    for space in CLAUSE, UNLISTED:
        assert heard(space, **options) == pytest.approx(evenly(MAIN_CLAUSES.language(target)))


def test_a_theory_that_is_not_listed_has_the_same_verdict():
    result = tl.learnability(UNLISTED, target="german", without="Embedded", runs=10, seed=1, workers=1)
    assert result.summary["doomed", "at_risk"].row(0) == (90, 16)
    assert "with no Embedded in the input" in " ".join(result.text().split())


@pytest.mark.parametrize("space", [CLAUSE, UNLISTED], ids=["listed", "unlisted"])
def test_the_speakers_of_the_noise_leave_it_out_too(space):
    expected = heard(MAIN_CLAUSES, "environment", target="german", noise=0.1)
    assert heard(space, "environment", target="german", noise=0.1, without="Embedded") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("space", "without", "words"),
    [("v2", "Adv,Aux", ["Adv", "Aux"]), ("colag", ["O1[+WH]"], ["O1[+WH]"]), ("clause", "[pl]", ["[pl]"])],
)
def test_a_word_or_a_mark_takes_the_forms_that_have_it(space, without, words):
    forms = [form for form in tl.load(space).language("english") if not any(word in form for word in words)]
    assert heard(space, target="english", without=without) == pytest.approx(evenly(forms))


def test_without_rules_a_word_is_matched_whole(tmp_path):
    path = tmp_path / "space.csv"
    path.write_text("grammar,P,form,weight\nA,0,O,1\nA,0,O1,3\nA,0,S,1\nB,1,O S,1\nB,1,V,1\n")
    assert heard(path, target="A", without="O") == pytest.approx({"O1": 0.75, "S": 0.25})
    assert heard(path, "background", target="A", without="O") == {"V": 1}


def test_another_derivation_keeps_a_form():
    space = theory_space(AMBIGUOUS, "own")
    assert heard(space, target="P=yes", without="Pair") == pytest.approx({"a": 0.75, "c c": 0.25})
    assert heard(space, target="P=no", without="Pair") == {"a": 1}
    assert heard(space, input={"a": 1, "c c": 1, "c c b": 1}, without="Pair") == evenly(["a", "c c"])


@pytest.mark.parametrize("space", [CLAUSE, UNLISTED], ids=["listed", "unlisted"])
def test_an_input_loses_what_needs_the_phrase_and_keeps_its_share(space):
    table = {"S[sg] V[+fin]": 6, "S[sg] V[+fin] That S[pl] V[+fin]": 2, "That That": 1, "O O": 1}
    study = plan(space, simulated=True, input=table, without="Embedded")
    assert study.scenarios[0].input.weights == {"S[sg] V[+fin]": 6, "O O": 1}
    assert "leaves out 2 forms of the input, or 30.0% of it" in " ".join(study.notices)
    mixed = heard(space, input=[(table, 0.7), "german:0.3"], without="Embedded")
    assert mixed["S[sg] V[+fin]"] == pytest.approx(0.6)
    assert mixed["O Aux[+sg] S[sg] V"] == pytest.approx(0.3 / 32)


def test_each_target_that_is_put_in_another_s_place_hears_its_own_speech():
    scenario = plan(CLAUSE, target="english", without="Embedded").scenarios[0]
    assert set(scenario.with_target(CLAUSE.find("german")).input.weights) == set(MAIN_CLAUSES.language("german"))


@pytest.mark.parametrize("space", [CLAUSE, UNLISTED], ids=["listed", "unlisted"])
def test_a_grammar_with_nothing_left_to_say_is_no_target(space):
    with pytest.raises(tl.TriggerlabError, match="has no form without S"):
        tl.learnability(space, target="english", without="S")
    cures = tl.repair(space, target="italian", without="S,Embedded", workers=1).table
    assert cures["learnable"].any()


def derivable(rules, symbol, values, without=None):
    """By writing out every derivation."""
    if symbol == without:
        return set()
    if symbol not in rules:
        return {symbol}
    return {
        " ".join(parts)
        for items, condition in rules[symbol]
        if condition is None or values[condition]
        for parts in product(*(derivable(rules, item, values, without) for item in items))
    }


def alternatives(symbols):
    rule = st.tuples(st.lists(st.sampled_from(symbols), min_size=1, max_size=2), st.sampled_from([None, 0, 1]))
    return st.lists(rule, min_size=1, max_size=3)


@settings(max_examples=25)
@given(alternatives("abAB"), alternatives("abB"), alternatives("abc"), st.sampled_from("ABb"))
def test_the_chance_of_success_by_brute_force(top, middle, bottom, without):
    """Grammars with one language may differ in what they say without a phrase, and then in how they are learned."""
    rules = {"S": [("a", None), ("AB", 1), *top], "A": [("b", None), *middle], "B": [("c", None), *bottom]}
    lines = [
        f"{symbol} -> {' '.join(items)}" + ("" if condition is None else f" ; if P{condition}")
        for symbol in rules
        for items, condition in rules[symbol]
    ]
    assume(len(set(lines)) == len(lines))
    space = theory_space("\n".join(["parameter P0", "parameter P1", *lines]), "own")
    grammars = list(product([0, 1], repeat=2))
    languages = [derivable(rules, "S", values) for values in grammars]
    found = tl.learnability(space, without=without, workers=1).summary
    for values, whole in zip(grammars, languages):
        said, moves = derivable(rules, "S", values, without), np.zeros((4, 4))
        for source, flip in product(range(4), [1, 2]):
            moves[source, source ^ flip] = len(said & languages[source ^ flip] - languages[source]) / len(said) / 2
        moves += np.diag(1 - moves.sum(axis=1))
        chance = np.linalg.matrix_power(moves, 2**20).mean(axis=0) @ [language == whole for language in languages]
        name = space.names[space.find("".join(map(str, values)))]
        assert found.filter(target=name)["probability"].item() == pytest.approx(chance, abs=1e-6)


def test_a_report_asks_each_question_without_it():
    report = tl.report("v2", target="L5", without="Adv", runs=2, sentences=10, seed=1, workers=1)
    verdict = tl.learnability("v2", without="Adv").text()
    assert report.page.verdict in " ".join(verdict.split())
    for name in "heat", "noise", "triggers", "repairs", "comparison":
        assert "--without Adv" in report.page.sections[name].command


def test_a_probabilistic_speaker_is_conditioned_on_never_using_it():
    rules = "probabilistic\nparameter P\nNP -> N ; weight 2\nNP -> Adj N\nNP -> N PP\nPP -> P NP\n"
    for bound in "", "depth NP: 2":
        drawn = tl.generate(theory_space(rules + bound, "own"), grammar="P=no", without="PP", sentences=600, seed=1)
        counts = Counter(drawn.table["form"])
        assert counts.keys() == {"N", "Adj N"}
        assert counts["N"] / 600 == pytest.approx(2 / 3, abs=0.07)


@pytest.mark.parametrize(
    ("without", "message"),
    [("Embeded", "Did you mean Embedded"), ("Sentence", "No grammar of clause has a form"), ("V", "No grammar of")],
)
def test_what_cannot_be_left_out_is_refused(without, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.learnability(CLAUSE, target="english", without=without)


@pytest.mark.parametrize(
    "line",
    [
        "chain v2",
        "compare v2 v2",
        "noise v2 --noise 0.1",
        "repair v2",
        "simulate v2 --runs 5",
        "trace v2",
        "triggers v2",
    ],
)
def test_every_command_with_an_input_takes_it(line):
    ran = run(f"{line} --target english --without Adv --format json")
    assert ran.status == 0, ran.err
    assert "All that is heard is without Adv" in " ".join(ran.err.split())


@pytest.mark.parametrize("listed", [True, False])
def test_the_share_is_of_all_that_is_heard(listed):
    space = tl.load("v2") if listed else unlisted_space(tl.load("v2").theory, "v2")
    table = {"S V O": 50, "S Aux V": 25, "Adv S V": 20, "O V S": 4, "V V": 1}
    for input, shares in (None, [1 / 2, 2 / 3, 1 / 2]), (table, [0.2, 0, 0.2]):
        assert tl.triggers(space, target="english", input=input).summary["share"].to_list() == pytest.approx(shares)


def test_the_share_by_its_definition():
    summary = tl.triggers(CLAUSE, target="swedish", without="Embedded").summary
    forms = MAIN_CLAUSES.language("swedish")
    licensers = {form: [name for name in CLAUSE.names if CLAUSE.licenses(name, form)] for form in forms}
    for parameter, value, share in summary["parameter", "value", "share"].rows():
        values = ({CLAUSE.setting(name)[parameter] for name in licensers[form]} - {"*"} for form in forms)
        expected = Fraction(sum(found == {value} for found in values), len(forms))
        assert share == (None if value == "*" else pytest.approx(float(expected)))
