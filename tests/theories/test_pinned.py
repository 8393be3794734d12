"""A parameter with one value in all grammars changes nothing: `v2` with some added is still `v2`."""

import pytest

import triggerlab as tl
from triggerlab.domains.written import shipped_text
from triggerlab.grammars.theory.loading import theory_space, unlisted_space

V2 = "\n".join(line for line in shipped_text("v2").splitlines() if not line.startswith("grammar"))
PLAIN = f"{V2}\ngrammar german: P3=1\ngrammar english: P2=1\n"
# One comes first, one has three values, one is sometimes suspended, and one always is.
PINNED = f"""parameter X1
{PLAIN}
parameter X2: a, b, c
parameter X3 ; if P1=1
parameter X4 ; if X1
illegal X1 or not X2=a or X3
"""


@pytest.fixture(scope="module")
def plain():
    return theory_space(PLAIN, "plain")


@pytest.fixture(scope="module", params=["listed", "unlisted"])
def either(request, pinned):
    return pinned if request.param == "listed" else unlisted_space(pinned.theory, "pinned")


@pytest.fixture(scope="module")
def pinned():
    return theory_space(PINNED, "pinned")


def test_german_lasts_as_it_does_in_v2(pinned):
    assert "to 97.6%" in tl.change(pinned, population="german", after=64).verdict


@pytest.mark.parametrize("learner", ["tla", "tla:greedy=no", "tla:hypotheses=2", "tla:memory=1", "genetic", "waiting"])
def test_exact_chances_are_the_same(plain, pinned, learner):
    options = {"target": "english", "learner": learner, "after": 16}
    expected = tl.learnability(plain, **options).summary["probability"].item()
    assert tl.learnability(pinned, **options).summary["probability"].item() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("learner", ["tla", "genetic:mutation=0,crossover=1", "genetic:mutation=0.5"])
def test_simulated_chances_are_those_of_the_chain_without_it(plain, either, learner):
    options, runs = {"target": "german", "learner": learner}, 4_000
    after = 4 if learner == "tla" else 16
    expected = tl.learnability(plain, **options, after=after).summary["probability"].item()
    found = tl.simulate(either, **options, sentences=after, runs=runs, seed=1).summary["success"].item()
    assert abs(found - expected) < 4 * (expected * (1 - expected) / runs) ** 0.5


def test_a_table_with_a_constant_column_loses_no_moves():
    space = tl.define_space(
        "two", {"P": ["a", "b"], "X": ["a", "b"]}, lambda s: [s["P"]], legal=lambda s: s["X"] == "a"
    )
    assert tl.learnability(space, target="P=a", start="P=b", after=1).summary["probability"].item() == 1


@pytest.mark.parametrize("is_listed", [True, False])
@pytest.mark.parametrize("learner", ["tla:greedy=no", "tla:greedy=no,freeze=X,until=1"])
def test_a_learner_that_must_move_cannot_idle_on_it(is_listed, learner, tmp_path):
    """The first sentence is sure to move it from the target to a superset, which it never leaves."""
    space = theory_space("parameter P, X\nillegal X\nS -> a\nS -> b ; if P", "small")
    space = space if is_listed else unlisted_space(space.theory, "small")
    (tmp_path / "stray.csv").write_text("form\nb\n")
    inputs = [tmp_path / "stray.csv", "P=no@2"]
    verdict = tl.learnability(space, target="P=no", start="P=no", learner=learner, input=inputs, seed=1).summary
    assert (verdict["doomed"].item(), verdict["at_risk"].item()) == (1, 0)


def test_it_needs_no_trigger_and_is_not_set(either):
    assert "all 3 parameter values" in tl.triggers(either, target="german").verdict
    options = {"target": "german", "runs": 4, "sentences": 20, "seed": 1}
    assert set(tl.simulate(either, **options, order=True).order["parameter"]) == {"P1", "P2", "P3"}
    assert set(tl.simulate(either, **options, development=True).development["parameter"]) == {"P1", "P2", "P3"}
