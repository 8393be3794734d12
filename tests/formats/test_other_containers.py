"""One table, in each wrapping that it may come in."""

import gzip
from pathlib import Path

import polars as pl
import pytest
from running import run
from saving import contents, write, write_workbook

import triggerlab as tl
from triggerlab.formats.reading import read_input

SPACE = {"grammar": ["A", "A", "B"], "P": [0, 0, 1], "form": ["a b", "b", "b"], "weight": [1.234, 2.0, 1e-12]}
EXPECTED = {"A": ({"p": "0"}, {"a b": 1.234, "b": 2}), "B": ({"p": "1"}, {"b": 1e-12})}
TABLEAUX = {"input": ["x", "x", "x"], "candidate": ["a", "b", "c"], "frequency": [1, 0, 0]}
TABLEAUX |= {"Max": [1, 0, 0], "Dep": [0, 1, 0], "Onset": [0, 0, 1]}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("ending", ["csv", "json", "parquet", "xlsx"])
def test_our_own_tables_are_read_back(tmp_path, ending, packed):
    path = tmp_path / f"space.{ending}"
    tl.show(pl.DataFrame(SPACE), forms=True).save(path)
    if packed:
        path = write(tmp_path, gzip.compress(path.read_bytes()), f"{path.name}.gz")
    assert contents(tl.load(path)) == EXPECTED


