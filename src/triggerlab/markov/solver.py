"""The linear equations of the transient states, solved one component at a time.

With A = diag(chance of moving) - moves, `backward` solves A x = gains, downstream components first, and `forward`
solves x A = start, upstream ones first. A run of small components takes one kernel call.
"""

from functools import cached_property

import numpy as np

from triggerlab.markov.blocks import factor_blocks, pull, push
from triggerlab.markov.graph import Components
from triggerlab.markov.large import LargeComponent
from triggerlab.markov.moves import Moves
from triggerlab.markov.numbers import is_exact, zeros

_LARGEST_BLOCK = 96


class Solver:
    def __init__(self, moves: Moves, components: Components) -> None:
        self.moves, self.components = moves, components
        states, bounds = components.states, components.bounds
        transient = ~components.closed[states[bounds[:-1]]]
        large = transient & (bounds[1:] - bounds[:-1] > _LARGEST_BLOCK) & (not is_exact(moves.chances))
        self._blocks = factor_blocks(moves, states, bounds, transient ^ large)
        self._large = np.flatnonzero(large).tolist()
        self._spans = [range(a + 1, b) for a, b in zip([-1, *self._large], [*self._large, len(transient)])]

    @cached_property
    def _large_components(self) -> list[LargeComponent]:
        return [LargeComponent(self.moves, self.components.members(number)) for number in self._large]

    def backward(self, unknown: np.ndarray, gains: np.ndarray, values: np.ndarray) -> np.ndarray:
        """From each unknown state: the gains of each step, summed until a known state is met, plus that state's value.

        `unknown` covers whole transient components, and `values` is zero there. It is filled in and returned.
        """
        pull(self.moves, self._blocks, self._spans[0], unknown, gains, values)
        for component, span in zip(self._large_components, self._spans[1:]):
            if unknown[component.states[0]]:
                component.pull(gains, values)
            pull(self.moves, self._blocks, span, unknown, gains, values)
        return values

    def forward(self, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean time spent in each transient state, and the chance that each closed state is the first one met."""
        arrivals, visits = start.copy(), zeros(len(start), start)
        push(self.moves, self._blocks, self._spans[-1], arrivals, visits)
        for component, span in zip(self._large_components[::-1], self._spans[-2::-1]):
            component.push(arrivals, visits)
            push(self.moves, self._blocks, span, arrivals, visits)
        return visits, arrivals * self.components.closed
