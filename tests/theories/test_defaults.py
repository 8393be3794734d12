"""Default values, which take a learner down a hierarchy one question at a time."""

import random
import re
from collections import Counter
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from random_theories import random_hierarchy
from same_verdicts import assert_same_verdict, spelled
from situations import assert_plausible

import triggerlab as tl
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.grammars.theory.scenario import TheoryScenario
from triggerlab.learning.catalogue import parse_learner
from triggerlab.support.kernels import Kernel
from triggerlab.support.streams import new_stream, open_stream
from triggerlab.views.labels import labels_in

ROBERTS = Path(__file__).parents[1] / "roberts.theory"


@pytest.fixture(autouse=True)
def plain(monkeypatch):
    """These jobs are too small to repay compiling."""
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.plain)


@cache
def both(text):
    space = theory_space(text, "mine")
    return space, unlisted_space(space.theory, "mine")


def proposals_by_definition(space, grammar):
    """The chance that a move proposes each grammar."""
    own, chances = space.settings[grammar].tolist(), {}
    for changed in space.free_parameters:
        near = []
        for other, values in enumerate(space.settings.tolist()):
            rows = list(zip(space.parameters, own, values))
            differences = [place for place, (_, old, new) in enumerate(rows) if old != new and -1 not in (old, new)]
            entering = [(parameter, new) for parameter, old, new in rows if old == -1 != new]
            if differences == [changed] and all(parameter.default in (None, new) for parameter, new in entering):
                near.append(other)
        chances |= {other: Fraction(1, len(space.free_parameters) * len(near)) for other in near}
    return chances


@pytest.mark.parametrize("space", both(ROBERTS.read_text()), ids=["listed", "unlisted"])
def test_a_hierarchy_of_head_finality_has_the_figures_of_a_separate_implementation(space):
    found = tl.learnability(space, target="english", runs=400, seed=1).summary.row(0, named=True)
    assert (found["starts"], found["doomed"], found["at_risk"]) == (20, 10, 4)
    margin = found.get("probability_high", 0) - found.get("probability_low", 0) if found.get("runs") else 1e-6
    assert found["probability"] == pytest.approx(0.482688, abs=margin)
    from_defaults = tl.learnability(space, target=["english", "japanese", "german"], start="defaults")
    assert from_defaults.summary["starts", "probability"].rows() == [(1, 1), (1, 1), (1, 0)]
    assert list(space.setting("japanese").values()) == ["yes", "yes", "*", "*", "*", "*", "no"]


@pytest.mark.parametrize("space", both(ROBERTS.read_text()), ids=["listed", "unlisted"])
def test_simulated_learners_cannot_pass_a_level_that_mends_nothing(space):
    found = tl.simulate(space, target=["japanese", "german"], start="defaults", runs=10, sentences=100, seed=1)
    assert found.summary["success"].to_list() == [1, 0]


@pytest.mark.parametrize("has_names", [True, False])
def test_a_description_leaves_out_only_what_a_grammar_line_may(has_names):
    text = ROBERTS.read_text()
    space = tl.theory(text if has_names else text.partition("grammar english")[0])
    described = labels_in(space).shorts(space.names)
    assert ("english but with Any=yes" if has_names else "Any=yes and All=yes") not in described
    for grammar, description in enumerate(described):
        if description != "all default values":
            assert space.find(description if has_names else description.replace(" and ", ", ")) == grammar


@pytest.mark.filterwarnings("ignore:overflow")  # a random stream wraps round
@pytest.mark.parametrize("seed", range(6))
def test_moves_are_proposed_as_defined(seed):
    space, large = both(random_hierarchy(seed))
    scenario = TheoryScenario(space=large, target=tuple(space.settings[0].tolist()), learner=parse_learner("tla"))
    compiled, stream, out = scenario.compiled_space(np.zeros(1, int)), new_stream(), np.zeros(scenario.width, np.int32)
    open_stream(stream, np.uint64(seed), 0)
    for grammar in np.argsort((space.settings >= 0).sum(axis=1), kind="stable")[:2].tolist():
        chances, moves, name = proposals_by_definition(space, grammar), space.moves, spelled(space, grammar)
        entries = moves.entries_of(grammar)
        assert {
            to: Fraction(1, odds) for to, odds in zip(moves.to[entries].tolist(), moves.odds[entries].tolist())
        } == chances
        assert (
            sorted(map(space.find, large.proposals(name)))
            == list(map(space.find, space.proposals(name)))
            == sorted(chances)
        )

        drawn, workspace, setting = Counter(), compiled.blank_workspace(), space.settings[grammar].astype(np.int32)
        for _ in range(400):
            is_proposed = compiled.propose_move(setting, stream, workspace, out)
            drawn[space.find(large.spell(out.tolist())) if is_proposed else None] += 1
        chances[None] = 1 - sum(chances.values())
        assert set(drawn) <= set(chances)
        assert_plausible(np.array([drawn[each] for each in chances]), 400, np.array(list(chances.values()), float))


@pytest.mark.parametrize("seed", range(10))
def test_verdicts_on_hierarchies_equal_the_listed_engines(seed):
    space, large = both(random_hierarchy(seed))
    rng = random.Random(seed)
    target, other = (spelled(space, rng.randrange(len(space))) for _ in range(2))
    same = partial(assert_same_verdict, space, large, target=target)
    same()
    same(start="defaults" if seed % 3 == 1 else other, input=dict.fromkeys(rng.sample(space.forms, 4), 1))
    same(learner=rng.choice(["tla:greedy=no", "tla"]), input=[other, f"{target}@{rng.choice([1, 3])}"])


def test_neighbours_take_no_notice_of_defaults():
    text = ROBERTS.read_text()
    space, large = both(text)
    named = "grammar english\ngrammar japanese: Any, All\ngrammar german: Any, V, T"
    plain = theory_space(re.sub(r"; default \w+", "", text[: text.index("grammar english")]) + named, "mine")
    target = spelled(space, space.find("german"))
    assert len(space.neighbours("english")) == len(large.neighbours("english")) > len(space.proposals("english"))
    assert tl.smoothness(space).summary.equals(tl.smoothness(plain).summary)
    for options in ({}, {"target": target}, {"target": target, "pairs": True}):
        assert tl.triggers(space, **options).table.equals(tl.triggers(plain, **options).table)
    counts = ["global_triggers", "ambiguous"]
    assert tl.triggers(large, target=target).summary[counts].equals(tl.triggers(plain, target=target).summary[counts])


@pytest.mark.parametrize("learner", ["variational", "bayes", "waiting"])
def test_a_learner_with_weights_favours_the_defaults(learner):
    run = partial(tl.trace, ROBERTS, target="japanese", learner=learner, sentences=2, seed=1)
    spelled_out = "Any=no,All=yes,Verbal=yes,V=yes,T=yes,P=no,Free=no"
    assert run(start="defaults").steps.equals(run(start=spelled_out).steps)
    assert not run(start="defaults").steps.equals(run().steps)


def test_a_start_from_defaults_needs_some_that_are_legal():
    for space in ("v2", "forty", "ot-metrics"):
        with pytest.raises(tl.TriggerlabError, match=f"No parameter of {space} has a default"):
            tl.simulate(space, start="defaults")
    for space in both("parameter A, B ; default no\nillegal not A and not B\nS -> a\nS -> b ; if A"):
        with pytest.raises(tl.TriggerlabError, match="No legal grammar of mine has all its defaults"):
            tl.learnability(space, target="A", start="defaults")
