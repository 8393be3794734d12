"""A researcher's own weight learner, compiled and in plain Python."""

import random

import pytest

import triggerlab as tl

OPTIONS = {"target": "L5", "runs": 5, "sentences": 60, "seed": 1, "workers": 1}


class Reward(tl.WeightLearner):
    """Yang's rule once more."""

    rate = 0.6

    def learn(self, child, form, stream):
        child.draw_setting(stream)
        if child.licenses(child.drawn, form):
            for parameter, value in enumerate(child.drawn):
                child.move_toward(parameter, value, self.rate)

    @property
    def stream_name(self):
        return "variational:rate=0.6"


def has_adverb(text):
    return "Adv" in text


class Counting(tl.WeightLearner):
    """It calls a plain function, so Numba cannot compile it."""

    memory_size = 1

    def tables(self, space, forms):
        return {"text": tuple(forms)}

    def learn(self, child, form, stream):
        child.memory[0] += has_adverb(self.text[form])
        if child.memory[0] >= 2:
            child.move_away(2, 0, 0.5)


def test_a_rule_like_a_built_in_one_gives_the_same_runs(caplog):
    ours = tl.simulate("v2", learner="variational:rate=0.6", **OPTIONS).runs
    assert tl.simulate("v2", learner=Reward, **OPTIONS).runs.drop("learner").equals(ours.drop("learner"))
    assert "plain Python" not in caplog.text


def test_a_rule_that_cannot_be_compiled_runs_in_python_and_says_why_once(caplog):
    heard = ["Adv S V", "S V", "Adv S V O", "S V"]
    steps = tl.trace("v2", target="L5", learner=Counting, hear=heard, seed=1).steps
    assert steps["weight P3=1"].to_list() == [0.5, 0.5, 0.75, 0.875]
    assert tl.simulate("v2", learner=Counting, **OPTIONS).runs["weight P3=1"].min() > 0.98
    [notice] = [record.message for record in caplog.records if "plain Python" in record.message]
    line = Counting.learn.__code__.co_firstlineno + 1
    assert f"At line {line}: Untyped global name 'has_adverb'" in notice


def test_a_rule_with_chance_of_its_own_is_refused():
    class Moody(tl.WeightLearner):
        def learn(self, child, form, stream):
            child.move_toward(0, 0, random.random())

    with pytest.raises(tl.TriggerlabError, match=r"child\.uniform"):
        tl.simulate("v2", learner=Moody, **OPTIONS)


def test_a_class_without_a_rule_is_refused():
    with pytest.raises(tl.TriggerlabError, match="needs a method learn"):
        tl.simulate("v2", learner=type("Idle", (tl.WeightLearner,), {}), **OPTIONS)
