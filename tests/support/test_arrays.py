from fractions import Fraction

import numpy as np

from triggerlab.support.arrays import first_greatest, first_least, rising_order


def test_rounding_breaks_no_tie():
    values = np.array([0.7, 0.1 + 0.2, 0.3, 0.7 + 1e-16, 0.7 - 1e-16, 0.5])
    assert (values.argmin(), values.argmax()) == (2, 3)
    assert (first_least(values), first_greatest(values)) == (1, 0)
    assert rising_order(values).tolist() == [1, 2, 5, 0, 3, 4]


def test_small_values_and_fractions_are_told_apart():
    third = Fraction(1, 3)
    for values in np.array([2e-300, 1e-300]), np.array([third + Fraction(1, 10**30), third]):
        assert first_least(values) == 1
        assert rising_order(values).tolist() == [1, 0]