@pytest.mark.parametrize("ending", ["json", "parquet", "csv.gz"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, ending):
    path = tmp_path / f"space.{ending.removesuffix('.gz')}"
    tl.show("v2", forms=True).save(path)
    whole = gzip.compress(path.read_bytes()) if ending.endswith("gz") else path.read_bytes()
    with pytest.raises(tl.TriggerlabError, match="cut short"):
        tl.load(write(tmp_path, whole[:-20], f"cut.{ending}"))


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_a_frame_serves_as_a_space_an_input_and_tableaux(library):
    frame = pytest.importorskip(library).DataFrame
    assert contents(tl.load(frame(SPACE))) == EXPECTED
    continued = frame({"P": [0, None, 1], "forms": [["a", "b"], ["c"], ["a"]]})
    assert contents(tl.load(continued)) == {"0": ({"p": "0"}, dict.fromkeys("abc", 1)), "1": ({"p": "1"}, {"a": 1})}
    heard = {"S V O": 3, "Adv S V": 1}
    table = frame({"form": list(heard), "count": list(heard.values())})
    assert tl.learnability("v2", input=table).table.equals(tl.learnability("v2", input=heard).table)
    assert tl.load(frame(TABLEAUX)).winners("Dep>>Onset>>Max") == {"x": ["a"]}


def test_a_named_index_of_pandas_is_a_column():
    utterances = pytest.importorskip("pandas").DataFrame({"form": ["S V", "S V", "V S"], "count": [1, 2, 4]})
    assert tl.corpus(utterances.groupby("form").sum()).forms["weight"].to_list() == [4, 3]


@pytest.mark.parametrize("separator", ["\t", " ", ",", ";"])
def test_r_writes_no_heading_over_its_row_names(tmp_path, separator):
    rows = [['"grammar"', '"P"', '"form"'], ['"1"', '"A"', "0", '"a b"'], ['"2"', '"B"', "1", '"b"']]
    space = tl.load(write(tmp_path, "".join(separator.join(row) + "\n" for row in rows)))
    assert contents(space) == {"A": ({"p": "0"}, {"a b": 1}), "B": ({"p": "1"}, {"b": 1})}


def test_an_unquoted_comma_is_not_taken_for_row_names(tmp_path):
    with pytest.raises(tl.TriggerlabError, match="no heading"):
        tl.load(write(tmp_path, "grammar,P,forms\n1,0,a,b\n2,1,b,c\n"))


@pytest.mark.parametrize(("text", "encoding"), [("S V†", "mac_roman"), ("дом", "cp1251"), ("été", "cp1252")])
def test_a_file_that_is_not_unicode_says_how_it_was_read(tmp_path, text, encoding):
    space = write(tmp_path, f"grammar,P,form\nA,0,S V\nB,1,{text}\n".encode(encoding))
    for command in ("show", "learnability", "triggers", "smoothness"):
        assert "taken to be Windows-1252" in run(command, space).err
    heard = write(tmp_path, f"form\nS V\n{text}\n".encode(encoding), "heard.csv")
    assert "Windows-1252" in " ".join(tl.learnability("v2", input=heard).notices)
    with pytest.raises(tl.TriggerlabError, match="Windows-1252"):
        tl.load(heard)
    assert not tl.load(write(tmp_path, f"grammar,P,form\nA,0,S V\nB,1,{text}\n")).notices


@pytest.mark.parametrize("heading", ["frequency", "Count", "n", "probability"])
def test_any_heading_for_weights_serves_in_a_space(tmp_path, heading):
    rows = "first,no,S V,10\nfirst,no,S V O,5\nfirst,yes,S V,10\nfirst,yes,V,3\nlast,no,S O V,5\nlast,yes,O V,3\n"
    space = tl.load(write(tmp_path, f"head,null,form,{heading}\n{rows}"))
    assert contents(space) == contents(tl.load(write(tmp_path, f"head,null,form,weight\n{rows}")))
    assert len(space) == 4


def test_a_parameter_may_still_be_called_n(tmp_path):
    space = tl.load(write(tmp_path, "N,count,form\n0,mass,a\n1,mass,b\n1,unit,c\n"))
    assert [parameter.name for parameter in space.parameters] == ["N", "count"]
    with pytest.raises(tl.TriggerlabError, match="weights may be in 'count' or 'share'"):
        tl.load(write(tmp_path, "P,form,count,share\n0,a,3,0.75\n1,b,1,0.25\n"))


@pytest.mark.parametrize("first", ['\t338\t"DEC"\t"S Verb"', 'six\t338\t"DEC"\t"S Verb"'])
def test_a_damaged_first_row_of_cuny_is_not_a_title(tmp_path, first):
    with pytest.raises(tl.TriggerlabError, match="row 1: column 1"):
        tl.load(write(tmp_path, f'{first}\n611\t14127\t"Q"\t"Aux S Verb"\n'))


def test_what_is_passed_over_is_named(tmp_path):
    assert "data in row 1" in tl.load(write(tmp_path, "0,a\nP,form\n0,b\n1,c\n")).notices[0]
    book = write_workbook(tmp_path / "a.xlsx", [["form"], ["a"]], [["b"], ["c"]])
    assert "Of 2 worksheets" in read_input(book).note


def test_any_worksheet_can_be_named(tmp_path):
    sheets = {
        "My space": [["grammar", "P", "form"], ["A", 0, "a"], ["B", 1, "b"]],
        "Early": [["form"], ["a"]],
        "1400": [["form"], ["b"]],
        "Links": [["listener", "speaker"], ["town", "port"], ["port", "port"]],
        "Speakers": [["node", "grammar"], ["town", "A"], ["port", "B"]],
    }
    book = write_workbook(
        tmp_path / "study.xlsx", *sheets.values(), names=sheets, prepare=lambda *worksheets: worksheets[1].hide()
    )
    space = f"{book}:my space"
    assert list(tl.load(space).names) == ["A", "B"]
    assert read_input(f"{book}:Early").weights == {"a": 1}
    mixed = tl.learnability(space, target="B", input=[f"{book}:Early:0.25", f"B={book}:1400:0.75"])
    assert mixed.scenario["input"] == {"B": f"25% {book}:Early and 75% {book}:1400"}
    assert "1400" in tl.corpus([f"{book}:Early", f"{book}:1400"], space=space).text("csv")
    history = tl.change(space, population=f"{book}:Speakers", network=f"{book}:Links", generations=1).table
    assert set(history["node"]) == {"town", "port"}
    assert "is also being read" in run("show", space, "--forms", "-o", book).err
    with pytest.raises(tl.TriggerlabError, match=r"no worksheet 'Erly'\. Did you mean Early"):
        tl.learnability(space, input=f"{book}:Erly")
    with pytest.raises(tl.TriggerlabError, match="not a workbook"):
        read_input(f"{write(tmp_path, 'form', 'text.xlsx')}:Early")


def test_the_languages_of_rankings_do_not_pass_for_their_tableaux(tmp_path):
    tl.show(pl.DataFrame(TABLEAUX), forms=True).save(tmp_path / "x.csv")
    assert "file of tableaux itself" in run("learnability", tmp_path / "x.csv").err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has a disk that is always full")
@pytest.mark.parametrize("ending", ["xlsx", "parquet", "csv"])
def test_a_full_disk_gets_one_message(tmp_path, ending):
    (tmp_path / f"full.{ending}").symlink_to("/dev/full")
    [line] = run("show v2 --forms -o", tmp_path / f"full.{ending}").err.splitlines()
    assert "No space left" in line


@pytest.mark.parametrize("bits", [("1.0", "0.0"), ("1E+00", "0E+00"), ("1", "０")])
def test_zero_and_one_in_any_spelling(tmp_path, bits):
    space = tl.load(write(tmp_path, "P,form,remarks\n{},a,checked\n{},b,\n".format(*bits)))
    assert (space.names, space.parameters[0].values) == (["1", "0"], ("0", "1"))
