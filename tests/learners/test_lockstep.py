"""The generator and the dice of the variational learner's lanes."""

import numpy as np

from triggerlab.learning.variational import binary_weights, forms
from triggerlab.support import streams, vectors


def test_the_generator_is_xoshiro128_plus_plus():
    state, outputs = np.arange(1, 5, dtype=np.uint32)[:, None], []
    for _ in range(5):
        bits, state = streams.advance_lanes(state)
        outputs.append(int(bits[0]))
    assert outputs == [641, 1573767, 3222811527, 3517856514, 836907274]


def test_dice_are_fair_and_independent_even_below_their_own_16_bits(monkeypatch):
    count, rounds = 2**15, 300
    monkeypatch.setattr(vectors, "LANES", count)
    weights = np.array([0.5, 0.3, 2.5 / binary_weights.ONE, 0.4 / binary_weights.ONE, 0.01])
    minor, bit = (weights * binary_weights.ONE).astype(np.float32)[:, None], 16 >> np.arange(5, dtype=np.int32)[:, None]
    held = binary_weights.new_binary_weights(None, 5)._replace(minor=minor, bit=bit, live=np.full((1, 1), 5))
    monkeypatch.setattr(binary_weights, "marked", np.any)
    state, counts = tuple(np.random.default_rng(0).integers(2**32, size=(4, count), dtype=np.uint32)), 0
    for _ in range(rounds):
        drawn, die, state = held.throw_dice(0, 5, state)
        counts += np.bincount(2 * drawn + (die < forms.CERTAIN // 4), minlength=64)
    outcomes, chances = np.arange(64)[:, None] >> np.arange(6)[::-1] & 1, np.append(weights, 0.25)
    expected = np.where(outcomes, chances, 1 - chances).prod(axis=1) * count * rounds
    assert (abs(counts - expected) < 4 * np.sqrt(expected) + 1).all()
    assert (abs((counts - expected) @ outcomes) < 4 * np.sqrt(expected @ outcomes)).all()
