"""Where a chain spends its time in the long run."""

import numpy as np

from triggerlab.markov.graph import Decomposition, find_components
from triggerlab.markov.moves import Moves
from triggerlab.markov.numbers import converted, is_exact, zeros
from triggerlab.markov.solver import Solver


def class_totals(decomposition: Decomposition, amounts: np.ndarray) -> np.ndarray:
    """The sum of the amounts over each closed class."""
    bins = decomposition.closed_class + 1
    if not is_exact(amounts):
        return np.bincount(bins, amounts)[1:]
    totals = zeros(bins.max() + 1, amounts)
    np.add.at(totals, bins, amounts)
    return totals[1:]


def stationary_shares(moves: Moves, decomposition: Decomposition) -> np.ndarray:
    """Each state's share of the time that is spent in its closed class; 0 for a transient state.

    The shares are proportional to the time spent in each state between two steps at one state of the class, its anchor.
    """
    closed_class = decomposition.closed_class
    closed = closed_class >= 0
    if not np.diff(moves.offsets)[closed].any():
        return converted(closed, moves.chances)
    anchors = np.zeros(moves.size, bool)
    anchors[[states[0] for states in decomposition.closed]] = True
    departures, start = moves.stopped_at(~anchors), zeros(moves.size, moves.chances)
    start[departures.destinations] = departures.chances
    tours = moves.stopped_at(anchors | ~closed)
    times = Solver(tours, find_components(tours)).forward(start)[0] + converted(anchors, start)
    return times / class_totals(decomposition, times)[closed_class]
