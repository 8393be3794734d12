"""A researcher's own weight learner, compiled and in plain Python."""

import os
import random
import subprocess
import sys

import pytest

import triggerlab as tl
from triggerlab.learning.own.weights import FollowedWeights

OPTIONS = {"target": "L5", "runs": 5, "sentences": 60, "seed": 1, "workers": 1}


def has_adverb(text):
    return "Adv" in text.words


class Words:
    def __init__(self, form):
        self.words = form.split()


class Counting(tl.WeightLearner):
    """It has objects of its own, so Numba cannot compile it."""

    memory_size = 1

    def tables(self, space, forms):
        return {"text": [Words(form) for form in forms]}

    def learn(self, child, form, stream):
        child.memory[0] += has_adverb(self.text[form])
        if child.memory[0] >= 2:
            child.move_away(2, 0, 0.5)


class Wordy(tl.WeightLearner):
    """Yang's rule once more, with the names of our own methods and fields. `slip` makes an index too large."""

    rate = 0.6
    slip: int = 0
    memory_size = 1

    def tables(self, space, forms):
        return {"_cue": [0.0] * 3}

    def learn(self, child, form, stream):
        self.require(child)
        if self.judge(child, form, stream):
            self.update(child)

    def judge(self, child, form, stream):
        child.draw_setting(stream)
        return child.licenses(child.drawn, form)

    def update(self, child):
        for parameter, value in enumerate(child.drawn):
            child.move_toward(parameter, value, self.weights())

    def weights(self):
        return self.rate + self.score(3 * (self.slip == 1)) + cue_at(self._cue, 3 * (self.slip == 2))

    def score(self, place):
        return self._cue[place]

    def require(self, child):
        child.memory[int(self.slip == 3)] += 1


def cue_at(cues, place):
    return cues[place]


def test_a_rule_like_a_built_in_one_gives_the_same_runs_whatever_its_names(either_way, monkeypatch, caplog):
    monkeypatch.setattr(FollowedWeights, "stream_name", "variational:rate=0.6")
    ours = tl.simulate("v2", learner="variational:rate=0.6", **OPTIONS).runs
    assert tl.simulate("v2", learner=Wordy, **OPTIONS).runs.drop("learner").equals(ours.drop("learner"))
    assert "plain Python" not in caplog.text


@pytest.mark.parametrize("slip", [1, 2, 3], ids=["reading in a method", "reading in a function", "writing in a method"])
def test_an_index_that_is_too_large_is_an_index_error(slip, either_way, caplog):
    with pytest.raises(IndexError):
        tl.simulate("v2", learner=Wordy(slip=slip), **OPTIONS)
    assert "plain Python" not in caplog.text


def test_a_rule_that_cannot_be_compiled_runs_in_python_and_says_why_once(caplog):
    heard = ["Adv S V", "S V", "Adv S V O", "S V"]
    steps = tl.trace("v2", target="L5", learner=Counting, hear=heard, seed=1).steps
    assert steps["weight P3=1"].to_list() == [0.5, 0.5, 0.75, 0.875]
    short, long = (tl.simulate("v2", learner=Counting, **{**OPTIONS, "runs": runs}).runs for runs in (5, 200))
    assert long["weight P3=1"].min() > 0.98
    assert long.head(5).equals(short)
    [notice] = [record.message for record in caplog.records if "plain Python" in record.message]
    assert "Counting runs in plain Python" in notice
    assert "self.text is a list" in notice


def test_the_notice_gives_the_line_that_cannot_be_compiled(caplog):
    rates = {"fast": 0.5}

    class Looking(tl.WeightLearner):
        def learn(self, child, form, stream):
            child.move_toward(0, 0, self.look_up())

        def look_up(self):
            return rates["fast"]

    assert tl.simulate("v2", learner=Looking, **{**OPTIONS, "runs": 200}).runs["weight P1=1"].max() < 0.02
    assert f"At line {Looking.look_up.__code__.co_firstlineno + 1} of test_own_weights.py: " in caplog.text


SCRIPT = """
import rates
import triggerlab as tl


class Steady(tl.WeightLearner):
    def learn(self, child, form, stream):
        child.move_toward(0, 0, rates.current())
"""


def test_a_script_is_compiled_once_and_again_after_an_edit_beside_it(tmp_path):
    def simulate():
        words = "simulate v2 --target L5 --learner mine.py:Steady --runs 5e3 --sentences 2 --each --format csv"
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-m", "triggerlab", *words.split()]
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
        first_run = dict(zip(*(line.split(",") for line in ran.stdout.splitlines()[:2])))
        return float(first_run["weight P1=1"]), "Compiling" in ran.stderr

    (tmp_path / "mine.py").write_text(SCRIPT)
    (tmp_path / "rates.py").write_text("RATE = 0.50\ndef current():\n    return RATE\n")
    assert simulate() == (0.5 * 0.5**2, True)
    assert simulate() == (0.5 * 0.5**2, False)
    (tmp_path / "rates.py").write_text("RATE = 0.75\ndef current():\n    return RATE\n")
    assert simulate() == (0.5 * 0.25**2, True)


def test_a_rule_with_chance_of_its_own_is_refused():
    class Moody(tl.WeightLearner):
        def learn(self, child, form, stream):
            child.move_toward(0, 0, random.random())

    with pytest.raises(tl.TriggerlabError, match=r"child\.uniform"):
        tl.simulate("v2", learner=Moody, **OPTIONS)


def test_a_class_without_a_rule_is_refused():
    with pytest.raises(tl.TriggerlabError, match="needs a method learn"):
        tl.simulate("v2", learner=type("Idle", (tl.WeightLearner,), {}), **OPTIONS)
