"""Each table in docs/findings.md is what its script prints, and the results that the scripts keep are today's."""

import importlib
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

DOCS = Path(__file__).parents[1] / "docs"
SCRIPTS = sorted({path.stem for path in (DOCS / "findings").glob("*.py")} - {"publishing"})
KEEPING = ["colag", "noise", "parameters", "scaling", "steps", "subset"]


@pytest.fixture(autouse=True)
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(DOCS / "findings")


@pytest.mark.parametrize("name", SCRIPTS)
def test_each_finding_is_what_its_script_prints(name, monkeypatch, capsys):
    script = importlib.import_module(name)
    assert all(kept.path.exists() for kept in getattr(script, "KEPT", [])), "run `make findings`"
    monkeypatch.setattr(script, "save", lambda name, figure: None)
    script.main()
    tables = capsys.readouterr().out.strip().split("\n\n")
    for table in tables:
        assert table.count("\n") > 3
        assert table in (DOCS / "findings.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", KEEPING)
def test_kept_results_are_what_some_targets_give_now(name):
    for kept in importlib.import_module(name).KEPT:
        rows = kept.rows()
        assert set(rows["target"]) == set(kept.targets)
        # One target in a thousand, and at least one, from the middle of its stretch.
        stretch = min(len(kept.targets), 1_024)
        chosen = list(kept.targets[stretch // 2 :: stretch])
        then, now = rows.filter(rows["target"].is_in(chosen)), kept.compute(chosen)
        try:
            assert_frame_equal(now, then, check_dtypes=False, check_row_order=False)
        except AssertionError as error:
            error.add_note(f"If that change is meant, delete {kept.path} and run `make findings`.")
            raise


def test_no_kept_result_is_left_over():
    paths = {kept.path for name in KEEPING for kept in importlib.import_module(name).KEPT}
    assert paths == set((DOCS / "findings" / "results").iterdir())
