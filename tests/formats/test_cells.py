import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from saving import write, write_workbook

from triggerlab.formats.file import File
from triggerlab.formats.sheets import delimited
from triggerlab.formats.sheets.reading import read_sheets
from triggerlab.formats.sheets.weights import read_weights
from triggerlab.support.errors import TriggerlabError


def read_text(path):
    return File(path).text


def rows(path):
    return dict(read_sheets(path)[0].rows())


@given(text=st.text("ab,\n é§ßʔəˈ◇яΩ語\u0303", min_size=1), encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_mistaken(tmp_path, text, encoding):
    assert read_text(write(tmp_path, text.encode(encoding))) == text


@pytest.mark.parametrize("text", ["é", "§", "form\nça\xa0va\n", "“Müller” – 5 €", "«\xa0été\xa0»", "Ñ,ø,ß\n"])
def test_short_windows_files_keep_their_letters(tmp_path, text):
    assert read_text(write(tmp_path, text.encode("cp1252"))) == text


@pytest.mark.parametrize("content", ["a,b".encode("utf-16-le"), b"\x81\x8d"])
def test_unknown_encodings_are_refused(tmp_path, content):
    with pytest.raises(TriggerlabError, match="Save it as UTF-8"):
        read_sheets(write(tmp_path, content))


@pytest.mark.parametrize(("name", "message"), [("absent.csv", "Cannot read"), (".", "folder"), ("file.csv", "empty")])
def test_files_with_nothing_to_read(tmp_path, name, message):
    write(tmp_path, " \n,,\n")
    with pytest.raises(TriggerlabError, match=message):
        read_sheets(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n\na,b\n,\nc\n", {3: ["a", "b"], 5: ["c", ""]}),
        ('a, "b, c" ,d\n', {1: ["a", "b, c", "d"]}),
        ('pa"ta,b\nki"ta,"c""d"\n', {1: ['pa"ta', "b"], 2: ['ki"ta', 'c"d']}),
        ('a,"b\nc"\nd,e', {1: ["a", "b\nc"], 2: ["d", "e"]}),
        ("sep=:\na:b,c\n", {2: ["a", "b,c"]}),
        ("a, b\nc, d\nP;forms\n0;x, y\n", {1: ["a, b", ""], 2: ["c, d", ""], 3: ["P", "forms"], 4: ["0", "x, y"]}),
        ("'+V2,'-1,'a,''=x\n", {1: ["+V2", "'-1", "'a", "'=x"]}),
        ("NA,null,010,1.50\n", {1: ["NA", "null", "010", "1.50"]}),
    ],
)
def test_cells_and_row_numbers(tmp_path, text, expected):
    assert rows(write(tmp_path, text)) == expected


def test_an_open_quote_is_refused_with_its_row(tmp_path):
    with pytest.raises(TriggerlabError, match=r"row 2: .*quote"):
        read_sheets(write(tmp_path, 'a,b\nc,"d\ne,f\n'))


