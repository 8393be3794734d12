"""Features, recursion, locality, judgements and chances, as a user meets them.

The expected numbers were computed by a separate, naive implementation, or by hand.
"""

import csv
from fractions import Fraction
from pathlib import Path

import pytest
from running import run

import triggerlab as tl
from triggerlab.domains.written import shipped_text
from triggerlab.grammars.theory.deriving.languages import language_of
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.theory.reading.statements import read_theory
from triggerlab.views.trees.text import bracketed, with_chains

CLAUSE = shipped_text("clause")
ATTACHMENT = """probabilistic
parameter Post
NP -> N      ; weight 3
NP -> NP PP  ; reversed if Post
PP -> P NP   ; reversed if Post
"""


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text: Path("my.theory").write_text(text, encoding="utf-8")


def language(text, grammar=None):
    written = read_theory(text if "parameter" in text else f"parameter A\n{text}", "my")
    return language_of(written, {each.name: each.setting for each in written.named}.get(grammar, [0]))


# The built-in examples


@pytest.mark.parametrize(
    ("target", "forms", "doomed", "at_risk", "probability"),
    [
        ("english", 280, 0, 0, 1),
        ("italian", 1072, 0, 0, 1),
        ("german", 224, 74, 27, 0.223109),
        ("swedish", 288, 12, 90, 0.7515),
    ],
)
def test_the_verdicts_of_clause_listed_or_not(target, forms, doomed, at_risk, probability):
    listed = tl.load("clause")
    assert (len(listed), len(set(listed.language_of)), len(listed.forms)) == (108, 78, 4832)
    for space in listed, unlisted_space(listed.theory, "large"):
        [row] = tl.learnability(space, target=target, seed=1).summary.to_dicts()
        assert (len(space.language(target)), row["doomed"], row["at_risk"]) == (forms, doomed, at_risk)
        assert row["probability"] == pytest.approx(probability, abs=1e-6 if space is listed else 0.05)


@pytest.mark.parametrize("grammar", ["english", "german"])
def test_the_forms_of_clause(grammar):
    with (Path(__file__).parents[1] / "reference" / "computed-clause-forms.csv").open(encoding="utf-8") as file:
        forms = [row["form"] for row in csv.DictReader(file) if row["grammar"] == grammar]
    assert sorted(tl.load("clause").language(grammar)) == sorted(forms)


@pytest.mark.parametrize(("depth", "sizes"), [(2, [2_840, 21_552]), (3, [27_416, 414_768])])
def test_a_greater_depth(depth, sizes):
    deeper = CLAUSE.replace("Embedded: 1", f"Embedded: {depth}")
    assert [len(language(deeper, name)) for name in ("english", "italian")] == sizes


def test_cinque_has_the_fourteen_orders():
    space = tl.load("cinque")
    orders = sorted("".join(word[0] if word != "Num" else "#" for word in form.split()) for form in space.forms)
    attested = "D#AN D#NA DN#A ND#A AND# NAD# DAN# DNA# NDA# #AND #NAD N#AD AN#D NA#D"
    assert [order for order in orders if len(order) == 4] == sorted(attested.split())
    assert [sum(len(form.split()) == 4 for form in space.language(name)) for name in space.names] == [1] * 14


# The notation


@pytest.mark.parametrize(
    ("rules", "forms"),
    [
        ("feature n: sg, pl\nS -> a[n] b[n]", "a[pl] b[pl], a[sg] b[sg]"),
        ("feature n: x, y\nS -> a[n=?i] b[n=?j]", "a[x] b[x], a[x] b[y], a[y] b[x], a[y] b[y]"),
        ("feature n: sg, pl\nfeature t: now, past\nS -> V[past, n=pl] O[+WH]", "V[pl.past] O[+WH]"),
        ("feature n: sg, pl\nS -> X[sg] X\nX[sg] -> a\nX[pl] -> b\nX -> c", "a a, a b, a c, c a, c b, c c"),
        ("S -> a (S)\ndepth S: 3", "a, a a, a a a"),
        ("S -> a [+f] (S)\nlongest 2", "a[+f], a[+f] a[+f]"),
        ("S -> (a) (S)\nlongest 2", "a, a a, ∅"),
        ("S -> a b c ; any order", "a b c, a c b, b a c, b c a, c a b, c b a"),
        ("define No: not A\nS -> a b ; any order if not No ; reversed if No", "b a"),
        ("S -> (<X>) a B\nB -> b c\nmove c to X\nbarrier B", "a b c"),
        ("S -> (<X>) a B\nB -> b c\nmove B to X\nbarrier B", "a b c, b c a"),
        ("S -> <X> a B\nB -> <X> b c\nmove c, <X> to X\nbarrier B", "c a b"),
        ("S -> <X> a b (S)\nmove b to <X>\nlongest: 3", "b a"),
        ("S -> <X if A> <Y if not A> a b\nmove b to X\nmove b to Y", "b a"),
    ],
)
def test_what_a_few_lines_mean(rules, forms):
    assert list(language(rules)) == forms.split(", ")


