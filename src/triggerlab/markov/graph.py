"""What the graph of transitions decides without arithmetic: components, closed classes, and what can reach what."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from triggerlab.markov.transitions import Transitions, entries
from triggerlab.support.caching import cached_property
from triggerlab.support.kernels import kernel


class Components(NamedTuple):
    """Strongly connected components, downstream ones first: number c is `states[bounds[c]:bounds[c + 1]]`."""

    states: np.ndarray
    bounds: np.ndarray
    closed: np.ndarray  # for each state, whether no move leaves its component
    label: np.ndarray  # for each state, its component
    leaves: np.ndarray  # for each state, whether one of its own transitions leaves its component

    def members(self, component: int) -> np.ndarray:
        return self.states[self.bounds[component] : self.bounds[component + 1]]


@dataclass(frozen=True, eq=False)
class Decomposition:
    """The canonical decomposition: closed classes, numbered by their lowest state, and the transient states."""

    closed_class: np.ndarray
    """For each state, the number of its closed class, or -1 if it is transient."""

    @cached_property
    def closed(self) -> list[np.ndarray]:
        """The states of each closed class."""
        by_class = np.argsort(self.closed_class, kind="stable")
        ends = np.cumsum(np.bincount(self.closed_class + 1))
        _transient, *classes = np.split(by_class, ends[:-1])
        return classes

    @cached_property
    def transient(self) -> np.ndarray:
        """The states that the chain sooner or later leaves for good."""
        return np.flatnonzero(self.closed_class < 0)


def find_components(transitions: Transitions) -> Components:
    return Components(*_tarjan.for_work(_work(transitions))(transitions.offsets, transitions.destinations))


def decompose(components: Components) -> Decomposition:
    return Decomposition(_number_classes.for_work(len(components.label))(components.closed, components.label))


def is_closed(transitions: Transitions, mask: np.ndarray) -> bool:
    return _keeps_to.for_work(_work(transitions))(transitions.offsets, transitions.destinations, mask)


def reachable(transitions: Transitions, mask: np.ndarray) -> np.ndarray:
    return distances(transitions, mask) >= 0


def distances(transitions: Transitions, mask: np.ndarray) -> np.ndarray:
    """The fewest transitions from the mask to each state, or -1."""
    search = _search.for_work(_work(transitions))
    return search(transitions.offsets, transitions.destinations, np.flatnonzero(mask), transitions.size)


def depth_within(transitions: Transitions, state: int, count: int) -> int:
    """The distance from a state to the farthest of about this many that are nearest to it."""
    search = _search.for_work(_work(transitions))
    return int(search(transitions.offsets, transitions.destinations, np.array([state]), count).max())


def search_tree_sums(transitions: Transitions, amounts: np.ndarray) -> np.ndarray:
    """For each state, the sum of the transitions' amounts along a shortest path to it from state 0."""
    sum_along = _sum_along_tree.for_work(_work(transitions))
    return sum_along(transitions.offsets, transitions.destinations, amounts)


def marks_downstream(transitions: Transitions, components: Components, marks: np.ndarray) -> np.ndarray:
    """For each state, the union of the marks (bits of a uint8) on all the states that it can reach."""
    inherit = _inherit.for_work(_work(transitions))
    return inherit(
        transitions.offsets, transitions.destinations, components.states, components.bounds, components.leaves, marks
    )


def _work(transitions: Transitions) -> int:
    return transitions.size + len(transitions.destinations)


