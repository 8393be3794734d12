"""The lockstep kernel's generator and dice, and its vectors compiled and plain."""

from types import SimpleNamespace

import numpy as np
import pytest

import triggerlab as tl
from triggerlab.core.learner import Batch
from triggerlab.learners.variational import Variational
from triggerlab.learners.weights import lockstep
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support import vectors


def test_the_generator_is_xoshiro128_plus_plus():
    state, outputs = np.arange(1, 5, dtype=np.uint32)[:, None], []
    for _ in range(5):
        bits, *state = vectors.advance_lanes(*state)
        outputs.append(int(bits[0]))
    assert outputs == [641, 1573767, 3222811527, 3517856514, 836907274]


def test_dice_are_fair_and_independent_even_below_their_own_16_bits(monkeypatch):
    lanes, rounds = 2**15, 300
    monkeypatch.setattr(vectors, "LANES", lanes)
    weights = np.array([0.5, 0.3, 2.5 / lockstep.ONE, 0.4 / lockstep.ONE, 0.01])
    minor, bit = (weights * lockstep.ONE).astype(np.float32)[:, None], 16 >> np.arange(5, dtype=np.int32)[:, None]
    held = SimpleNamespace(minor=minor, bit=bit, counts=np.full((5, 1), 5))
    monkeypatch.setattr(lockstep, "marked", np.any)
    state, counts = tuple(np.random.default_rng(0).integers(2**32, size=(4, lanes), dtype=np.uint32)), 0
    for _ in range(rounds):
        drawn, die, state = lockstep._draw(held, 5, state)
        counts += np.bincount(2 * drawn + (die < lockstep.CERTAIN // 4), minlength=64)
    outcomes, chances = np.arange(64)[:, None] >> np.arange(6)[::-1] & 1, np.append(weights, 0.25)
    expected = np.where(outcomes, chances, 1 - chances).prod(axis=1) * lanes * rounds
    assert (abs(counts - expected) < 4 * np.sqrt(expected) + 1).all()
    assert (abs((counts - expected) @ outcomes) < 4 * np.sqrt(expected @ outcomes)).all()


@pytest.mark.parametrize("learner", [Variational(rate=0.2), Variational(rate=0.1, penalty=True, batch=2)])
def test_compiled_vectors_give_the_same_bits_as_numpy(monkeypatch, learner):
    simulate = learner.simulator(ListedScenario(space=tl.load("stress-qi"), learner=learner, target=3))
    batch = Batch(key=np.uint64(3), first=0, count=20, sentences=150, checkpoints=np.array([10]))
    compiled = simulate(batch)
    monkeypatch.setattr(lockstep._race, "compiled", lockstep._race.plain)
    plain = simulate(batch)
    np.testing.assert_equal(vars(plain), vars(compiled))
