import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_tableaux import SYLLABLES

import triggerlab as tl
from triggerlab.formats.otsoft import read_otsoft
from triggerlab.formats.praat import read_praat

LONG = r"""File type = "ooTextFile"
Object class = "OTGrammar 2"

<OptimalityTheory>
0 ! leak
2 constraints
constraint [1]: "T\s{ROCHEE}" 90 93.5 1 ! TROCHEE 7
constraint [2]: "Parse (σ, ""!"")" 100 88 1 ! "Parse"

0 fixed rankings

1 tableaus
input [1]: "|σ σ|" 3
   candidate [1]: "[σ1 σ] \-> /(σ1) σ/" 0 1
   candidate [2]: "[σ1 σ] \-> /(σ1 σ)/" 0 0
   candidate [3]: "[σ σ1] \-> /(σ σ1)/" 1 0
"""
SHORT = """"ooTextFile"\n"OTGrammar"\n2\n"A" 1 1\n"B" 1 1\n0\n1\n"in" 2\n"x" 0 1\n"y" 12 0\n"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def saved(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    path = tmp_path_factory.mktemp("tableaux") / "file.txt"
    return saved


def content(space):
    tableaux = space.tableaux
    return tableaux.constraints, tableaux.forms, tableaux.violations.tolist(), space.input and space.input.weights


def test_otsoft(save):
    space = tl.load(save(SYLLABLES))
    assert space.constraints == ("Ons", "NoCoda", "Max", "Dep")
    assert space.find("Dep(C), No Coda, Ons, max") == (3, 1, 0, 2)
    assert space.tableaux.violations[[1, 4, 7]].tolist() == [[1, 0, 0, 0], [0, 0, 1, 1], [1, 1, 0, 0]]
    assert space.input.weights == {"o -> to": 2, "kop -> ko": 1, "op -> to": 1}
    assert len(space.typology.counts) == 4


@pytest.mark.parametrize(
    "text",
    [
        SYLLABLES.replace("\n", "\r\n"),
        SYLLABLES.replace("\t", " \t "),
        SYLLABLES.replace("\t", ";"),
        SYLLABLES.replace("\n", "\t\t\n\n"),
        "Syllables, draft 2\n\n" + SYLLABLES,
        SYLLABLES.replace("Dep(C)", "Dep(C)\tNotes").replace("\top\t0\t1\t1", "\top\t0\t1\t1\t\t\tfaithful"),
        SYLLABLES.partition("\n")[2],
        SYLLABLES.replace("\t\t\tOnset", "input\tcandidate\tcount\tOnset"),
        SYLLABLES.replace("\tkop\t", "kop\tkop\t"),
        SYLLABLES.replace("\top\t0\t1\t1", "\top\t0\t*!\t1.0"),
        SYLLABLES + "\top\t0\t1\t1\n",
    ],
)
def test_otsoft_as_people_type_it(save, text):
    assert content(tl.load(save(text, "utf-16"))) == content(tl.load(save(SYLLABLES)))


def test_otsoft_in_a_workbook(save, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "tableaux.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(SYLLABLES.splitlines()):
            sheet.write_row(row, 0, line.split("\t"))
    assert content(tl.load(tmp_path / "tableaux.xlsx")) == content(tl.load(save(SYLLABLES)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\to\t\t1\n", "\to\t\tyes\n", "row 4: 'yes' under Ons is not a count"),
        ("\to\t\t1\n", "\to\t\t1,250\n", "row 4: '1,250' under Ons may have decimals or thousands"),
        ("\to\t\t1\n", "\to\t-2\t1\n", "row 4: '-2' is a negative"),
        ("\to\t\t1\n", "\to\t\t1\t\t\t\t3\n", "row 4: column 8 has no constraint"),
        ("\to\t\t1\n", "\t\t\t1\n", "row 4: the candidate is blank"),
        ("\no\t", "\n\t", "row 3: the first candidate has no input"),
        ("\t\t\tOns", "\t\tOns", "row 1: 'Onset' stands over the frequencies"),
        ("\top\t0", '\t"o\np"\t0', "row 10: .* has a line break"),
        ("\tMax\t", "\tDep\t", "two constraints are called 'Dep'"),
        (SYLLABLES[: SYLLABLES.index("o\tto")], "", "this looks like a candidate"),
    ],
)
def test_otsoft_contradictions(save, old, new, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        read_otsoft(save(SYLLABLES.replace(old, new)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_praat_with_hidden_structure(save, encoding):
    space = tl.load(save(LONG.replace("\n", "\r\n"), encoding))
    assert space.constraints == ("TROCHEE", 'Parse (σ, "!")')
    assert space.forms == ["|σ σ| -> [σ1 σ]", "|σ σ| -> [σ σ1]"]
    assert space.find("file") == (1, 0)
    assert space.winners("file") == {"|σ σ|": ["/(σ1 σ)/"]}


def test_praat_short_and_old(save):
    space = tl.load(save(SHORT))
    assert content(space) == (("A", "B"), ["in -> x", "in -> y"], [[0, 1], [12, 0]], None)
    with pytest.raises(tl.TriggerlabError, match="ranking values are equal"):
        space.find("file")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("OptimalityTheory", "Guessing", "line 4: expected a decision strategy"),
        ("0 ! leak", "0.1", "line 5: a leak of 0.1 is not supported"),
        ("93.5 1", "93.5 0", "line 7: a plasticity of 0 for TROCHEE alone"),
        ("0 fixed rankings", "1 fixed rankings\n1 3", "line 11: expected a constraint's number, from 1 to 2"),
        ("0 fixed rankings", "2 fixed rankings\n1 2\n2 1", "go round in a circle"),
        ("OTGrammar 2", "OTMulti 2", "a Praat OTMulti 2 is not supported"),
        ('File type = "ooTextFile"', "ooBinaryFile", "binary Praat file"),
        ('/" 0 0', '/" 0 1x', "line 15: expected violations"),
        ('|" 3', '|" 2', "line 16: expected nothing after the last tableau"),
        ('|" 3', '|" 9999999', "the limit is 1,000,000"),
        ("2 constraints", "999 constraints", "the limit is 200"),
    ],
)
def test_praat_refusals(save, old, new, message):
    with pytest.raises(tl.TriggerlabError, match=message):
        tl.load(save(LONG.replace(old, new)))


def test_a_praat_file_cut_short_is_never_read(save):
    for end in range(len(LONG.rstrip())):
        with pytest.raises(tl.TriggerlabError):
            read_praat(save(LONG[:end]))


@settings(max_examples=150)
@given(st.sampled_from([SYLLABLES, LONG, SHORT]), st.data())
def test_damage_is_refused_or_leaves_a_working_space(save, text, data):
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text('\t\n\r\0 "!*-.,;019eé<>', max_size=3))
    try:
        space = tl.load(save(text[:start] + patch + text[start + data.draw(st.integers(0, 12)) :]))
    except tl.TriggerlabError as error:
        assert "file.txt" in str(error)
    else:
        assert sum(space.typology.counts) == space.size