def test_chances():
    german = language(f"probabilistic\n{CLAUSE}", "german")
    assert (german["O Aux[+sg] S[sg] V"], german["S[sg] V[+sg]"]) == (Fraction(1, 48), Fraction(1, 24))
    assert language(f"{ATTACHMENT}longest 5")["N P N P N"] == Fraction(27, 483)
    assert language(f"{ATTACHMENT}depth NP: 3")["N P N P N"] == Fraction(288, 5179)


def test_a_lexicon_is_read():
    text = "parameter A\nfeature n: sg, pl\nS -> N[n] V\nlexicon N: dog, cat ; zipf\nlexicon N[pl]: men\nlexicon V: 3"
    lexicon = read_theory(text, "my").lexicon
    assert {word: each.spellings for word, each in lexicon.items()} == {
        "N": ("dog", "cat"),
        "N[pl]": ("men",),
        "V": ("v1", "v2", "v3"),
    }
    assert (lexicon["N"].weights, lexicon["V"].weights) == ([1, Fraction(1, 2)], [1, 1, 1])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            "feature n: sg, pl\nS -> a[n, sgg]",
            "line 3, column 11: There is no feature or value 'sgg'. Did you mean sg?",
        ),
        ("feature n: a, b\nfeature m: b, c\nS -> x[b]", "line 4, column 8: b could mean more than one thing"),
        ("feature n: sg, pl\nS -> a[sg, pl]", "line 3, column 12: This gives n a second value"),
        ("S -> a[sg, past]", "line 2, column 7: A mark has no space inside"),
        ("S -> a\nbarrier a", "line 3, column 9: a has no rule, so it is a word"),
        ("S -> a (S)\ndepth S: none", "line 3, column 10: The depth of S is a whole number"),
        ("S -> a b c d e f g ; any order", "line 2, column 18: At most 6 items"),
        ("define X: Y\ndefine Y: X\nS -> a", "defined in terms of itself"),
        ("S -> <X> a>X\nmove <Y> to X", "line 3, column 7: There is no landing site 'Y'"),
        ("S -> a\njudgement dutch: a", "line 3, column 11: There is no grammar 'dutch'"),
        ("S -> a\nlexicon N: dog", "line 3, column 9: There is no word 'N'"),
        ("S -> a\nprobabilistic yes", "line 3, column 15: `yes` cannot stand here. The line is whole without it."),
        ("S -> a (S)\ndepth: 2", "line 3, column 6: `:` cannot stand here. Write it as in `depth Embedded: 1`."),
        ("parameter B ; default: no", "line 2, column 22: Leave out `:`"),
        ("parameter B default no", "line 2, column 13: Put a semicolon before `default`."),
        ("default A: no", "line 2, column 1: A default ends its parameter's own line"),
        ("feature n: sg, pl\nS -> a ; if sg", "line 3, column 13: A condition tests parameters, not features."),
        ("feature n: sg, pl\nfeature t: now\nS -> a[sg now]", "line 4, column 7: A mark has no space inside, as"),
        ("feature n: sg, pl\nfeature t: now\nS -> a[n=sg t=now]", "line 4, column 8: Separate features with commas"),
        ("feature n: sg, pl\nS -> a[n=α]", "A variable is written n=?a."),
        ("feature n: sg, pl\nS -> <X[sg]> a[n]\nmove a to X", "line 3, column 7: A landing site has no features."),
        ("feature n: sg, pl\nS -> <X> a[n]\nmove a[sgg] to X", "no value of a called 'sgg'. Did you mean sg?"),
        ("feature n: sg, pl\nS -> a (S)\ndepth S[sg]: 1", "line 4, column 7: This line is about every S."),
        ("S -> a (S)\ndepth S: 500", "Lower `depth S: 500` on line 3"),
    ],
)
def test_a_mistake_is_given_its_place(lines, message):
    with pytest.raises(tl.TriggerlabError) as raised:
        theory_space(f"parameter A\n{lines}", "my")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("lines", "notice"),
    [
        ("S -> NP[sg] v", "line 3: [sg] names no feature"),
        ("feature n: sg, pl\nS -> X[sg]\nX[sg] -> a\nX[pl] -> b", "line 6: `X[pl] -> b` can never apply"),
        ("S -> (<X>) B\nB -> b c\nmove c to X\nbarrier B", "line 3, column 7: <X> is never filled"),
        ("S -> v\ngrammar g\njudgement g: * v w", "line 5: this judgement tests nothing"),
        ("feature n: sg, pl\nS -> v[n]\ngrammar g\njudgement g: * v", "There is no word 'v'."),
        ("S -> v [+past]\ngrammar g\njudgement g: * v[+pst]", "There is no word '[+pst]'. Did you mean [+past]?"),
        ("grammar g\njudgement g: ∗y", "g licenses ‘y’, which has a star"),
        ("feature n: sg, pl\nS -> X [n] v[n]\nX[n] -> x[n]", "line 4, column 8: [n] stands apart"),
        (
            "feature wh: +, -\nS -> D[+wh]",
            "so it is part of a name. Did you mean [wh=+]?",
        ),
        ("feature n: sg, pl\nS -> a[?x] b[?x]", "A variable follows its feature, as in [n=?x]."),
        (
            "feature a: +, -\nfeature b: +, -\nS -> D[a=+] | D[b=+]",
            "line 5: D[+] is pronounced alike for a=+ and for b=+",
        ),
        ("S -> a b\nlongest 1", "every derivation with it fails on another rule's condition, on `longest 1`"),
        ("grammar g\njudgement g: z", "line 4: a judgement fails, since g does not license ‘z’"),
    ],
)
def test_a_notice_speaks_of_the_line_as_written(lines, notice):
    [given] = theory_space(f"parameter A\nS -> z ; if A\n{lines}\nS -> y", "my").notices
    assert notice in given


