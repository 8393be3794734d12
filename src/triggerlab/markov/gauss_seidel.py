"""One Gauss-Seidel sweep over a subchain: each state in turn from its neighbours, then the metastable ones exactly.

A sweep is x -> G x + c, where G has no negative entry and the solution is the fixed point. It never subtracts.
"""

import numpy as np

from triggerlab.markov.blocks import LARGEST_BLOCK
from triggerlab.markov.metastable import metastable_states
from triggerlab.markov.subchains import MethodFailedError, MethodFor, cut_out
from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.errors import TriggerlabError
from triggerlab.support.kernels import kernel

_TRANSITIONS_TO_SAMPLE = 4000


class GaussSeidelSweep:
    """Vectors have an entry for the outside too, which stays zero."""

    def __init__(self, subchain: Transitions, method_for: MethodFor, *, forward: bool) -> None:
        self.forward = forward
        self._transitions = subchain.reversed() if forward else subchain
        self._metastable, groups = metastable_states(subchain)
        clusters, _ = cut_out(subchain, self._metastable, groups)
        self._clusters = method_for(clusters) if len(self._metastable) else None
        _, self._around = cut_out(self._transitions, self._metastable, groups)
        self.holding = np.append(1 / subchain.leaving()[:-1], 0)  # the mean length of a stay
        self.can_be_shared = len(self._metastable) <= LARGEST_BLOCK  # among threads: larger solvers change as they work
        self._order = self._better_order()

    def __call__(self, values: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Update the values in place."""
        offsets, destinations, chances = self._transitions
        sweep = _sweep.for_work(len(chances))
        sweep(offsets, destinations, chances, self.holding, self._order, gains, values)
        if self._clusters is not None:
            known = gains[self._metastable] + self._around @ values
            try:
                values[self._metastable] = self._clusters.solve(known, forward=self.forward)
            except TriggerlabError as overflow:  # the iteration has diverged
                raise MethodFailedError from overflow
        return values

    def _better_order(self) -> np.ndarray:
        """Up or down the ordinary states: whichever lets most of them use values from the same sweep."""
        ordinary = self.holding > 0
        ordinary[self._metastable] = False
        order = np.flatnonzero(ordinary).astype(np.uint32)
        offsets, destinations, chances = self._transitions
        sample = np.random.default_rng(0).integers(len(chances), size=_TRANSITIONS_TO_SAMPLE)
        rows = np.searchsorted(offsets, sample, side="right") - 1
        columns = destinations[sample]
        sources = columns if self.forward else rows
        shares = chances[sample] * self.holding[sources] * ordinary[rows] * ordinary[columns]
        mostly_from_lower = (shares * np.sign(rows - columns)).sum() >= 0
        return order if mostly_from_lower else order[::-1].copy()


@kernel
def _sweep(
    offsets: np.ndarray,
    destinations: np.ndarray,
    chances: np.ndarray,
    holding: np.ndarray,
    order: np.ndarray,
    gains: np.ndarray,
    values: np.ndarray,
) -> None:
    for state in order:
        total = gains[state]
        for entry in entries(offsets, state):
            total += chances[entry] * values[np.uint32(destinations[entry])]
        values[state] = total * holding[state]
