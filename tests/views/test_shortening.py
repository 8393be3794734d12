"""Tables and lists shorten themselves, and no word is broken."""

import io
from collections import Counter

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from triggerlab.views.document import Table, short_list
from triggerlab.views.latex.tables import latex_document
from triggerlab.views.terminal import SCREEN_LINES, SCREEN_WIDTH, print_document


def printed(*blocks):
    stream = io.StringIO()
    print_document(blocks, stream)
    return stream.getvalue().splitlines()


def numbers(count, **options):
    return Table(pl.DataFrame({"number": range(count)}), **options)


def test_tables_share_the_lines_that_the_words_leave():
    lines = printed("word " * 100, numbers(40), numbers(5_000))
    assert len(lines) == SCREEN_LINES
    assert [line.split(" rows")[0] for line in lines if "--format csv" in line] == ["9 of 40", "8 of 5,000"]


def test_a_table_that_was_asked_for_is_whole_unless_it_is_long():
    assert len(printed(numbers(60, shorten="if long"))) == 62
    assert len(printed(numbers(600, shorten="if long"))) <= SCREEN_LINES
    assert len(printed(numbers(600, shorten="never"))) == 602


def test_a_paper_has_every_row():
    assert "\n599 \\\\" in latex_document([numbers(600)])


phrases = st.lists(st.text("abc", min_size=1, max_size=30), min_size=1, max_size=8).map(" ".join)


@given(st.lists(phrases, min_size=1, max_size=9))
def test_a_table_keeps_to_the_width_and_breaks_no_word(cells):
    frame = pl.DataFrame({f"c{place}": [cell] for place, cell in enumerate(cells)})
    lines = printed(Table(frame))
    assert max(map(len, lines)) <= SCREEN_WIDTH
    assert Counter(" ".join(cells).split()) <= Counter(" ".join(lines).split())


def test_a_list_fills_a_line_and_counts_the_rest():
    assert short_list("abc") == "a, b and c"
    assert short_list(map(str, range(10**9)), 10**9, last="or") == "0, 1, 2, 3, 4, 5, 6 or 999,999,993 more"
    assert short_list(["x" * 50] * 3) == "x" * 50 + " and 2 more"
    assert short_list(["a", "a but with b and c"]) == "a; and a but with b and c"
