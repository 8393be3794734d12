"""Where a chain spends its time in the long run."""

import numpy as np

from triggerlab.markov.graph import Decomposition, find_components
from triggerlab.markov.moves import Moves
from triggerlab.markov.numbers import converted, zeros
from triggerlab.markov.solver import Solver
from triggerlab.support.arrays import is_exact

_TRIAL_MOVES = 24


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

    The shares are proportional to the time spent in each state between two steps at the class's anchor.
    """
    closed_class = decomposition.closed_class
    closed = closed_class >= 0
    if not np.diff(moves.offsets)[closed].any():
        return converted(closed, moves.chances)
    anchors = _busiest(moves.in_floats(), closed_class)
    departures, start = moves.stopped_at(~anchors), zeros(moves.size, moves.chances)
    start[departures.destinations] = departures.chances
    tours = moves.stopped_at(anchors | ~closed)
    times = Solver(tours, find_components(tours)).forward(start)[0] + converted(anchors, start)
    return times / class_totals(decomposition, times)[closed_class]


def _busiest(moves: Moves, closed_class: np.ndarray) -> np.ndarray:
    """A much visited state of each closed class. Tours from it are short, so their times are quick to solve."""
    matrix, leaving = moves.as_sparse().T, np.maximum(moves.leaving(), np.finfo(float).tiny)
    crowd = (closed_class >= 0) / moves.size
    for _ in range(_TRIAL_MOVES):
        crowd = (crowd + matrix @ (crowd / leaving)) / 2
    by_crowd = np.argsort(-crowd, kind="stable")
    classes, firsts = np.unique(closed_class[by_crowd], return_index=True)
    return np.isin(np.arange(moves.size), by_crowd[firsts[classes >= 0]])
