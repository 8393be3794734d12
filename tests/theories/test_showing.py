"""`show` on spaces that are written as rules."""

import pytest
from running import run

import triggerlab as tl
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.views.glosses import values_in_words


def test_a_built_in_theory_can_be_written_out_changed_and_compared(tmp_path):
    path = tmp_path / "mine.theory"
    assert run("show v2 -o", path).status == 0
    assert (
        tl.show(path, forms=True)
        .table.sort("grammar", "form")
        .equals(tl.show("v2", forms=True).table.sort("grammar", "form"))
    )
    path.write_text(path.read_text().replace("IP | AdvIP ", "IP"))
    assert not tl.load(path).licenses("english", "Adv S V")
    rows = run("compare v2 --format csv", path).rows
    assert len(rows) == 8


def test_a_space_without_rules_has_no_theory_file(tmp_path):
    ran = run("show stress-qi -o", tmp_path / "mine.theory")
    assert ran.status == 2
    assert "--forms" in ran.err
    assert not list(tmp_path.iterdir())


def test_a_derivation_says_which_values_its_rules_needed():
    steps = tl.show("v2", grammar="german", form="O V S").table
    assert steps["action"].to_list() == ["The rules build a tree", "V moves to C", "O moves to Topic"]
    assert "FiniteVP -> Finite O, reversed, needs P2=0" in steps["needs"][0]


def test_a_rejected_form_gets_its_condition_and_the_nearest_licenser():
    [row] = run("show forty --grammar english --form 'FRAG N Adj Art' --format csv").rows
    assert (row["condition"], row["nearest"]) == ("ArticleLast and AdjLast", "ArticleLast=yes,AdjLast=yes")
    assert int(row["licensers"]) == 97_844_723_712 // 3 // 2  # Article and ArticleLast have three legal settings


def test_forty_is_counted_and_its_named_grammars_have_their_languages():
    shown = tl.show("forty")
    assert "97,844,723,712 grammars" in shown.verdict
    assert shown.table["size"].to_list() == [521, 872, 827, 1939]
    assert tl.show("forty", grammar="english", forms=True).table["form"].n_unique() == 521


def test_named_grammars_are_checked_in_a_theory_without_rules(tmp_path):
    path = tmp_path / "hierarchy.theory"
    path.write_text("parameter A\nparameter B ; if A\ngrammar one: A, B\ngrammar two: B\ngrammar three: A=yes, B")
    shown = tl.show(path)
    assert "has 3 grammars" in shown.verdict
    assert shown.table["legal"].to_list() == [True, False, True]
    assert shown.table["same_as"].to_list() == [None, None, "one"]


@pytest.mark.parametrize("idle", [1, 30])
def test_values_and_forms_are_typed_as_the_file_has_them_whether_or_not_it_is_listed(tmp_path, idle):
    path, others = tmp_path / "typed.theory", [f"P{each}" for each in range(idle)]
    rules = "S -> V′ [+AGR] ; if pro-drop\nS -> N V′ ; reversed if head=last"
    path.write_text(f"parameter pro-drop, {', '.join(others)}\nparameter head: first, last\n{rules}", encoding="utf-8")
    space = tl.load(path)
    for typed in ("pro-drop, head=last, not P0", "pro-drop and not P0 and head=last"):
        assert space.language(typed) == ["V' N", "V'[+AGR]"]
    assert "if and only if pro-drop" in " ".join(tl.show(space, form="V′ [+AGR]").text().split())


def test_the_nearest_licenser_is_counted_in_changes_and_not_in_what_they_suspend(tmp_path):
    path = tmp_path / "near.theory"
    parameters = "parameter A, B, C\nparameter D, E ; if not A\n"
    path.write_text(parameters + "S -> a\nS -> b ; if A or B and C\ngrammar plain")
    assert tl.show(path, grammar="plain", form="b").table["nearest"].item() == "A=yes"


