"""A researcher's own learner."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

import pytest
from plain_finite import Patient
from running import run

import triggerlab as tl
from triggerlab.core.learner import NoChainError
from triggerlab.learning.catalogue import configure
from triggerlab.learning.own import chain as rule_chain
from triggerlab.support.specs import split_spec


class OwnTla(tl.RuleLearner):
    def step(self, space, state, form):
        if space.licenses(state, form):
            return {state: 1}
        menders = [other for other in space.neighbours(state) if space.licenses(other, form)]
        return dict.fromkeys(menders, 1 / 3) | {state: 1 - len(menders) / 3}


def rule(answer, **methods):
    return type("Mine", (tl.RuleLearner,), {"step": lambda self, space, state, form: answer(state), **methods})


@pytest.mark.parametrize("noise", [0, 0.125])
def test_the_tla_written_as_a_rule_has_the_same_fractions(noise):
    own, built_in = (tl.learnability("v2", learner=each, exact=True, noise=noise).pairs for each in (OwnTla, "tla"))
    columns = ["target", "source", "probability", "expected_sentences"]
    assert own.select(columns).equals(built_in.select(columns))


def test_it_gets_noise_change_and_explanations():
    for analysis, options, column in [
        (tl.noise, {"target": "L5"}, "probability"),
        (tl.change, {"population": "L5"}, "share"),
    ]:
        own, built_in = (analysis("v2", learner=each, **options).table[column].to_list() for each in (OwnTla, "tla"))
        assert own == pytest.approx(built_in, abs=1e-12)
    own, built_in = (tl.chain("v2", target="L5", learner=each, explain="L1:L2").explained for each in (OwnTla, "tla"))
    assert [term.forms.tolist() for term in own.terms] == [term.forms.tolist() for term in built_in.terms]


def test_each_question_is_asked_once_in_a_command():
    asked = Counter()

    class Counting(OwnTla):
        def step(self, space, state, form):
            asked[state, form] += 1
            return super().step(space, state, form)

    tl.noise("v2", learner=Counting, workers=2).text()
    assert len(asked) == 8 * 72
    assert set(asked.values()) == {1}


def test_nothing_is_remembered_from_one_command_to_the_next():
    favourite = ["L5"]
    learner, space = rule(lambda state: {favourite[0]: 1})(), tl.load("v2")
    assert tl.learnability(space, target="L5", learner=learner).summary["probability"][0] == 1
    favourite[0] = "L2"
    assert tl.learnability(space, target="L5", learner=learner).summary["probability"][0] == 0


@pytest.mark.parametrize(
    "decorate", [lambda kind: kind, dataclass, dataclass(frozen=True), dataclass(frozen=True, kw_only=True, slots=True)]
)
def test_settings_work_however_the_class_is_written(decorate):
    @decorate
    class Leaper(tl.RuleLearner):
        haste: float = 0.5

        def step(self, space, state, form):
            return {"L5": 1} if state == "L5" else {"L5": self.haste, state: 1 - self.haste}

    class Named(Leaper):
        name = "named"

    summary = tl.learnability(
        "v2", target="L5", start="L1", learner=[Leaper, Leaper(haste=0.25), Named(haste=1)]
    ).summary
    assert summary["learner"].to_list() == ["Leaper", "Leaper:haste=0.25", "named:haste=1"]
    assert summary["expected_sentences"].to_list() == pytest.approx([2, 4, 1])


def test_a_script_with_postponed_annotations_takes_settings(tmp_path):
    script = tmp_path / "mine.py"
    script.write_text(
        "from __future__ import annotations\nfrom typing import Literal\nimport triggerlab as tl\n"
        "class Fixed(tl.RuleLearner):\n    on: Literal['up', 'down']\n"
        "    def step(self, space, state, form):\n        return {'L5' if self.on == 'up' else 'L1': 1}\n"
    )
    assert (
        run("learnability v2 --target L5 --format csv --learner", f"{script}:Fixed:on=up").rows[0]["learnable"]
        == "true"
    )
    assert "no default for on" in run("learnability v2 --learner", f"{script}:Fixed").err


@pytest.mark.parametrize(
    ("learner", "complaint"),
    [
        (rule(lambda state: None), "gave None. Return a dict"),
        (rule(lambda state: state), "gave 'L.'. Return a dict"),
        (rule(lambda state: {state: 0.5}), "state 'L.' and the form '.*' gave chances that sum to 0.5"),
        (rule(lambda state: {}), "sum to 0"),
        (rule(lambda state: {"L1": 1.5, "L2": -0.5}), "'L1' the chance 1.5"),
        (rule(lambda state: {state: float("nan")}), "the chance nan"),
        (rule(lambda state: {state: "1"}), "the chance '1'"),
        (rule(lambda state: {"L9": 1}), "the state 'L9' holds no grammar"),
        (rule(lambda state: {(state, 1): 1}), r"Write grammar\(self, state\)"),
        (rule(None, begin=lambda self, grammar: (grammar, [])), "cannot be a key"),
        (rule(None, begin=lambda self, grammar: "L1"), "Make the two methods agree"),
        (type("Empty", (tl.RuleLearner,), {}), "needs a method step"),
    ],
)
def test_a_faulty_rule_is_told_what_is_wrong(learner, complaint):
    with pytest.raises(tl.TriggerlabError, match=complaint):
        tl.learnability("v2", target="L5", learner=learner).text()
    with pytest.raises(tl.TriggerlabError, match=complaint):
        tl.trace("v2", target="L5", start="L2", learner=learner, seed=1)


def test_an_init_of_its_own_is_refused():
    with pytest.raises(tl.TriggerlabError, match="its own __init__"):
        rule(None, __init__=lambda self, rate: None)


def test_tiny_chances_and_fractions_are_kept():
    learner = rule(lambda state: {"L5": 1} if state == "L5" else {"L5": 1e-30, state: 1})
    assert tl.learnability("v2", target="L5", start="L1", learner=learner).summary["expected_sentences"][
        0
    ] == pytest.approx(1e30)
    rare = Fraction(1, 10**9 + 7)
    learner = rule(lambda state: {"L5": 1} if state == "L5" else {"L5": rare, state: 1 - rare})
    assert rare in tl.chain("v2", target="L5", learner=learner, exact=True).markov.moves.chances


def test_endless_states_are_refused_exactly_and_still_simulated(monkeypatch):
    class Clock(Patient):
        def step(self, space, state, form):
            return {("L5" if state[1] >= 6 else "L1", state[1] + 1): 1}

    monkeypatch.setattr(rule_chain, "MOST_FURTHER_STATES", 100)
    with pytest.raises(NoChainError, match="Use `simulate`"):
        tl.learnability("v2", target="L5", learner=Clock).text()
    for sentences, success in [(6, False), (7, True)]:
        runs = tl.simulate("v2", target="L5", learner=Clock, runs=5, sentences=sentences, seed=1).runs
        assert runs["success"].to_list() == [success] * 5


def test_a_short_run_of_an_endless_rule_asks_few_questions():
    asked = []

    class Counter(Patient):
        def step(self, space, state, form):
            asked.append(state)
            return {(state[0], state[1] + 1): 1}

    tl.simulate("v2", target="L5", learner=Counter, runs=1, sentences=10, seed=1, workers=1)
    assert len(asked) < 5_000


def test_results_do_not_depend_on_what_was_asked_before():
    alone, after = (
        tl.simulate("v2", target=targets, learner=Patient, runs=50, seed=3, workers=1).runs.filter(target="L5")
        for targets in (["L5"], ["L8", "L2", "L5"])
    )
    assert alone.equals(after)


def test_a_rule_may_use_any_name_for_its_settings_and_methods():
    class Wordy(OwnTla):
        rule: str = "mine"
        stops: int = 3
        compiled: bool = True

        def explain(self):
            return self.values()

        def values(self):
            return self.stops

    options = {"target": "L5", "learner": Wordy(stops=4), "seed": 1}
    assert tl.simulate("v2", runs=5, **options).summary["learner"].to_list() == ["Wordy:stops=4"]
    assert tl.trace("v2", **options).steps.height


class Fussy(OwnTla):
    K: int = 1
    order: Literal["SVO", "SOV"] = "SVO"
    depth: Literal[1, 2] = 1
    limit: int | None = None


def test_settings_may_have_capitals_and_numbered_choices():
    learner = configure(Fussy, split_spec("Fussy:K=3,order=SOV,depth=2")[1])
    assert (learner.K, learner.order, learner.depth) == (3, "SOV", 2)


def test_a_setting_of_an_unreadable_type_is_not_passed_on_as_text():
    with pytest.raises(tl.TriggerlabError, match="Fussy:limit cannot be read"):
        configure(Fussy, {"limit": "3"})