def test_a_long_file_is_the_same_across_its_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "CELLS_A_PIECE", 3_000)
    cells = [[str(n // 700), f"form {n % 300}", ""] for n in range(9_000)] + [["late", "", "wide"]]
    found = rows(write(tmp_path, "".join(",".join(row).rstrip(",") + "\n" for row in cells)))
    assert found == dict(enumerate(cells, 1))


def test_worksheet_numbers_are_whole_or_in_full(tmp_path):
    book = write_workbook(tmp_path / "a.xlsx", [[], ["", 1.0, 1e-12, 1 / 3, "010", "NA", "'+V2"]])
    assert rows(book) == {2: ["", "1", "1e-12", repr(1 / 3), "010", "NA", "'+V2"]}


def test_merged_cells_fill_their_rows_and_hidden_sheets_are_left_out(tmp_path):
    def prepare(shown, hidden):
        shown.merge_range("B2:B3", "m")
        hidden.hide()

    book = write_workbook(tmp_path / "a.xlsx", [["", "", n] for n in "wxyz"], [["old"]], prepare=prepare)
    assert [[row.cells[1] for row in sheet.rows()] for sheet in read_sheets(book)] == [["", "m", "m", ""]]


@pytest.mark.parametrize("result", ["#NAME?", "#N/A"])
def test_a_formula_that_gives_an_error_is_not_a_blank(tmp_path, result):
    book = write_workbook(tmp_path / "a.xlsx", [["a"]], prepare=lambda s: s.write_formula("B3", "=+V2", None, result))
    with pytest.raises(TriggerlabError, match="row 3: the formula in column B"):
        read_sheets(book)


@pytest.mark.parametrize("result", ["", 0])  # as openpyxl and XlsxWriter leave it
def test_a_formula_that_was_never_calculated_is_not_a_zero(tmp_path, result):
    def prepare(first, hidden):
        first.write_formula("B2", "=1+1", None, 2)
        hidden.write_formula("A1", "=1+2", None, result)
        hidden.hide()

    [sheet] = read_sheets(write_workbook(tmp_path / "a.xlsx", [["a"]], [], prepare=prepare))
    assert list(sheet.rows())[-1].cells == ["", "2"]
    book = write_workbook(tmp_path / "b.xlsx", [["a"]], prepare=lambda s: s.write_formula("B3", "=1+2", None, result))
    with pytest.raises(TriggerlabError, match="cell B3 has never been calculated"):
        read_sheets(book)


def test_a_cell_off_the_grid_is_refused(tmp_path):
    book = write_workbook(tmp_path / "a.xlsx", [["a", "b"]])
    with zipfile.ZipFile(book) as whole, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as damaged:
        for name in whole.namelist():
            damaged.writestr(name, whole.read(name).replace(b'r="B1"', b'r="B199999999999"'))
    with pytest.raises(TriggerlabError, match=r"damaged|limit"):
        read_sheets(tmp_path / "b.xlsx")


def weights(folder, cells, separator):
    text = "".join(f'x{separator}"{cell}"\n' for cell in cells)
    return read_weights(read_sheets(write(folder, text))[0], 1).tolist()


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["0,5", "2"], ";", [0.5, 2]),
        (["1.234", "2"], ",", [1.234, 2]),
        (["1.234", "0.5"], ";", [1.234, 0.5]),
        (["1.234", "0,5"], ";", [1234, 0.5]),
        (["1,234", "0.5"], ",", [1234, 0.5]),
        (["1,234,567", "1,000"], ",", [1234567, 1000]),
        (["1\xa0234", "1'000,5"], ";", [1234, 1000.5]),
        (["1.125", "2.250", "0"], "\t", [1.125, 2.25, 0]),
        (["25%", "1/8", "1,5E-03"], ";", [0.25, 0.125, 0.0015]),
    ],
)
def test_weights_in_any_spelling(tmp_path, cells, separator, expected):
    assert weights(tmp_path, cells, separator) == expected


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["2", "1,234"], ",", "decimals or thousands"),
        (["2", "1.234"], ";", "decimals or thousands"),
        (["2", "1.234"], "\t", "decimals or thousands"),
        (["0,5", "0.5"], ";", "one decimal mark"),
        (["1", "-1"], ",", "negative"),
        (["1", "−0,5"], ";", "negative"),
        (["1", "1e999"], ",", "too large"),
        *((["1", cell], ",", "not a number") for cell in ["NaN", "inf", "1/0", "-", "%", "1 2", "about 3"]),
    ],
)
def test_doubtful_weights_are_refused(tmp_path, cells, separator, message):
    with pytest.raises(TriggerlabError, match=f"row 2: .*{message}"):
        weights(tmp_path, cells, separator)


def test_in_a_worksheet_only_text_is_ambiguous(tmp_path):
    assert read_weights(read_sheets(write_workbook(tmp_path / "a.xlsx", [[2], [1.234]]))[0], 0).tolist() == [2, 1.234]
    with pytest.raises(TriggerlabError, match="decimals or thousands"):
        read_weights(read_sheets(write_workbook(tmp_path / "a.xlsx", [[2], ["1.234"]]))[0], 0)


def test_a_quoted_cell_may_span_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BYTES_A_BLOCK", 1)
    (tmp_path / "notes.csv").write_text('form,notes\n"a","one\ntwo"\nb,5" tall\n')
    [sheet] = read_sheets(tmp_path / "notes.csv")
    assert [row.cells for row in sheet.rows()][1:] == [["a", "one\ntwo"], ["b", '5" tall']]
