"""Where a chain spends its time in the long run."""

import numpy as np

from triggerlab.markov.graph import Decomposition, find_components
from triggerlab.markov.numbers import Extended, OutOfRangeError, in_floats, in_kind_of, zeros
from triggerlab.markov.solver import FAR_FROM_UNDERFLOW, LEAST_TRUSTED, UNDERFLOW_GAIN, Solver
from triggerlab.markov.transitions import Transitions
from triggerlab.support.arrays import is_exact

_TRIAL_STEPS = 24


def class_totals(decomposition: Decomposition, amounts: np.ndarray) -> np.ndarray:
    """The sum of the amounts over each closed class."""
    bins = decomposition.closed_class + 1
    if not is_exact(amounts):
        return np.bincount(bins, amounts)[1:]
    totals = zeros(bins.max() + 1, amounts)
    np.add.at(totals, bins, amounts)
    return totals[1:]


def stationary_shares(transitions: Transitions, decomposition: Decomposition) -> np.ndarray:
    """Each state's share of the time that is spent in its closed class; 0 for a transient state.

    The shares are proportional to the time spent in each state between two steps at the class's anchor.
    """
    closed_class = decomposition.closed_class
    closed = closed_class >= 0
    if not np.diff(transitions.offsets)[closed].any():
        return in_kind_of(closed, transitions.chances)
    anchors = _busiest(transitions.in_floats(), closed_class)
    departures = transitions.stopped_at(~anchors)
    start = zeros(transitions.size, transitions.chances)
    start[departures.destinations] = departures.chances
    tours = transitions.stopped_at(anchors | ~closed)
    solver = Solver(tours, find_components(tours))
    try:
        times = _times(solver, start, closed & ~anchors) + in_kind_of(anchors, start)
    except OutOfRangeError:
        times = _scaled_times(solver.extended.forward(start), anchors, closed_class)
    return times / class_totals(decomposition, times)[closed_class]


def _times(solver: Solver, start: np.ndarray, toured: np.ndarray) -> np.ndarray:
    """The mean time in each state on a tour. A share that underflows on a barrier would hide the well behind it."""
    times = solver.forward(start)[0]
    if is_exact(times):
        return times
    if times.max() > 1 / LEAST_TRUSTED:  # their sum could overflow
        raise OutOfRangeError
    if times[toured].min() * solver.transitions.chances.min() < FAR_FROM_UNDERFLOW:
        doubt = solver.forward(UNDERFLOW_GAIN * toured)[0]
        if (doubt > np.maximum(times, LEAST_TRUSTED)).any():
            raise OutOfRangeError
    return times


def _scaled_times(times: Extended, anchors: np.ndarray, closed_class: np.ndarray) -> np.ndarray:
    """The times of tours as floats, in a unit for each class that is near its longest time."""
    mantissas = np.where(anchors, 1.0, times.mantissas)
    exponents = np.where(anchors, 0, times.exponents)
    units = np.zeros(closed_class.max() + 2, np.int64)  # the last is for the transient states
    np.maximum.at(units, closed_class, exponents)
    return in_floats(Extended(mantissas, exponents - units[closed_class]))


def _busiest(transitions: Transitions, closed_class: np.ndarray) -> np.ndarray:
    """A much visited state of each closed class. Tours from it are short, so their times are quick to solve."""
    matrix = transitions.as_sparse().T
    leaving = np.maximum(transitions.leaving(), np.finfo(float).tiny)
    crowd = (closed_class >= 0) / transitions.size
    for _ in range(_TRIAL_STEPS):
        crowd = (crowd + matrix @ (crowd / leaving)) / 2
    by_crowd = np.argsort(-crowd, kind="stable")
    classes, firsts = np.unique(closed_class[by_crowd], return_index=True)
    return np.isin(np.arange(transitions.size), by_crowd[firsts[classes >= 0]])
