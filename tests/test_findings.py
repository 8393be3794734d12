"""Each table in docs/findings.md is what its script prints."""

import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["smoothness", "noise", "scaling", "steps", "colag"])
def test_each_finding_is_what_its_script_prints(name, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "docs" / "findings")
    monkeypatch.setattr("publishing.IMAGES", tmp_path)
    runpy.run_path(ROOT / "docs" / "findings" / f"{name}.py", run_name="__main__")
    table = capsys.readouterr().out
    assert table.count("\n") > 3
    assert table in (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