@kernel
def _tarjan(offsets: np.ndarray, destinations: np.ndarray) -> tuple[np.ndarray, ...]:
    """Tarjan's depth-first search, without recursion. A state's rank is its place on the stack, from 1.

    `lowest` is the lowest rank that the search from a state has met. `highest` is the highest that the state's own
    transitions lead to, which is `finished` if one enters a component already complete. `path` holds the callers.
    """
    size = len(offsets) - 1
    finished = size + 1
    rank = np.zeros(size, np.int32)
    stack, states, label = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.int32)
    path = np.empty((size, 4), np.int64)
    bounds, closed, leaves = np.zeros(size + 1, np.int64), np.empty(size, np.bool_), np.empty(size, np.bool_)
    height = depth = count = placed = 0
    for root in range(size):
        if rank[root]:
            continue
        state, entry, lowest, highest = root, offsets[root], 1, 0
        stack[0] = root
        rank[root] = height = 1
        while True:
            end = offsets[state + 1]
            while entry < end:
                seen = rank[np.uint32(destinations[entry])]
                if not seen:
                    break
                lowest, highest = min(lowest, seen), max(highest, seen)
                entry += 1
            if entry < end:
                path[depth, 0], path[depth, 1], path[depth, 2], path[depth, 3] = state, entry, lowest, highest
                depth += 1
                state = destinations[entry]
                stack[height] = state
                height += 1
                rank[state] = height
                entry, lowest, highest = offsets[state], height, 0
                continue
            leaves[state] = highest == finished
            highest = 0
            if lowest == rank[state]:
                first, leaks = placed, False
                while height >= lowest:
                    height -= 1
                    member = stack[height]
                    states[placed] = member
                    label[member] = count
                    rank[member] = finished
                    leaks |= leaves[member]
                    placed += 1
                for place in range(first, placed):
                    closed[states[place]] = not leaks
                count += 1
                bounds[count] = placed
                highest = finished
            if not depth:
                break
            depth -= 1
            state, entry = path[depth, 0], path[depth, 1] + 1
            lowest, highest = min(lowest, path[depth, 2]), max(highest, path[depth, 3])
    return states, bounds[: count + 1], closed, label, leaves


@kernel
def _number_classes(closed: np.ndarray, label: np.ndarray) -> np.ndarray:
    numbers, closed_class = np.full(len(label), -1), np.full(len(label), -1)
    count = 0
    for state in range(len(label)):
        if closed[state]:
            if numbers[label[state]] < 0:
                numbers[label[state]] = count
                count += 1
            closed_class[state] = numbers[label[state]]
    return closed_class


@kernel
def _keeps_to(offsets: np.ndarray, destinations: np.ndarray, mask: np.ndarray) -> bool:
    for state in range(len(mask)):
        if mask[state]:
            for entry in entries(offsets, state):
                if not mask[destinations[entry]]:
                    return False
    return True


@kernel
def _search(offsets: np.ndarray, destinations: np.ndarray, origins: np.ndarray, enough: int) -> np.ndarray:
    """Breadth first, until enough states are found."""
    distance, queue = np.full(len(offsets) - 1, -1), np.empty(len(offsets) - 1, np.int64)
    head = tail = 0
    for state in origins:
        distance[state], queue[tail] = 0, state
        tail += 1
    while head < tail < enough:
        state = queue[head]
        head += 1
        for entry in entries(offsets, state):
            destination = np.uint32(destinations[entry])
            if distance[destination] < 0:
                distance[destination], queue[tail] = distance[state] + 1, destination
                tail += 1
    return distance


@kernel
def _sum_along_tree(offsets: np.ndarray, destinations: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    sums = np.full(len(offsets) - 1, np.nan)
    sums[0] = 0
    queue = [0]
    for state in queue:
        for entry in entries(offsets, state):
            destination = int(destinations[entry])
            if np.isnan(sums[destination]):
                sums[destination] = sums[state] + amounts[entry]
                queue.append(destination)
    return sums


@kernel
def _inherit(
    offsets: np.ndarray,
    destinations: np.ndarray,
    states: np.ndarray,
    bounds: np.ndarray,
    leaves: np.ndarray,
    own: np.ndarray,
) -> np.ndarray:
    marks = own.copy()
    for component in range(len(bounds) - 1):
        union = np.uint8(0)
        for place in range(bounds[component], bounds[component + 1]):
            state = states[place]
            union |= marks[state]
            if leaves[state]:
                for entry in entries(offsets, state):
                    union |= marks[np.uint32(destinations[entry])]
        for place in range(bounds[component], bounds[component + 1]):
            marks[states[place]] = union
    return marks
