"""Random spaces, corners and limits of the finite learners."""

from collections import Counter

import numpy as np
import pytest
from by_hand import random_spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_finite import Definitions

import triggerlab as tl
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.core.learner import NoChainError
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import parse_learner
from triggerlab.support.alias_tables import alias_tables
from triggerlab.support.arrays import offsets_of, rows_of


@settings(max_examples=10)
@given(random_spaces(), st.sampled_from(["genetic:sample=1,crossover=1", "tla:memory=1,hypotheses=2,neutral=0.5"]))
def test_chains_on_random_spaces_are_the_definitions(space, spec):
    solution = SolvedChain(ListedScenario(space=space, target=0, learner=parse_learner(spec), start=space.names[-1]))
    exact = ListedScenario(space=space, target=0, learner=parse_learner(spec), start=space.names[-1], exact=True)
    *_, expected = Definitions(exact).solution(2)
    found = Counter()
    for held, chance in zip(solution.states.holds, solution.distribution(2 * solution.process.sentences_a_step)):
        found[tuple(space.names_of(held))] += chance
    assert +found == pytest.approx(expected, rel=1e-11, abs=0)


@given(st.lists(st.lists(st.floats(1e-12, 1e6), max_size=12), min_size=1).filter(any))
def test_urns_hold_their_weights(rows):
    offsets, weights = offsets_of(np.array([len(row) for row in rows])), np.concatenate(rows)
    urns, urn = alias_tables(offsets, weights), rows_of(offsets)
    keep = np.minimum(urns.keep, 1)
    drawn = (keep + np.bincount(urns.alias, 1 - keep, len(keep))) / np.diff(offsets)[urn]
    assert drawn == pytest.approx(weights / np.bincount(urn, weights)[urn], rel=1e-9, abs=1e-15)


def test_a_rare_trigger_is_waited_for_in_one_jump():
    space = tl.define_space("rare", {"p": [0, 1]}, lambda setting: {"a": 1, "b": 1e-15} if setting["p"] else ["a"])
    runs = tl.simulate(space, target="p=1", start="p=0", runs=2_000, sentences=10**18, seed=1).runs
    assert runs["success"].all()
    assert runs["sentences"].cast(float).mean() == pytest.approx(1e15, rel=0.1)


@pytest.mark.parametrize(
    "spec", ["tla:propose=any", "tla:memory=1,hypotheses=2", "enumerative", "genetic", "genetic:population=3"]
)
@pytest.mark.parametrize("values", [[0], [0, 1]])
def test_the_smallest_spaces(spec, values):
    space = tl.define_space("tiny", {"p": values}, lambda setting: [f"form {setting['p']}"])
    choices = {"target": "p=0", "learner": spec}
    assert tl.learnability(space, **choices).summary["learnable"][0]
    assert tl.simulate(space, runs=3, sentences=500, seed=1, **choices).runs["success"].all()
    assert tl.trace(space, seed=1, **choices).events[-1].success


@pytest.mark.parametrize(
    "spec",
    [
        "genetic:population=4",
        "genetic:population=10000",
        "genetic:sample=1000",
        "tla:memory=1000",
        "tla:hypotheses=1000",
    ],
)
def test_a_chain_that_is_too_large_is_refused_and_simulated(spec):
    with pytest.raises(NoChainError, match="Use `simulate`"):
        tl.learnability("v2", target="L5", learner=spec).text()
    runs = tl.simulate("v2", target="L5", start="L2", learner=spec, runs=2, sentences=3, seed=1).runs
    assert runs["final"].to_list() == ["L2", "L2"]


@pytest.mark.parametrize(
    "spec",
    [
        "genetic:population=0",
        "genetic:sample=0",
        "genetic:mutation=2",
        "genetic:crossover=-1",
        "tla:greedy=no,memory=1",
    ],
)
def test_settings_with_no_meaning_are_refused(spec):
    with pytest.raises(tl.TriggerlabError, match=f"In {spec}, "):
        parse_learner(spec)


def test_pairing_many_grammars_over_many_forms_is_refused():
    scenario = ListedScenario(space=tl.load("colag"), target=0, learner=parse_learner("tla:propose=parsing"), noise=0.1)
    with pytest.raises(NoChainError, match="Use `simulate`"):
        scenario.learner.process(scenario)


@pytest.mark.parametrize(
    ("propose", "sentences", "chances"),
    [
        ("nearest", [11.155, 5.495, 20.000, 6.062], [0.2484, 0.2486, 0.4999, 0.3333]),
        ("smallest", [25.890, 13.765, 54.511, 36.460], [0.9980, 0.9980, 0.9993, 0.9993]),
    ],
)
def test_informed_proposals_in_colag(propose, sentences, chances):
    """The values are from a separate implementation."""
    options = {"target": ["english", "french", "german", "japanese"], "learner": f"tla:propose={propose}"}
    assert tl.learnability("colag", **options).summary["probability"].to_list() == pytest.approx(chances, abs=6e-5)
    covering = tl.learnability("colag", success="superset", **options).summary
    assert covering["expected_sentences"].to_list() == pytest.approx(sentences, abs=6e-4)
