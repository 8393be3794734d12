"""The rate at which a chain approaches its limit."""

import numpy as np
from scipy import sparse

from triggerlab.markov.graph import Components


def decay_rate(matrix: sparse.csr_array, components: Components) -> float:
    rate = 0.0
    for component in range(len(components.bounds) - 1):
        states = components.members(component)
        moduli = abs(np.linalg.eigvals(matrix[states][:, states].toarray()))
        rate = max(rate, moduli[moduli < 1 - 1e-13].max(initial=0))
    return float(rate)
