"""A hierarchy whose conditions cut across one another, against the counts of a separate implementation."""

import re
from pathlib import Path

import pytest

import triggerlab as tl

pytestmark = pytest.mark.filterwarnings("ignore:.*(suspended in every|can never apply)")


@pytest.fixture(scope="module")
def space():
    """Each parameter that is on has a word of its own, and there is one word that every grammar has."""
    text = (Path(__file__).parent / "cross-conditions.theory").read_text(encoding="utf-8")
    text = re.sub(r"(?m)^parameter (\w+).*", r"\g<0>  # the gloss of \1", text)
    return tl.theory(text + "".join(f"S -> w{number} ; if A{number}\n" for number in range(60)))


def test_the_starts_are_counted_exactly(space):
    row = tl.learnability(space, runs=20, seed=1).summary.row(0, named=True)
    assert [row[name] for name in ("starts", "doomed", "at_risk")] == [370_877_088, 370_876_997, 90]
    assert row["learnable"] is False and row["all_counted"]


def test_the_cure_leaves_only_safe_starts_and_needs_its_values(space):
    result = tl.repair(space)
    assert "For target, start with these values:" in result.text()  # they are too many to gloss
    [cure] = result.table.rows(named=True)
    values = cure["cure"].removeprefix("start with ").split(",")
    assert cure["fewest"] and len(values) == cure["defaults"]

    def is_learnable_from(start):
        return tl.learnability(space, start=",".join(start), runs=1, seed=1).summary["learnable"].item()

    assert is_learnable_from(values)
    assert not any(is_learnable_from([*values[:spared], *values[spared + 1 :]]) for spared in (0, 11, 22))


def test_only_the_word_that_the_target_has_is_a_trigger(space):
    table = tl.triggers(space, target="target").table
    assert table.filter(table["global_triggers"] > 0).select("parameter", "value").rows() == [("A0", "yes")]
