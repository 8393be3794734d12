import numpy as np
import pytest
from scipy.sparse import csc_array

from triggerlab.core import differences
from triggerlab.core.environment import Environment


@pytest.mark.parametrize("forms", [1, 63, 64, 65, 200])
@pytest.mark.parametrize("even", [True, False])
@pytest.mark.parametrize("way", ["plain", "compiled"])
def test_difference_masses_equal_boolean_algebra(forms, even, way, monkeypatch):
    monkeypatch.setattr("triggerlab.support.kernels.Kernel.for_work", lambda self, steps: getattr(self, way))
    rng = np.random.default_rng(forms)
    members = rng.random((9, 300)) < rng.choice([0, 0.5, 0.99], (9, 1))
    weights = np.zeros(300)
    weights[rng.choice(300, forms, replace=False)] = 1 if even else rng.random(forms)
    accepts, rejects = rng.integers(-2, 9, (2, 60)).astype(np.int32).repeat(rng.integers(1, 3, 60), axis=1)
    sets = np.vstack([members, np.zeros(300, bool), np.ones(300, bool)])
    masses = differences.difference_masses(csc_array(members), Environment.of(weights), accepts, rejects)
    np.testing.assert_allclose(masses, (sets[accepts] & ~sets[rejects]) @ weights / weights.sum(), rtol=1e-13)
