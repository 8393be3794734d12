"""Learners of one name are all kept, and told apart."""

import sys
from pathlib import Path

import pytest

import triggerlab as tl

SCRIPT = """
import triggerlab as tl
import moves


class Mine(tl.RuleLearner):
    patience: int = 1

    def step(self, space, state, form):
        return {state: 1} if space.licenses(state, form) else moves.after_error(space, state)
"""
STAY = "def after_error(space, state):\n    return {state: 1}\n"
JUMP = "def after_error(space, state):\n    return dict.fromkeys(space.names, 1 / len(space.names))\n"


@pytest.fixture(autouse=True)
def scripts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, moves in {"old": STAY, "new": JUMP, "twin": JUMP}.items():
        Path(folder).mkdir()
        Path(folder, "mine.py").write_text(SCRIPT)
        Path(folder, "moves.py").write_text(moves)


def chances(learners, **options):
    table = tl.learnability("v2", target="L5", learner=learners, **options).table
    return table.select("learner", "probability").rows()


def jumping(chance):
    class Mine(tl.RuleLearner):
        jumps = chance

        def step(self, space, state, form):
            return {"L5": 1} if self.jumps else {state: 1}

    return Mine


def test_each_script_keeps_its_learner_and_its_own_modules():
    assert chances(["old/mine.py:Mine", "new/mine.py:Mine"]) == [("old/mine.py:Mine", 1 / 8), ("new/mine.py:Mine", 1)]
    assert "moves" not in sys.modules


def test_a_module_that_the_program_has_imported_does_not_stand_in(monkeypatch):
    monkeypatch.syspath_prepend("old")
    import moves

    try:
        assert chances(["new/mine.py:Mine", "twin/mine.py:Mine"])[0][1] == 1
        assert sys.modules["moves"] is moves
    finally:
        del sys.modules["moves"]


def test_the_names_outlast_varied_settings():
    rows = chances(["old/mine.py:Mine", "new/mine.py:Mine"], vary={"patience": [1, 2]})
    assert rows == [("old/mine.py:Mine", 1 / 8)] * 2 + [("new/mine.py:Mine", 1)] * 2


def test_they_draw_their_own_random_numbers():
    runs = tl.simulate("v2", target="L5", learner=["new/mine.py:Mine", "twin/mine.py:Mine"], runs=30, seed=1).runs
    one, other = runs.partition_by("learner")
    assert one["sentences"].to_list() != other["sentences"].to_list()


def test_classes_and_objects_are_numbered():
    expected = [("Mine (1)", 1 / 8), ("Mine (2)", 1)]
    assert chances([jumping(False), jumping(True)]) == expected
    kind = jumping(False)
    changed = kind()
    changed.jumps = True
    assert chances([kind(), changed]) == expected


@pytest.mark.parametrize("pair", [["tla", "TLA:greedy=yes"], ["new/mine.py:Mine", "./new/mine.py:Mine"]])
def test_a_repeat_gets_a_notice(pair, caplog):
    assert len(chances([*pair, "enumerative"])) == 2
    assert "is given twice" in caplog.text
