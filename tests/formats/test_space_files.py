import pytest
from running import run
from sample_spaces import random_space
from saving import contents, write, write_workbook

import triggerlab as tl
from triggerlab.formats.reading import read_input, read_space
from triggerlab.support.errors import TriggerlabError

EXPECTED = {
    "A": ({"head": "first", "null": "0"}, {"S V": 1, "S V O": 1}),
    "B": ({"head": "last", "null": "*"}, {"0200": 1, "S V": 1}),
}
LAYOUTS = {
    "a form a row": "grammar,head,null,form\nA,first,0,S V\nB,last,*,0200\nA,first,0,S V O\nB,last,◇,S V\n",
    "lists": 'grammar,head,null,forms\nA,first,0,"S V,\nS V O,"\nB,last,*,"0200, S V, 0200"\n',
    "lists on several rows": 'grammar,head,null,forms\nA,first,0,S V\nB,last,*,"0200,S V"\nA,first,0,S V O\n',
    "blank below": "grammar,head,null,form\nA,first,0,S V\n,,,S V O\nB,last,*,0200\n,,,S V\n",
    "forms under a heading row": "grammar,head,null,form\nA,first,0\n,,,S V\n,,,S V O\nB,last,*\n,,,0200\n,,,S V\n",
    "name or setting once": "grammar,head,null,form\nA,,,S V\nA,first,0,S V O\nB,last,*,0200\n,last,*,S V\n",
    "remarks": 'grammar,#id,head,null,forms,Notes\nA,1,first,0,"S V,S V O","two\nlines"\nB,2,last,*,"0200,S V"\n',
    "row numbers": '"",grammar,head,null,forms\n1,A,first,0,"S V,S V O"\n2,B,last,*,"0200,S V"\n',
    "joined": 'grammar,head,null,forms\nA,first,0,"S V,S V O"\n\ufeffgrammar,head,null,forms\nB,last,*,"0200,S V"',
    "no weights yet": "grammar,head,null,form,weight\nA,first,0,S V\nA,first,0,S V O\nB,last,*,0200\nB,last,*,S V\n",
}
FAULTS = {
    "grammar,P,form\nA,0,x\nB,1,x\nA,2,y\n": "row 4: A has P = 2 here and 0 in row 2",
    "grammar,P,form\nA,0,x\nB,0,y\n": r"row 3: B has the same setting as A \(row 2\)",
    "P,Q,form\n0,1,x\n\n0,*,y\n": r"row 4: no parameter tells 0\* from 01 \(row 2\)",
    "grammar,P,form\nA,0,x\nB,1,\n": "row 3: B has no forms",
    'grammar,P,forms\nA,0,x\nB,1," , "\n': "row 3: B has no forms",
    "P,form\n0,\n": "row 2: 0 has no forms",
    "P,form,weight\n0,x,1\n1,x,-2\n": "row 3: '-2' is a negative weight",
    "P,form,weight\n0,x,1\n1,x,2\n0,x,3\n": "row 4: 0 gives 'x' the weight 3 here and 1 in row 2",
    "P,form,weight\n0,x,1\n1,x,0\n": "row 3: 1 has only weights of 0",
    "P,form,weight\n0,x,1\n1,x,\n": "row 3: the weight is blank",
    "P,form,weight\n0,x,1\n,,5\n": "row 3: there is a weight but no form",
    "P,forms,weight\n0,x,1\n": "row 1: a weight belongs to one form",
    "P,Q,form\n0,0,x\n,1,y\n": "row 3: P is blank",
    "P,form\n,x\n0,y\n": "row 2: the parameters are blank",
    "form,P\nx,0\nSource: a book,\n": "row 3: the parameters are blank",
    "grammar,P,form\nA,0,x\nSource: a book\n": "row 3: P is blank",
    "P,form\nyes,x\nYes,y\n": "row 3: P is 'Yes' here and 'yes' above",
    "P,form\n1,x\n1.0,y\n": "row 3: P is '1.0' here and '1' above",
    "P,form\n-V2,x\n#NAME?,y\n": r"row 3: #NAME\? is a spreadsheet's error",
    "P,Q,form\n0,*,x\n1,*,y\n": "Q is suspended in every grammar",
    "grammar,P,form\n1,0,x\n,1,y\n": "row 3: this grammar has no name, and another is '1'",
    "P,forms\n0,x, y\n": "row 2: 'y' is in column 3, which has no heading",
    "P,forms\n0,x; y\n": "row 2: 'x; y' looks like several forms",
    'P,form\n0,"x\n1,y"\n': "row 2: .* has a line break",
    "P,p,form\n0,0,x\n": "row 1: two columns are headed 'p'",
    "P,form,forms\n0,x,y\n": "row 1: there is a `form` and a `forms` column",
    "Title\nP,form\n": "row 2: there is nothing under the header",
    "form,weight\nx,1\n": "no column is a parameter.*--input",
    "grammar,P,Q,R,stress\nA,0,0,0,20\nB,0,0,1,2\n": "row 1: no column is headed `form`: .*'stress'",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_agree(tmp_path, layout):
    assert contents(read_space(write(tmp_path, LAYOUTS[layout]))) == EXPECTED


@pytest.mark.parametrize("text", FAULTS)
def test_contradictions_name_the_file_and_row(tmp_path, text):
    with pytest.raises(TriggerlabError, match=rf"file\.csv.*{FAULTS[text]}"):
        read_space(write(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "names"),
    [("P,Q,form\n1,0,x\n0,*,y\n", ["10", "0*"]), ("P,Q,form\n01,a,x\n1,*,y\n", ["P=01,Q=a", "P=1,Q=*"])],
)
def test_unnamed_grammars_go_by_their_setting(tmp_path, text, names):
    space = read_space(write(tmp_path, text))
    assert space.names == names == [space.spell(0), space.spell(1)]


def test_numbers_are_in_rising_order_and_words_as_they_come(tmp_path):
    space = read_space(write(tmp_path, "P,Q,form\n10,z,x\n2,a,x\n"))
    assert [parameter.values for parameter in space.parameters] == [("2", "10"), ("z", "a")]


def test_a_repeated_row_changes_nothing(tmp_path):
    space = read_space(write(tmp_path, "P,form,weight\n0,y,2\n1,x,5\n0,x,1\n0,y,2.0\n"))
    assert contents(space) == {"0": ({"p": "0"}, {"y": 2, "x": 1}), "1": ({"p": "1"}, {"x": 5})}


def test_a_workbook_may_hold_notes_a_space_and_an_input(tmp_path):
    space, heard = [["P", "form"], [0, "x"], [1.0, "y"]], [["form", "count"], ["x", 3]]
    book = write_workbook(tmp_path / "a.xlsx", [["Read me"]], heard, space)
    assert read_space(book).names == ["0", "1"]
    assert read_input(book).weights == {"x": 3}
    with pytest.raises(TriggerlabError, match=r"'Sheet1' and .*'Sheet2'. Name one, as in .*xlsx:Sheet1"):
        read_space(write_workbook(book, space, space))


def awkward_space():
    forms = {"=1+1": 1e-30, "-ed": 1.234, "'+x": 2, 'a "b", c': 1 / 3, "NA": 1, "007": 0, "ʔa;ˈb": 7}
    return tl.define_space("awkward", {"+F": ["+V2", "-V2"], "sign": ["+", "-"]}, lambda setting: forms)


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx"])
@pytest.mark.parametrize("space", ["v2", "stress-qi", random_space(3, weighted=True), awkward_space()], ids=str)
def test_what_show_writes_reads_back(tmp_path, space, ending):
    tl.show(space, forms=True).save(tmp_path / f"saved.{ending}")
    found, expected = contents(read_space(tmp_path / f"saved.{ending}")), contents(tl.load(space))
    assert list(found) == list(expected)
    for name, (setting, weights) in expected.items():
        assert found[name] == (setting, pytest.approx(weights, rel=1e-15, abs=0))


def test_a_mistake_in_a_file_ends_the_command_with_one_message(tmp_path):
    ran = run("learnability", write(tmp_path, "grammar,P,form\nA,0,x\nA,1,y\n"))
    assert (ran.status, ran.out) == (2, "")
    assert "row 3" in ran.err
