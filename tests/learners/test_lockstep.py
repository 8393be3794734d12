"""The lockstep kernel's generator and dice, and its vectors compiled and plain."""

import numpy as np
import pytest

import triggerlab as tl
from triggerlab.core.runs import Batch
from triggerlab.grammars.listed.scenario import ListedScenario
from triggerlab.learning.catalogue import parse_learner
from triggerlab.learning.driver import simulator_for
from triggerlab.learning.variational import lanes, minor_weights
from triggerlab.support import lane_streams, vectors
from triggerlab.support.kernels import Kernel

THREE_VALUES = tl.define_space(
    "three", {"a": [0, 1, 2], "b": [0, 1, 2]}, lambda s: [f"a{s['a']}", f"b{s['b']}"], legal=lambda s: s["a"] != s["b"]
)


def test_the_generator_is_xoshiro128_plus_plus():
    state, outputs = np.arange(1, 5, dtype=np.uint32)[:, None], []
    for _ in range(5):
        bits, *state = lane_streams.advance_lanes(*state)
        outputs.append(int(bits[0]))
    assert outputs == [641, 1573767, 3222811527, 3517856514, 836907274]


def test_dice_are_fair_and_independent_even_below_their_own_16_bits(monkeypatch):
    count, rounds = 2**15, 300
    monkeypatch.setattr(vectors, "LANES", count)
    weights = np.array([0.5, 0.3, 2.5 / minor_weights.ONE, 0.4 / minor_weights.ONE, 0.01])
    minor, bit = (weights * minor_weights.ONE).astype(np.float32)[:, None], 16 >> np.arange(5, dtype=np.int32)[:, None]
    held = minor_weights.MinorWeights(minor, None, None, bit, None, np.full((1, 1), 5))
    monkeypatch.setattr(minor_weights, "marked", np.any)
    state, counts = tuple(np.random.default_rng(0).integers(2**32, size=(4, count), dtype=np.uint32)), 0
    for _ in range(rounds):
        drawn, die, state = held.throw_dice(0, 5, state)
        counts += np.bincount(2 * drawn + (die < lanes.CERTAIN // 4), minlength=64)
    outcomes, chances = np.arange(64)[:, None] >> np.arange(6)[::-1] & 1, np.append(weights, 0.25)
    expected = np.where(outcomes, chances, 1 - chances).prod(axis=1) * count * rounds
    assert (abs(counts - expected) < 4 * np.sqrt(expected) + 1).all()
    assert (abs((counts - expected) @ outcomes) < 4 * np.sqrt(expected @ outcomes)).all()


def simulator(space, spec):
    learner = parse_learner(spec)
    return simulator_for(learner, ListedScenario(space=tl.load(space), learner=learner, target=3), 150)


def batch(count, first=0):
    return Batch(key=np.uint64(3), first=first, count=count, sentences=150, checkpoints=np.array([10]))


@pytest.mark.parametrize("spec", ["variational:rate=0.2", "variational:rate=0.1,penalty=yes,batch=2"])
@pytest.mark.parametrize(("space", "runs"), [("stress-qi", 20), ("stress-qi", 2), (THREE_VALUES, 20)])
def test_compiled_vectors_give_the_same_bits_as_numpy(monkeypatch, space, runs, spec):
    found = []
    for way in ("plain", "compiled"):
        monkeypatch.setattr(Kernel, "for_work", lambda kernel, steps, way=way: getattr(kernel, way))
        found.append(vars(simulator(space, spec)(batch(runs))))
    np.testing.assert_equal(*found)


@pytest.mark.parametrize("illegal", ["avoid", "redraw"])
@pytest.mark.parametrize("settings", ["rate=0.3,threshold=0", "rate=0.1,penalty=yes,batch=2"])
def test_a_run_by_itself_is_the_same_as_among_others(settings, illegal):
    simulate = simulator("colag", f"variational:{settings},illegal={illegal}")
    together = simulate(batch(20)).details
    for run in range(20):
        alone = simulate(batch(1, first=run)).details
        np.testing.assert_equal(alone, {name: column[run : run + 1] for name, column in together.items()})
