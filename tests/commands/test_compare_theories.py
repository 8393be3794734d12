"""`compare`: forms gained and lost, rival theories, and theories of any size."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_theories import random_theory

import triggerlab as tl
from triggerlab.analyses.matching import Matching, every_pair
from triggerlab.grammars.theory.loading import theory_space, unlisted_space

BEFORE = "parameter OV\nIP -> S VP\nVP -> V O ; reversed if OV\ngrammar english\ngrammar japanese: OV\n"
AFTER = BEFORE.replace("S VP\n", "S VP\nIP -> VP ; if OV or NS\nIP -> Adv S VP ; if not OV\nparameter NS\n")
RIVAL = """
parameter Shift, Mute
IP -> S V O ; if not Shift
IP -> S O V ; if Shift
IP -> V ; if Mute
grammar English: Mute
"""


def theory(text, name="theory", listed=True):
    space = theory_space(text, name)
    return space if listed else unlisted_space(space.theory, name)


def test_the_verdict_opens_with_the_forms_of_the_named_grammars():
    verdict = tl.compare(theory(AFTER, "a"), theory(BEFORE, "b")).verdict
    assert verdict.startswith("In b, english loses ‘Adv S V O’; japanese loses ‘O V’.")


@pytest.mark.parametrize("listed", [True, False])
def test_forms_lists_what_a_target_gains_and_loses(listed):
    result = tl.compare(theory(BEFORE, listed=listed), theory(RIVAL, listed=listed), target="english", forms=True)
    assert result.table.columns[:4] == ["target_a", "target_b", "form", "change"]
    assert result.table.select("form", "change").rows() == [("V", "gained")]
    back = tl.compare(theory(RIVAL, listed=listed), theory(BEFORE, listed=listed), target="english")
    assert back.forms.select("form", "change").rows() == [("V", "lost")]


def test_rivals_are_matched_by_name_or_else_by_language():
    a, b = theory(BEFORE), theory(RIVAL)
    pairs = tl.compare(a, b).summary.select("target_a", "target_b").rows()
    name = {text: b.names[b.find(text)] for text in ("english", "Shift,not Mute", "not Shift,not Mute", "Shift,Mute")}
    assert pairs == [
        (a.names[a.find("english")], name["english"]),
        (a.names[a.find("japanese")], name["Shift,not Mute"]),
        (None, name["not Shift,not Mute"]),
        (None, name["Shift,Mute"]),
    ]


def test_a_rival_that_is_not_listed_is_searched_for_the_language():
    b = theory(RIVAL, listed=False)
    [found] = tl.compare(theory(BEFORE), b, target="japanese", seed=1).summary["target_b"]
    assert b.language(found) == ["S O V"]


def test_renaming_the_parameters_gains_and_loses_no_trap():
    renamed = theory(AFTER.replace("OV", "Last").replace("NS", "Drop"))
    summary = tl.compare(theory(AFTER), renamed).summary
    assert summary["traps_a"].sum() > 0
    assert summary["traps_gained"].sum() == summary["traps_lost"].sum() == 0


@given(st.integers(0, 200), st.integers(0, 200))
def test_grammars_correspond_if_no_shared_parameter_tells_them_apart(first, second):
    a, b = theory(random_theory(first)), theory(random_theory(second))
    matching = Matching(a, b)
    try:
        shared = [each.name for each in matching.shared]
    except tl.TriggerlabError:  # a parameter with no value in common
        return
    settings = [[space.setting(name) for name in space.names] for space in (a, b)]
    agree = [all(x[name] == y[name] or "*" in (x[name], y[name]) for name in shared) for x, y in product(*settings)]
    expected = {pair for pair, agrees in zip(product(a.names, b.names), agree) if agrees} | {*matching.by_name.items()}
    assert {pair for pair in every_pair(matching) if all(pair)} == expected
    found = matching.has_counterpart(np.arange(len(a)), np.arange(len(b))[:3])
    assert found.tolist() == np.reshape(agree, (len(a), -1))[:, :3].any(axis=1).tolist()


def test_theories_that_are_not_listed_agree_with_their_lists():
    listed = tl.learnability(theory(AFTER), target=["english", "japanese"]).summary
    result = tl.compare(theory(BEFORE, listed=False), theory(AFTER, listed=False), seed=1)
    assert result.summary["target_b"].to_list() == ["english", "japanese"]
    assert result.summary["doomed_b"].to_list() == listed["doomed"].to_list()
    assert (result.summary["probability_low_b"] <= listed["probability"] + 1e-9).all()
    assert (result.summary["probability_high_b"] >= listed["probability"] - 1e-9).all()
    assert "Why not english?" in " ".join(result.text().split())
    assert result.plot().axes


def test_a_target_is_compared_in_spaces_too_large_to_match_whole():
    parameters = [f"P{number}" for number in range(16)]
    text = f"parameter {', '.join(parameters)}\nS -> a\nS -> b ; if P0\ngrammar plain\n"
    a, b = theory(text), theory(text + "S -> c ; if P1\n")
    with pytest.raises(tl.TriggerlabError, match="Choose some with --target"):
        tl.compare(a, b)
    assert tl.compare(a, b, target="plain").summary.select("probability_a", "probability_b").row(0) == (0.5, 0.25)


@pytest.mark.parametrize("target", ["english", None])
def test_real_input_is_heard_in_both_spaces(target):
    a, b, heard = theory(BEFORE), theory(AFTER), {"S V O": 1}
    summary = tl.compare(a, b, target=target, input=heard).summary
    for side, space in ("a", a), ("b", b):
        alone = tl.learnability(space, target=target, input=heard).summary["probability"].item()
        assert summary[f"probability_{side}"][0] == pytest.approx(alone)
