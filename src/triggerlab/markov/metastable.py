"""Find the small metastable clusters, which only weak transitions leave. A sweep would circle in them for ever."""

import numpy as np

from triggerlab.markov.graph import find_components, marks_downstream
from triggerlab.markov.subchains import cut_out
from triggerlab.markov.transitions import Transitions, entries, tidy
from triggerlab.support.kernels import kernel

_WEAK = 0.02  # as a share of the state's likeliest transition
_FAIRLY_WEAK = 0.2
_LARGEST_CLUSTER = 256  # few enough states to be eliminated, never iterated: the error bound needs exact sweeps
_PASSES = 4


def metastable_states(subchain: Transitions) -> tuple[np.ndarray, np.ndarray]:
    """The states whose strong transitions lead only to small closed clusters, and a group to solve each in."""
    doubtful = np.flatnonzero(~_quick_escapes.for_work(len(subchain.chances))(*subchain))
    if not len(doubtful):
        return doubtful, doubtful
    strong = _strong_transitions(cut_out(subchain, doubtful)[0], _WEAK)
    components = find_components(strong)
    open_ended = (np.diff(components.bounds) > _LARGEST_CLUSTER)[components.label]
    open_ended[-1] = True
    metastable = marks_downstream(strong, components, open_ended.astype(np.uint8)) == 0
    # Solving them together covers clusters that leak into each other, but only small groups can be eliminated.
    apart = np.count_nonzero(metastable) > _LARGEST_CLUSTER
    return doubtful[metastable[:-1]], components.label[metastable] * apart


def in_small_cluster(subchain: Transitions) -> np.ndarray:
    """Whether each state is in one of the small closed clusters themselves."""
    components = find_components(_strong_transitions(subchain, _FAIRLY_WEAK))
    sizes = np.diff(components.bounds)[components.label]
    return components.closed & (sizes > 1) & (sizes <= _LARGEST_CLUSTER)


def _strong_transitions(subchain: Transitions, weak: float) -> Transitions:
    offsets, destinations, chances = subchain
    sources = subchain.sources()
    likeliest = np.zeros(subchain.size)
    np.maximum.at(likeliest, sources, chances)
    is_strong = chances >= weak * likeliest[sources]
    return tidy(offsets, destinations, chances * is_strong)


@kernel
def _quick_escapes(offsets: np.ndarray, destinations: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """States with strong transitions all the way out, as a few passes show. That is nearly all, and saves a search."""
    size = len(offsets) - 2
    escapes = np.zeros(size + 1, np.bool_)
    escapes[size] = True
    for turn in range(_PASSES):
        for step in range(size):
            state = size - 1 - step if turn % 2 else step
            if not escapes[state]:
                likeliest = likeliest_escape = 0.0
                for entry in entries(offsets, state):
                    likeliest = max(likeliest, chances[entry])
                    likeliest_escape = max(likeliest_escape, chances[entry] * escapes[np.uint32(destinations[entry])])
                escapes[state] = likeliest_escape >= _WEAK * likeliest
    return escapes
