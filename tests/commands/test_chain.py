from fractions import Fraction

import by_hand
import numpy as np
import pytest
from by_hand import random_spaces
from hypothesis import given, settings
from running import run

import triggerlab as tl


@given(random_spaces())
@settings(max_examples=20)
def test_the_matrix_and_each_explanation_follow_the_definition(space):
    target, names = space.names[0], list(space.names)
    matrix = by_hand.tla_matrix(space, by_hand.speech(space, target))
    expected = [(a, b, str(chance)) for a, row in zip(names, matrix) for b, chance in zip(names, row) if chance]
    assert tl.chain(space, target=target, exact=True).transitions.rows() == expected
    for source, destination, chance in expected[:6]:
        parts = tl.chain(space, target=target, exact=True, explain=f"{source}:{destination}").table
        assert sum(map(Fraction, parts["probability"])) == Fraction(chance)


def test_decay_rates():
    rates = [tl.chain("v2", target=f"L{k}").decay_rate for k in range(1, 9)]
    np.testing.assert_allclose(
        rates, [0.94444, 0.90328, 0.97497, 0.93091, 0.91667, 0.92906, 0.97222, 0.88501], atol=6e-6
    )


def test_sentences_to_confidence():
    assert tl.chain("v2", target="L1").pace.from_slowest == 101
    skewed = dict.fromkeys(tl.load("v2").language("L1"), 0.0001 / 11) | {"Adv V S": 0.9999}
    assert tl.chain("v2", target="L1", input=skewed).pace.from_slowest == 943_180
    assert tl.chain("v2", target="L5").pace.from_start is None


@pytest.mark.parametrize("learner", ["tla:freeze=P3,until=20", "genetic", "tla:memory=1"])
def test_the_slowest_start_is_the_slowest_of_the_named_starts(learner):
    each = [tl.chain("v2", target="L2", learner=learner, start=f"L{k}") for k in range(1, 9)]
    slowest = max(each, key=lambda chain: chain.pace.from_start)
    needed = slowest.pace.from_start
    assert each[0].pace.from_slowest == needed
    before, at = slowest.solution.curve(np.array([needed - 1, needed]))
    assert before < 0.99 <= at


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("L1:L2", "P(L1 → L2) = 1/3 × 6/12 = 1/6."),
        ("L1:L1", "= 1 − 1/3 − 1/6 = 1/2"),
        ("L2:L1", "no form heard would make it keep the change"),
        ("L1:L8", "never tries L8"),
    ],
)
def test_explanations(entry, words):
    assert words in run(f"chain v2 --target L5 --explain {entry}").prose


def test_names_stay_text_in_dot():
    names = {0: 'a"]; evil [x="', 1: "b\\N&lt;"}
    space = tl.define_space("odd", {"p": (0, 1)}, lambda s: [str(s["p"])], names=lambda s: names[s["p"]])
    dot = tl.chain(space, target="p=0").text("dot")
    assert r'label="a\"]; evil [x=\""' in dot
    assert r'label="b\\N&amp;lt;"' in dot
    assert '1 -> 0 [label="1"]' in dot


def test_a_decay_rate_that_is_refused_leaves_the_rest_shown(monkeypatch):
    monkeypatch.setattr("triggerlab.markov.decay._allowed_error", lambda rate: -1)
    shown = " ".join(str(tl.chain("v2", target="L1", noise=0.1)).split())
    assert "The decay rate cannot be found reliably" in shown
    assert "Closed classes" in shown