def test_features_that_multiply_are_refused_by_their_line():
    features = "".join(f"feature f{n}: a{n}, b{n}, c{n}, d{n}\n" for n in range(12))
    with pytest.raises(tl.TriggerlabError, match=r"line 14: .* 16,777,216 ways"):
        theory_space(f"parameter A\n{features}S -> w[{', '.join(f'f{n}' for n in range(12))}]", "my")


# Infinite languages


@pytest.mark.parametrize(
    "line",
    ["learnability", "typology", "triggers", "chain --target 0", "simulate", "show --forms", "show --grammar 0"],
)
def test_what_needs_a_whole_language_names_the_cycle_and_the_bound(save, line):
    save(ATTACHMENT)
    ran = run(line, "my.theory")
    assert ran.status == 2
    assert "NP can contain itself (NP -> NP, on line 4). To bound them, add `depth NP: 2`, or `longest 8`." in ran.err


def test_an_infinite_theory_parses(save):
    save(CLAUSE.replace("depth Embedded: 1", ""))
    form = "Q What S[sg] V[+fin]" + " That S[pl] V[+fin]" * 6
    assert run("show my.theory").status == run("show my.theory --judgements").status == 0
    assert "Among them: english and french" in run("show my.theory --form", form).prose.replace(",", " and")
    assert run("show my.theory --grammar english --form", form).prose.count("What moves on to Wh") == 6
    assert "german does not license" in run("show my.theory --grammar german --form", form).prose


