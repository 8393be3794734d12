"""However a file is saved it means the same, and however it is damaged it never ends in a traceback."""

import contextlib
import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saving import contents, savings, write, write_workbook

from triggerlab.formats.reading import read_input, read_space
from triggerlab.support.errors import TriggerlabError

FORMS = st.sampled_from(["S V", "S V O", "0200", "NA", "ça va", "a, b", "a;b", 'say "é"', "<b>$&"])
LANGUAGES = st.dictionaries(FORMS, st.integers(1, 10**5).map(lambda n: n / 8), min_size=1, max_size=4)
SETTINGS = [("first", "0"), ("first", "1"), ("última", "*")]
SAMPLES = {
    "space.csv": 'grammar,P,Q,form,weight\nA,0,0,"a, b",1.5\nA,0,0,é,2\nB,1,◇,é,3\n',
    "lists.csv": 'P;forms\n0;"a, b"\n1;c, d\n',
    "input.csv": "form,count\na,1\nb,25%\n",
    "cuny.txt": '611\t338\t"DEC"\t"Adv S"\t816\r\n584\t9\t"Q"\t"S Verb"\t81\r\n',
    "ids.txt": "611\t338\t816\n584\t339\t817\n",
    "tree.conllu": "# text = I go\n1\tI\t_\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\tgo\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n",
    "otsoft.txt": "\t\t\tMax\tDep\n\t\t\tM\tD\nat\ta\t1\t1\n\tata\t\t\t1\n",
    "praat.OTGrammar": 'File type = "ooTextFile"\nObject class = "OTGrammar 2"\n<OptimalityTheory>\n0\n2\n'
    '"A" 100 100 1\n"B" 90 90 1\n0\n1\n"at" 2\n"a" 1 0\n"at" 0 1\n',
}
SCRAPS = st.sampled_from([b"", b'"', b",", b";", b"\t", b"\n", b"\r", b"\0", b"\xff", b"-", b"*", b"9" * 30, b" "])
DAMAGE = st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 1, 3, 9, 10**6]), SCRAPS), min_size=1, max_size=3)


def damaged(data, cuts):
    for where, length, scrap in cuts:
        start = int(where * len(data))
        data = data[:start] + scrap + data[start + length :]
    return data


@settings(max_examples=60)
@given(save=savings(), languages=st.tuples(LANGUAGES, LANGUAGES, LANGUAGES), repeats=st.integers(1, 2))
def test_a_space_is_the_same_however_it_is_saved(tmp_path, save, languages, repeats):
    grammars = list(zip(["Español", "010", "NA"], SETTINGS, languages))
    rows = [[name, *setting, *entry] for name, setting, language in grammars for entry in language.items()]
    space = read_space(save(tmp_path, ["grammar", "head", "null", "form", "weight"], rows * repeats))
    assert contents(space) == {name: ({"head": head, "null": null}, forms) for name, (head, null), forms in grammars}


@settings(max_examples=60)
@given(save=savings(), weights=LANGUAGES)
def test_an_input_is_the_same_however_it_is_saved(tmp_path, save, weights):
    assert read_input(save(tmp_path, ["form", "weight"], weights.items())).weights == weights


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_whole(tmp_path, name):
    path = write(tmp_path, SAMPLES[name], name)
    assert read_input(path).weights if name in ("input.csv", "tree.conllu") else read_space(path).forms


@settings(max_examples=200)
@given(name=st.sampled_from(list(SAMPLES)), cuts=DAMAGE, read=st.sampled_from([read_space, read_input]))
def test_damage_is_read_or_refused_by_name(tmp_path, name, cuts, read):
    try:
        read(write(tmp_path, damaged(SAMPLES[name].encode(), cuts), name))
    except TriggerlabError as error:
        assert name in str(error)


@settings(max_examples=100)
@given(cuts=DAMAGE)
def test_a_damaged_space_that_loads_has_just_what_its_cells_say(tmp_path, cuts):
    header, body = "grammar,P,form,weight\n", b'A,0,"a, b",1.5\nA,0,c,2\nB,1,c,3\nB,1,d,40\n'
    path = write(tmp_path, header.encode() + damaged(body, cuts))
    with contextlib.suppress(TriggerlabError), path.open(encoding="cp1252") as file:
        space = contents(read_space(path))
        rows = [[" ".join(cell.split()) for cell in row] + [""] * 4 for row in csv.reader(file, skipinitialspace=True)]
        found = {(form, weight) for _, weights in space.values() for form, weight in weights.items()}
        assert found == {(row[2], float(row[3] or 1)) for row in rows[1:] if row[2]}


@given(cuts=DAMAGE)
def test_a_damaged_workbook_is_the_same_or_refused(tmp_path, cuts):
    path = write_workbook(tmp_path / "a.xlsx", [["form", "weight"], ["a", 1], ["b", 2]])
    with contextlib.suppress(TriggerlabError):
        assert read_input(write(tmp_path, damaged(path.read_bytes(), cuts))).weights == {"a": 1, "b": 2}
