"""The largest eigenvalue modulus below 1, found one component at a time, and checked.

The graph says how many eigenvalues have modulus 1: as many as each closed class's period. So a slow mode at 1 - 1e-12
is never mistaken for one of them, and the -1 of a closed 2-cycle is never mistaken for a slow mode.
"""

import numpy as np

from triggerlab.markov.balancing import symmetrised
from triggerlab.markov.graph import Components
from triggerlab.markov.mixing import mixing_rate, phases_of
from triggerlab.markov.spectra import NoDecayRateError, symmetric_modulus
from triggerlab.markov.subchains import cut_out
from triggerlab.markov.survival import survival_rate
from triggerlab.markov.transitions import Transitions
from triggerlab.support.progress import tracked


def decay_rate(transitions: Transitions, components: Components) -> float:
    if not transitions.chances.all():
        raise NoDecayRateError("some transitions are too rare for floating point")
    sizes = np.diff(components.bounds)
    stay = transitions.staying()
    passed_alone = (sizes == 1)[components.label] & ~components.closed
    rate = stay[passed_alone].max(initial=0)
    cyclic = np.flatnonzero(sizes > 1).tolist()
    for component in tracked(cyclic, len(cyclic), "Finding the decay rate"):
        states = np.sort(components.members(component))
        subchain, outward = cut_out(transitions, states)
        is_closed = components.closed[states[0]]
        if not is_closed and 1 - outward.sum(axis=1).min() <= rate:
            continue  # no eigenvalue exceeds the largest row sum
        inner = Transitions.of(subchain.as_sparse()[:-1, :-1])
        period = phases_of(inner, stay[states]).max() + 1 if is_closed else 0
        symmetric = symmetrised(inner)
        found = None if symmetric is None else symmetric_modulus(symmetric, stay[states], period)
        if found is None and is_closed:
            found = mixing_rate(inner, stay[states])
        elif found is None:
            found = survival_rate(subchain, inner, stay[states], floor=rate)
        rate = max(rate, found)
    return float(min(rate, np.nextafter(1, 0)))
