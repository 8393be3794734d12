"""A component too large for the block kernels."""

import numpy as np

from triggerlab.markov.dense import Dense
from triggerlab.markov.moves import Moves
from triggerlab.support.errors import TooLargeError


class LargeComponent:
    def __init__(self, moves: Moves, states: np.ndarray) -> None:
        if len(states) > 6000:
            raise TooLargeError("A component of more than 6,000 states cannot be solved.")
        self.states, self._rows = states, moves.as_sparse()[states]
        outside = np.ones(moves.size)
        outside[states] = 0
        self._method = Dense(self._rows[:, states], self._rows @ outside)

    def pull(self, gains: np.ndarray, values: np.ndarray) -> None:
        values[self.states] = self._method.solve(gains[self.states] + self._rows @ values, forward=False)

    def push(self, arrivals: np.ndarray, visits: np.ndarray) -> None:
        visits[self.states] = self._method.solve(arrivals[self.states], forward=True)
        arrivals += visits[self.states] @ self._rows
