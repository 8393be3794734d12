"""Theory files as people type and save them: errors, notices and the fuzzed reader."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_theories import brute_language, random_theory
from running import run

import triggerlab as tl
from triggerlab.grammars.theory.deriving import usage
from triggerlab.grammars.theory.loading import theory_space

SMALL = """parameter head: first, last
parameter NS
IP -> Subject I'
I' -> V (O) ; reversed if head=last
Subject -> S
Subject -> _ ; if NS
"""


def languages(space):
    return {name: space.language(name) for name in space.names}


@pytest.mark.parametrize(
    ("line", "column", "fix"),
    [
        ("I' -> V Adv ; if haed=last", 18, "Did you mean head?"),
        ("I' -> V Adv ; if head=lsat", 23, "Did you mean last?"),
        ("I' -> V Adv ; if last", 18, "Did you mean head=last?"),
        ("I' -> V Adv ; if head!=last", 18, "Write `not head=...`"),
        ("I' -> V Adv ; if head ≠ last", 23, "`not head=last`"),
        ("I' -> V Adv ; if NS & head", 21, "Write `and` for `&`"),
        ("I' -> V Adv ; if (NS", 21, "Add `)`"),
        ("I' -> V Adv if NS", 13, "Put a semicolon before `if`"),
        ("I' -> V ; wieght 2", 11, "Did you mean weight?"),
        ("I' -> V ; weight 0,5", 19, "as in 0.5"),
        ("I' -> V ; weight 0", 18, "above 0"),
        ("I' -> <C> V", 7, "Nothing moves to <C>. Write X>C"),
        ("I' -> <C> V>c", 13, "Did you mean C?"),
        ("I' -> V (P O)", 12, "a rule of their own"),
        ("I' -> V |", 10, "Write `_` for nothing"),
        ("I' => V O", 4, "Write `->` for `=>`"),
        ("I' ? V O", 4, "saved as UTF-8"),
        ("move V to C", 11, "Put <C> in a rule"),
        ("word V", 7, "Give the meaning after a #"),
        ("word V: the verb", 7, "as in `word Art  # An article`"),
        ("parameters", 1, "No line starts with 'parameters'. Did you mean parameter?"),
        ("parameters A, B", 1, "Did you mean parameter?"),
        ("illegalNS", 1, "Did you mean illegal?"),
        ("I' -> V Adv ; if NS order", 21, "`order` cannot stand here"),
        ("I' -> V Adv ; if NS andNS", 21, "`andNS` cannot stand here"),
        ("I' -> V Adv ; ifNS", 15, "After a semicolon comes `if ...`"),
        ("I' -> V Adv ; weight2", 15, "Did you mean weight?"),
        ("draw V aspect", 8, "`aspect` cannot stand here"),
        ("move V topic", 8, "`topic` cannot stand here"),
        ("parameter A ; default yse", 23, "Did you mean yes?"),
        ("I' -> V ; default yes", 19, "Only a parameter"),
        ("paramter A", 1, "Did you mean parameter?"),
        ("parameter NS", 11, "already a parameter, on line 2"),
        ("parameter A ; if A", 18, "only on those above it"),
        ("grammar thai: NS, not NS", 23, "a second value"),
    ],
)
def test_an_error_gives_the_line_the_column_and_the_fix(line, column, fix):
    with pytest.raises(tl.TriggerlabError) as raised:
        theory_space(SMALL + line, "mine.theory")
    message, quoted, pointer = str(raised.value).splitlines()
    assert message.startswith(f"mine.theory, line 7, column {column}: ")
    assert fix in message
    assert (quoted.strip(), pointer.index("^") - quoted.index(line)) == (line, column - 1)


@pytest.mark.parametrize(
    ("lines", "notice"),
    [
        ("I' -> Aux ; if NS and not NS", "line 7: `I' -> Aux` can never apply, since no legal grammar has"),
        ("I' -> X ; if NS\nX -> Aux ; if not NS\nX -> V ; if NS", "line 8: `X -> Aux` can never apply"),
        ("NP -> N", "line 7: the rules for NP can never apply"),
        ("parameter Case", "line 7: Case changes no language"),
        ("parameter Case\nSubject -> S ; if Case", "line 7: Case changes no language"),
        ("I' -> V Subjcet", "line 7, column 9: Subjcet has no rule, so it is a word. Did you mean Subject?"),
        ("I' -> V Subject[+WH]", "write `Subject [+WH]`"),
        ("I' -> V Adv*", "(Adv) (Adv)"),
        ("I' -> V / Aux", "Separate alternatives with `|`"),
        ("I' -> © V", "Did you mean (C)?"),
        ("parameter A: yes, no\nI' -> Aux ; if A", "line 8, column 16: A alone means its second value, A=no"),
        ("illegal NS and head=last\ngrammar thai: NS, head=last", "thai is not a legal grammar, since line 7"),
        ("IP -> _ ; if NS", "2 grammars can derive a sentence with no words"),
    ],
)
def test_a_likely_mistake_gets_one_notice(lines, notice):
    [given] = theory_space(SMALL + lines, "mine.theory").notices
    assert notice in given


@pytest.mark.parametrize(
    "lines",
    [
        "I' -> V Adv | V EAdv\nEAdv -> Very Soon",
        "I' -> V Adv | V AdvP\nAdvP -> Very Soon",
        "I' -> V Subjects | Subjects V",
        "I' -> V Subjects\nword Subjects  # Several of them",
    ],
)
def test_a_word_and_a_phrase_that_are_both_in_use_get_no_notice(lines):
    assert not theory_space(SMALL + lines, "mine.theory").notices


def test_a_word_is_still_doubted_beside_a_phrase_that_nothing_uses():
    notices = theory_space(SMALL + "I' -> V Adv | Adv V\nAdvP -> Very Soon", "mine.theory").notices
    assert "Adv has no rule, so it is a word. Did you mean AdvP?" in notices[0]


def test_a_name_may_begin_with_a_keyword():
    text = "parameter order, notable, android, +V2\nS -> to iffy ; if(order)or notable and android\nS -> as ; if+V2"
    assert theory_space(text, "mine.theory").language("order,+V2") == ["as", "to iffy"]


def test_grammars_with_no_forms_are_named_by_their_condition():
    [notice] = theory_space(SMALL.replace("-> S\n", "-> S ; if head=last\n"), "mine.theory").notices
    assert "1 grammar has no forms: any with head=first and not NS" in notice


def test_a_theory_too_large_to_check_still_loads(monkeypatch):
    monkeypatch.setattr(usage, "MOST_STRINGS", 12)
    space = theory_space(SMALL, "mine.theory")
    assert "too large to check" in space.notices[0]
    assert space.language("head=first,NS=no") == ["S V", "S V O"]


@pytest.mark.parametrize(
    ("typed", "encoding", "name"),
    [
        ({"'": "’", "->": "→", "parameter": "Parameter", "\n": "\r\n"}, "utf-8-sig", "word.theory"),
        ({"'": "′", "->": "\uf0e0", " ; ": "\u00a0;\t", "_": "∅"}, "utf-16", "notepad.theory.txt"),
        ({"I' ->": "I‘ –>", "\n": "\r"}, "cp1252", "old.theory"),
        ({"->": "à"}, "cp1252", "wingdings.txt"),
    ],
)
def test_a_file_from_word_or_notepad_gives_the_same_space(typed, encoding, name, tmp_path):
    text = SMALL
    for plain, fancy in typed.items():
        text = text.replace(plain, fancy)
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert languages(tl.load(tmp_path / name)) == languages(theory_space(SMALL, "plain"))


@pytest.mark.parametrize("name", ["mine.docx", "mine.theory"])
def test_a_word_document_is_told_to_be_saved_as_text(name, tmp_path):
    (tmp_path / name).write_bytes(b"PK\x03\x04")
    with pytest.raises(tl.TriggerlabError, match="choose plain text"):
        tl.load(tmp_path / name)


def test_not_in_a_grammar_line_leaves_a_parameter_unset_or_suspended():
    space = theory_space("parameter A\nparameter B ; if A\ngrammar one: A, not B\ngrammar two: not A, not B", "mine")
    assert [space.setting(name)["B"] for name in ("one", "two")] == ["no", "*"]


def test_a_grammar_line_gives_a_parameter_that_it_leaves_out_its_default():
    parameters = "parameter A ; default no\nparameter B ; if A ; default yes\nparameter C: x, y, z ; default z\n"
    space = theory_space(parameters + "grammar one\ngrammar two: A\ngrammar three: A, not B, C=x", "mine")
    assert [parameter.default for parameter in space.parameters] == [0, 1, 2]
    settings = [" ".join(space.setting(name).values()) for name in ("one", "two", "three", "A=yes")]
    assert settings == ["no * z", "yes yes z", "yes no x", "yes yes z"]


def test_the_command_line_points_at_the_mistake(tmp_path):
    (tmp_path / "mine.theory").write_text(SMALL + "illegal SN", encoding="utf-8")
    ran = run("show", tmp_path / "mine.theory")
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.endswith("    illegal SN\n            ^\n")


TOKENS = [*";|()<>{}[],:=_#*'\n\0→∅é", "->", "if", "not", "and", "or", "reversed", "weight", "move", "to", "1/3"]
TOKENS += ["parameter", "grammar", "illegal", "hide", "draw", "as", "P0", "P1=v0", "N1", "N2", "<X>", ">Y", "[+f]", ""]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, 50), st.lists(st.tuples(st.integers(0, 999), st.sampled_from(TOKENS)), min_size=1, max_size=2))
def test_a_damaged_theory_is_refused_with_its_place_or_read_rightly(seed, edits):
    parts = re.split(r"(\s+)", random_theory(seed, weights=True))
    for place, token in edits:
        parts[place % len(parts)] = f" {token} " if place % 3 else token
    try:
        space = theory_space("".join(parts), "damaged")
    except tl.TriggerlabError as error:
        assert re.match(r"damaged(, line \d+, column \d+: | has no )", str(error))
        return
    if space.can_be_listed:
        assert set(space.language(space.names[-1])) == set(brute_language(space.theory.written, space.settings[-1]))


def test_a_name_with_a_space_gets_both_likely_fixes(tmp_path):
    path = tmp_path / "spaced.theory"
    path.write_text("parameter V2, null subject\nS -> a")
    with pytest.raises(
        tl.TriggerlabError, match=r"column 20: .*`null-subject` for one name, or `null, subject` for two"
    ):
        tl.load(path)


def test_a_gloss_changes_no_language_and_one_of_no_word_gets_a_notice():
    glossed = theory_space("WORD S, O  # Subject -> object\n" + SMALL + "word Subject, Adj # Not words", "mine.theory")
    assert languages(glossed) == languages(theory_space(SMALL, "mine.theory"))
    assert glossed.theory.written.glosses[0] == (("S", "O"), "Subject -> object", 1)
    assert glossed.notices == tuple(
        f"mine.theory, line 8: {name} is glossed, but is not a word of any rule." for name in ("Subject", "Adj")
    )


def test_word_is_still_free_as_a_name():
    text = "parameter word\nword -> a words\nwords -> b ; if word\nwords -> c\ngrammar word: word"
    assert theory_space(text, "mine.theory").language("word") == ["a b", "a c"]
