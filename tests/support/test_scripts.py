"""A script imports the modules beside it, and those belong to it alone."""

import pickle
import sys
from types import ModuleType

import cloudpickle
import pytest

from triggerlab.support.errors import TriggerlabError
from triggerlab.support.scripts import run_script


def script_in(folder, script, **beside):
    for name, text in {"mine": script, **beside}.items():
        path = folder.joinpath(*name.split("__in__")[::-1]).with_suffix(".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return str(folder / "mine.py")


def test_two_scripts_and_the_program_each_keep_their_own_module_of_one_name(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rates", program_s := ModuleType("rates"))
    script = "import sys, rates\nseen = sys.modules['rates']"
    one, other = (run_script(script_in(tmp_path / name, script, rates=f"RATE = {name!r}")) for name in "ab")
    assert (one["rates"].RATE, other["rates"].RATE) == ("a", "b")
    assert one["seen"] is sys.modules["rates"] is program_s


def test_an_edit_beside_a_script_is_seen_at_once(tmp_path):
    for rate in range(3):
        assert run_script(script_in(tmp_path, "from rates import RATE", rates=f"RATE = {rate}"))["RATE"] == rate


def test_packages_beside_a_script_travel_whole(tmp_path):
    files = {
        "__init____in__lab": "from . import moves",
        "moves__in__lab": "import rates\ndef step(): return rates.RATE",
        "rates": "from loose.notes import RATE",
        "notes__in__loose": "RATE = 3",
        "data__in__json": "",  # a mere folder does not hide Python's module
    }
    script = "import json, lab.moves\ndef step():\n    import math\n    return json.dumps(math.floor(lab.moves.step()))"
    before = list(sys.path), list(sys.meta_path)
    step = run_script(script_in(tmp_path, script, **files))["step"]
    assert (sys.path, sys.meta_path) == before
    assert not [name for name in sys.modules if name.endswith(("lab.moves", "loose"))]
    assert step() == pickle.loads(cloudpickle.dumps(step))() == "3"


def test_a_dataclass_may_have_annotations_that_are_text(tmp_path):
    script = "from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\nclass A:\n    x: int = 1"
    assert run_script(script_in(tmp_path, script))["A"]().x == 1


def test_a_failed_import_names_the_module_as_the_user_does(tmp_path):
    with pytest.raises(TriggerlabError, match=r"line 2 with ImportError: cannot import name 'B' from 'rates'"):
        run_script(script_in(tmp_path, "\nfrom rates import B", rates="A = 1"))