def test_the_derivations_of_an_ambiguous_form_are_a_catalan_number(save):
    save(ATTACHMENT)
    assert "in 14 ways" in run("show my.theory --grammar 0 --form", "N" + " P N" * 4).prose
    assert "in too many ways to count" in run("show my.theory --grammar 0 --form", "N" + " P N" * 14).prose


# What `show` says


def test_judgements_that_hold():
    ran = run("show clause --judgements --format csv")
    assert [row["holds"] for row in ran.rows] == ["true"] * 11
    assert list(ran.rows[1].values())[:3] == ["english", "S[sg] V[+fin] Not O", "false"]
    assert len(run("show clause --judgements --grammar german --format csv").rows) == 4


def test_a_judgement_that_fails_is_explained(save):
    save(CLAUSE.replace("barrier Embedded", "").replace("swedish:   V2", "swedish: VtoT, V2"))
    ran = run("show my.theory --judgements")
    assert ran.status == 1
    assert ran.prose.startswith("In my.theory, 3 of 11 judgements fail.")
    assert "Line 54: german licenses ‘Q What V[+sg] S[sg] That S[pl] V[+pl]’" in ran.prose
    assert "5. What moves to Wh" in ran.prose
    assert "No grammar meets all 4 judgements of german" in ran.prose
    assert "The nearest grammar that meets the judgement of swedish has VtoT=no." in ran.prose
    assert "line 54: a judgement fails" in run("learnability my.theory --target english").err


def test_an_embedded_auxiliary_that_reaches_the_main_c_is_seen(save):
    def row(space):
        return next(line for line in run("show", space).out.splitlines() if line.startswith("<C>"))

    save(CLAUSE.replace("barrier Embedded", ""))
    assert "Embedded" in row("my.theory")
    assert "Embedded" not in row("clause")
    rows = [list(row.values()) for row in run("show my.theory --sites --format csv").rows]
    assert ["C", "Sentence", "Auxiliary", "Embedded, TP, T', NegP, VP"] in rows


def test_traces_have_indices_and_sites_have_labels():
    space = tl.load("clause")
    [derivation] = space.theory.derivations(space.settings[space.find("german")], ["O V[+sg] S[sg]"])
    assert [stage.action for stage in derivation.stages[1:]] == [
        "V[+sg] moves to T",
        "V[+sg] moves on to C",
        "O moves to Topic",
    ]
    assert bracketed(*with_chains(derivation.stages[-1].trees)) == (
        "[Sentence [<Topic> O₂] [<C> [Verb[sg.finite]₁ V[+sg]]] [TP [Subject[sg] S[sg]] "
        "[T'[sg] [NegP[sg.finite] [VP[sg.finite] [Object t₂] t₁]] [<T> t₁]]]]"
    )


def test_a_movement_is_given_the_line_that_allows_it(save):
    save("parameter A\nS -> (<X>) a b\nmove b to X ; if A")
    assert "move b to X needs A=yes (line 3)" in run("show my.theory --grammar A=yes --form", "b a").prose


def test_a_form_may_be_typed_with_its_features_in_any_order(save):
    save("parameter A\nfeature num: sg, pl\nfeature tense: now, past\nS -> V[num, tense] ; if A\nS -> a")
    assert "‘V[pl.past]’ is licensed by 1" in run("show my.theory --form", "V[past, num=pl]").prose


@pytest.mark.parametrize("bound", ["depth S: 1", "longest 3"])
def test_a_judgement_that_only_a_bound_decides_is_pointed_out(bound):
    judgements = "".join(f"judgement e: {form}\n" for form in ["a b", "* b a", "* a a b b", "a a a b b b", "* a a b"])
    space = tl.theory(f"parameter X\nS -> a (S) b ; reversed if X\n{bound}\ngrammar e\n{judgements}")
    said = " ".join(str(tl.show(space, judgements=True)).split())
    assert f"But the star on line 7 holds only because of `{bound}`" in said
    assert f"Line 8: e would license ‘a a a b b b’, but for `{bound}`." in said
    assert "rules that must change" not in said
    assert f"Some grammar would, but for `{bound}`." in str(tl.show(space, form="b b a a"))
    assert "but for" not in str(tl.show(space, form="b a a"))