@pytest.mark.parametrize(
    ("line", "value", "words"),
    [
        ("P  # Subjects drop; needs Q", "yes", "with ‘Subjects drop’ (P=yes)"),
        ("P  # Subjects drop.", "no", "without ‘Subjects drop’ (P=no)"),
        ("P: yes, no  # Subjects drop", "yes", "with ‘Subjects drop’ (P=yes)"),
        ("P  # Subjects are overt (no)", "yes", "without ‘Subjects are overt’ (P=yes)"),
        ("P  # Subjects (and objects) drop", "yes", "with ‘Subjects (and objects) drop’ (P=yes)"),
        ("P: 0, 1  # C is first (0); C is last (1)", "1", "with ‘C is last’ (P=1)"),
        ("P: -, +  # Subjects drop (+); needs Q", "-", "without ‘Subjects drop’ (P=-)"),
        ("P: 0, 1  # C is first (0) or last (1)", "1", "with P=1 (‘C is first (0) or last (1)’)"),
        ("P: first, last  # Where C stands", "last", "with P=last (‘Where C stands’)"),
        ("P: a, b, c  # Nothing drops (a)", "b", "with P=b (‘Nothing drops (a)’)"),
        ("P  # Subjects drop", "*", "with P suspended (‘Subjects drop’)"),
        ("P", "no", "with P=no"),
    ],
)
def test_a_value_is_said_by_its_gloss_only_where_the_gloss_says_it(line, value, words):
    parameters = read_theory(f"parameter {line}", "mine.theory").parameters
    assert values_in_words(parameters, {0: parameters[0].code(value)}) == words


def test_sluicing_leaves_the_wh_word(tmp_path):
    path = tmp_path / "sluicing.theory"
    path.write_text("parameter Ellipsis\nClause -> <Wh> IP\nClause -> <Wh> {IP} ; if Ellipsis\nIP -> S V who>Wh")
    assert tl.load(path).language("Ellipsis=yes") == ["who", "who S V"]
    steps = tl.show(path, grammar="Ellipsis=yes", form="who").table
    assert steps["action"].to_list() == ["The rules build a tree", "who moves to Wh", "IP is silent"]


@pytest.mark.parametrize(
    ("unlicensed", "licensed", "hint"),
    [
        ("v2 --grammar L5 --form 'V V'", "v2 --grammar L5 --form 'O V S'", "Did you mean ‘S V’"),
        ("v2 --form 'S V Avd'", "v2 --form 'S V'", "There is no word 'Avd'. Did you mean Adv"),
        ("forty --grammar english --form 'N N'", "forty --grammar english --form 'FRAG N Adj Art'", ""),
        ("forty --form 'N N'", "forty --form 'FRAG N Adj Art'", ""),
        ("stress-qi --grammar 1 --form 222", "stress-qi --grammar 1 --form 02", ""),
    ],
)
def test_that_no_grammar_licenses_a_form_is_an_answer_with_the_usual_columns(unlicensed, licensed, hint):
    ran = run(f"show {unlicensed}")
    assert ran.status == 0
    assert ran.prose.startswith(f"No grammar of {unlicensed.split()[0]} licenses ‘")
    assert hint in ran.prose
    none, some = (run(f"show {line} --format csv") for line in (unlicensed, licensed))
    assert none.out.splitlines()[0] == some.out.splitlines()[0]
    assert all(row.get("licensers", "0") == "0" and row.get("licensed", "false") == "false" for row in none.rows)


def test_a_table_of_languages_says_whether_a_grammar_licenses_a_form(tmp_path):
    path = tmp_path / "two.csv"
    path.write_text("grammar,P,form\nA,0,a\nB,1,b\n")
    answers = {form: tl.show(path, grammar="A", form=form) for form in "abc"}
    assert [each.table["licensed"].item() for each in answers.values()] == [True, False, False]
    assert answers["b"].verdict.endswith("does not license ‘b’.")
    assert answers["c"].verdict.startswith("No grammar of")
