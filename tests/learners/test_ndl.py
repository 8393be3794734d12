"""The No-Defaults Learner, against counts from a separate implementation of its rules."""

from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import triggerlab as tl
from triggerlab.learning.ndl.cues import Cues
from triggerlab.learning.ndl.rules import READS, RULES
from triggerlab.learning.ndl.tables import sides_of

HEARD = [
    "Q Aux S Verb O1",
    "DEC Adv S Aux Verb O1",
    "IMP Verb O1",
    "Q ka S Verb",
    "DEC S Never Verb O1",
    "DEC O2 S Aux Verb O1 P O3 Adv",
    "Q O3[+WH] Aux S Verb P",
    "DEC Adv Aux S Verb",
]


def spelled(changes):
    return "; ".join(f"{each.parameter} to {each.toward} {'slow' if each.slow else 'fast'}" for each in changes)


def test_each_rule_fires_on_as_many_forms_as_it_should():
    cues, found = Cues(tl.load("colag").forms), Counter()
    for name, rule in RULES.items():
        reads = READS.get(name, ())
        for sides in product((-1, 0, 1), repeat=len(reads)):
            label = " ".join(f"{read}{'<=>'[side + 1]}0.5" for read, side in zip(reads, sides))
            lines = rule(cues, sides_of(reads, sides))
            assert np.sum([applies for applies, _ in lines], axis=0).max() <= 1
            for applies, changes in lines:
                found[name, frozenset(label.split()), spelled(changes)] += int(applies.sum())
    counts = pl.read_csv(Path(__file__).parents[1] / "reference" / "computed-ndl-rule-counts.csv").fill_null("")
    assert +found == {(rule, frozenset(sides.split()), updates): n for rule, sides, updates, n in counts.rows()}


def test_a_worked_example():
    last = tl.trace("colag", target="english", learner="ndl:rate=0.5,slow=0.25", hear=HEARD, seed=1).events[-1]
    expected = [0.125, 0.125, 0.125, 0.5, 0.375, 0.375, 0.625, 0.75, 0.25, 0.059326171875, 0.53125, 0.1351318359375]
    assert list(last.values.values()) == [*expected, 0.375]


def test_it_learns_the_named_languages():
    targets = ["english", "french", "german", "japanese"]
    runs = tl.simulate("colag", target=targets, learner="ndl", runs=10, sentences=500_000, seed=1).runs
    assert runs["success"].all()
    english, french, german, _ = runs.partition_by("target")
    assert (set(english["final"]), set(french["final"])) == ({"99"}, {"72"})
    assert english["weight AH=1"].mean() == pytest.approx(0.928, abs=0.01)
    assert french["weight VtoI=1"].mean() == pytest.approx(0.963, abs=0.01)
    assert german["weight VtoI=1"].mean() == pytest.approx(0.980, abs=0.01)


def test_it_reads_forms_that_no_grammar_licenses():
    heard = {"IMP Verb O1": 1, "Q S Verb O1 Not Not": 3, "Q ka ka": 0}
    runs = tl.simulate("colag", input=heard, learner="ndl", runs=2, sentences=200, seed=1).runs
    assert (runs["weight QInv=1"] > 0.99).all()


def test_a_default_is_its_first_weight():
    runs = tl.simulate("colag", input={"IMP Verb": 1}, learner="ndl", start="NS=0", runs=1, sentences=5, seed=1).runs
    assert runs.select("weight NS=1", "weight NT=1").row(0) == pytest.approx((0.1, 0.5))
