"""Choose how to solve a component that is too large for the block kernels."""

from collections.abc import Callable
from functools import partial

import numpy as np

from triggerlab.markov.censoring import censor_clusters, censor_sparsely, censor_to_representatives
from triggerlab.markov.dense import Dense
from triggerlab.markov.iteration import Iteration
from triggerlab.markov.subchains import Method, MethodFailedError, MethodFor
from triggerlab.markov.transitions import Transitions
from triggerlab.support.errors import TriggerlabError

_ALWAYS_DENSE = 400
_LARGEST_DENSE = 6000
_THIN = 3  # transitions a state


class LargeComponent:
    """A `Method` that tries the quickest way first, and keeps to one for as long as it can vouch for its answers."""

    def __init__(self, subchain: Transitions, method_for: MethodFor) -> None:
        self._size, self._untried = subchain.size - 1, _methods(subchain, method_for)
        self._method: Method | None = None

    def solve(self, vector: np.ndarray, *, forward: bool) -> np.ndarray:
        while self._method is not None or self._untried:
            try:
                # Trouble shows as a failed proof or as a number that is not finite, and the caller checks for those.
                with np.errstate(all="ignore"):
                    if self._method is None:
                        self._method = self._untried.pop(0)()
                    return self._method.solve(vector, forward=forward)
            except MethodFailedError:
                self._method = None
        raise TriggerlabError(
            f"A component of {self._size:,} states mixes too slowly to be solved to nine digits, and is too large to "
            f"eliminate (the limit is {_LARGEST_DENSE:,} states). Use a smaller model, or simulate this one."
        )


def _methods(subchain: Transitions, method_for: MethodFor) -> list[Callable[[], Method]]:
    size, transitions = subchain.size - 1, len(subchain.chances)
    dense, iteration = partial(Dense, subchain), partial(Iteration, subchain, method_for)
    if size <= _ALWAYS_DENSE:
        return [dense]
    if size <= _LARGEST_DENSE:
        # Give up on sweeps when they have cost a fraction of what elimination would.
        return [partial(iteration, budget=size**3 / 200 / (transitions + 50_000)), dense]
    thinning = partial(censor_sparsely, subchain, method_for, _LARGEST_DENSE)
    collapsing, pinning = (
        partial(censor_clusters, subchain, method_for),
        partial(censor_to_representatives, subchain, method_for),
    )
    if transitions <= _THIN * size:
        return [thinning, iteration, collapsing, pinning]
    return [iteration, collapsing, thinning, pinning]
