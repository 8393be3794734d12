"""Verdicts where the moves outgrow the diagrams. The limit is lowered, so that a list can give the exact answer."""

from functools import cache

import numpy as np
import pytest
from random_theories import random_hierarchy
from same_verdicts import rows

import triggerlab as tl
from triggerlab.analyses.learnability import judge_all
from triggerlab.analyses.outcomes import SolvedChain
from triggerlab.analyses.theory import moves
from triggerlab.analyses.traps import KINDS, examine, find_traps
from triggerlab.analyses.verdicts import LONG_RUN, Sampling
from triggerlab.commands.shared.study import plan
from triggerlab.core.learner import Learner
from triggerlab.grammars.theory.loading import theory_space, unlisted_space
from triggerlab.support.kernels import Kernel
from triggerlab.support.parallel import Pool

SENTENCES = 40
NESTED = "parameter A, B\nS -> a\nS -> b ; if A\nS -> c ; if B\ngrammar small: A\ngrammar large: A, B"
# From A=no and B=no, a learner only goes to and fro in C, since neither A nor B mends anything alone.
WANDERING = """
parameter A, B, C
grammar target: A, B
S -> x ; if C or (A and B)
S -> y ; if not C or (A and B)
S -> z ; if A and B and not C
"""


@pytest.fixture(autouse=True)
def outgrown(monkeypatch):
    monkeypatch.setattr(moves, "MOST_NODES_ABSORBING", 0)
    monkeypatch.setattr(Learner, "default_sentences", SENTENCES)
    monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps: kernel.plain)


@cache
def both(text):
    space = theory_space(text, "mine")
    return space, unlisted_space(space.theory, "mine")


def checked_verdict(text, runs, **options):
    """Its trap, if it has one, is one of the chain's."""
    space, large = both(text)
    [listed], [scenario] = plan(space, **options).scenarios, plan(large, simulated=True, **options).scenarios
    chain, [verdict] = SolvedChain(listed), judge_all([scenario], LONG_RUN, Sampling(runs, seed=1), Pool(1))
    traps = {grammar: trap for trap in examine(chain, find_traps(chain)) for grammar in rows(space, trap.grammars)}
    if verdict.is_counted:  # no learner ever moves, so nothing outgrows even this limit
        return chain, None
    assert verdict.learnable is (False if verdict.reasons.traps else None)
    for found in verdict.reasons.traps:
        for name in ("kind", "size", "varying", "failures", "neighbours", "differences"):
            assert getattr(found.nearest, name) == getattr(traps[large.find(found.nearest.example)], name)
    return chain, verdict


@pytest.mark.parametrize("learner", ["tla", "tla:greedy=no", "tla:freeze=P0,until=5"])
def test_the_trap_and_the_estimate_agree_with_the_exact_chain(learner):
    runs, errors, variances, kinds = 40, [], [], set()
    for seed in range(14):
        space, _ = both(text := random_hierarchy(seed))
        target = max(space.names, key=lambda name: len(space.language(name)))
        chain, verdict = checked_verdict(text, runs, target=target, learner=learner)
        if verdict is None:
            continue
        [chance] = verdict.chances
        exact = chain.probability(chance.cut_off)
        errors.append(chance.value - exact)
        variances.append(exact * (1 - exact) / runs)
        kinds.update(KINDS[each.nearest.kind] for each in verdict.reasons.traps)
        if chain.probability(None) < 0.7:
            assert verdict.learnable is False
    assert len(errors) > 10 and abs(sum(errors)) < 3.5 * np.sqrt(sum(variances))
    assert learner != "tla" or "local maximum" in kinds


def test_a_trap_of_several_grammars_is_found_from_a_given_start():
    _, verdict = checked_verdict(WANDERING, 5, target="target", start="A=no,B=no,C=no")
    [trap] = verdict.reasons.traps
    assert (KINDS[trap.nearest.kind], trap.grammars, trap.nearest.varying) == ("archipelago", 2, [2])


def test_words_tables_and_figure_say_what_is_known():
    _, large = both(NESTED)
    proved = tl.learnability(large, target="small", runs=30, seed=1)
    text = " ".join(str(proved).split())
    assert "small is unlearnable by tla. One trap proves it" in text and "A learner can end in a superset" in text
    assert f"succeed after {SENTENCES} sentences (sampled" in text and "long run" not in text
    row = proved.summary.row(0, named=True)
    assert [row[name] for name in ("after", "runs", "doomed", "at_risk", "traps")] == [SENTENCES, 30, None, None, None]
    assert proved.traps.select("kind", "example", "grammars").rows() == [("superset", "large", 1)]
    assert proved.doomed.is_empty()

    several = tl.learnability(large, target=["small", "large"], runs=30, seed=1)
    assert several.summary["learnable"].to_list() == [False, None]
    assert "1 of the 2 targets is proved unlearnable by tla and 1 undecided" in " ".join(str(several).split())
    assert "it is not known whether large is learnable" in str(tl.learnability(large, target="large", runs=5, seed=1))
    left, right = several.plot().axes
    assert "exactly" not in left.get_title("left") and f"after {SENTENCES} sentences" in right.get_title("left")
    assert [text.get_text().split("; ")[1] for text in left.texts] == ["a trap was found", "no trap was found"]


def test_a_time_that_is_asked_for_is_kept_and_the_worst_start_needs_a_trap():
    space, large = both(NESTED)
    sampled = tl.learnability(large, target="large", after=[1, 4], runs=200, seed=1).summary
    exact = tl.learnability(space, target="large", after=[1, 4]).summary
    assert sampled["after"].to_list() == [1, 4]
    assert np.allclose(sampled["probability"], exact["probability"], atol=0.11)
    assert tl.learnability(large, target="small", start="worst", runs=5).summary["probability"].item() == 0
    with pytest.raises(tl.TriggerlabError, match="No start is known to fail"):
        tl.learnability(large, target="large", start="worst", runs=5)


def test_a_comparison_and_a_report_say_that_nothing_was_counted():
    _, large = both(NESTED)
    compared = " ".join(str(tl.compare(large, large, target=["small", "large"], runs=10, seed=1)).split())
    assert "1 more could not be decided" in compared and f"heard only {SENTENCES} sentences" in compared
    page = tl.report(
        large, target=["small", "large"], learner=["tla", "tla:greedy=no"], runs=2, sentences=10, seed=1
    ).html()
    assert "The traps could not be counted. One was found." in page and "undecided" in page
    assert "counts are exact" not in page and "exact counts" not in page
