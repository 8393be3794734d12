from pathlib import Path

import polars as pl
from running import run

import triggerlab as tl
from triggerlab.replication import chapters

REFERENCE = Path(__file__).parents[1] / "reference"


def test_everything_matches_but_the_four_remarks(tmp_path):
    rows = run("reproduce --format csv -o", tmp_path / "thesis").rows
    assert [row["item"] for row in rows if row["status"] != "match"] == [
        "Slides: a path of triggers ensures success",
        "Table 5: MDT, 2 to 9 syllables",
        "Text: change after 300 sentences",
        "Table 8: median, L7 to L3",
    ]
    assert sum("median" in row["item"] and row["status"] == "match" for row in rows) == 27
    figures = {f"figure{number}.{ending}" for number in range(1, 5) for ending in ("png", "svg", "pdf")}
    assert figures | {"table2.csv", "table4.csv", "table5.csv"} < {
        path.name for path in (tmp_path / "thesis").iterdir()
    }


def test_exact_genetic_medians_equal_the_independently_computed_ones():
    ours = tl.reproduce().tables["tables6-8"].select("start", "target", median="exact_median")
    assert ours.equals(pl.read_csv(REFERENCE / "computed-genetic-medians.csv"))


def test_a_figure_that_stops_matching_fails_the_command(monkeypatch):
    monkeypatch.setitem(chapters._FOOTNOTE_8, 3, "5.34")
    ran = run("reproduce")
    assert ran.status == 1
    assert "1 should match and do not" in ran.prose
