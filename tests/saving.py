"""Files as people, Windows and spreadsheets save them, and what a space is apart from its numbering."""

import csv
import io
import unicodedata

import xlsxwriter
from hypothesis import strategies as st


def write(folder, content, name="file.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_workbook(path, *sheets, names=(), prepare=lambda *worksheets: None):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        worksheets = [book.add_worksheet(name) for name in names or [None] * len(sheets)]
        for worksheet, rows in zip(worksheets, sheets):
            for number, cells in enumerate(rows):
                worksheet.write_row(number, 0, cells)
        prepare(*worksheets)
    return path


def contents(space):
    """Each grammar's name, with its setting and the weight of each of its forms."""
    return {
        name: (
            {parameter.casefold(): value for parameter, value in space.setting(name).items()},
            {
                space.forms[form]: 1.0 if space.weights is None else space.weights[space.entries_of(grammar)][place]
                for place, form in enumerate(space.forms_of(grammar))
            },
        )
        for grammar, name in enumerate(space.names)
    }


@st.composite
def savings(draw):
    """A function that saves a header and rows of text and floats in one of the many ways that people do."""
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "xlsx"]))
    separator, ending = draw(st.sampled_from(",;\t")), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    case, padding = draw(st.sampled_from([str, str.upper, str.title])), draw(st.sampled_from(["", " ", "\xa0"]))
    space, decimal = draw(st.sampled_from([" ", "  ", "\xa0"])), draw(st.sampled_from(".,"))
    normal_form = "NFC" if encoding == "cp1252" else draw(st.sampled_from(["NFC", "NFD"]))
    titles = draw(st.sampled_from([[], [["Forms"], []], [["Table 2; draft, “final”"], ["By", "Müller"]]]))
    margin, spare = draw(st.integers(0, 2)), draw(st.integers(0, 2))
    gaps, declared, reverse = draw(st.booleans()), draw(st.booleans()), draw(st.booleans())

    def spell(cell):
        if isinstance(cell, float):
            return cell if encoding == "xlsx" else f"{cell:.6f}".replace(".", decimal)
        return padding + unicodedata.normalize(normal_form, cell).replace(" ", space) + padding

    def save(folder, header, rows):
        table = [
            [""] * margin + [spell(cell) for cell in row][:: -1 if reverse else 1] for row in [map(case, header), *rows]
        ]
        lines = [*titles, *(line for row in table for line in [row + [""] * spare, *[[]] * gaps])]
        if encoding == "xlsx":
            return write_workbook(folder / "file.xlsx", lines)
        text = io.StringIO(newline="")
        text.write(f"sep={separator}{ending}" * declared)
        csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(lines)
        return write(folder, text.getvalue().encode(encoding))

    return save
