"""The grammars of a set that are nearest to a setting, read off the set's diagram.

A suspended parameter matches every value, so even at distance 0 there may be more of them than could be listed. They
are counted node by node, and one is then drawn by those counts.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import copy_grammar
from triggerlab.core.diagram import EMPTY, END, Diagram
from triggerlab.core.parameters import SUSPENDED
from triggerlab.support.arrays import Array
from triggerlab.support.streams import uniform

_FAR = 2**30


class NearestSearch(NamedTuple):
    """A workspace. The set must hold only legal grammars: then a parameter that a path skips can keep its value."""

    setting: Array  # the one to be near
    distance: Array  # for each node, the fewest changes on a path from it to the end
    paths: Array  # and how many paths have so few
    searched_in: Array  # and the search that found those two out
    searches: Array  # one number: how many there have been
    stack: Array

    def count_nearest(self, diagram: Diagram, which: int, may_differ: bool) -> float:
        """How many grammars of a set are nearest. Unless they `may_differ`, only those at distance 0 count."""
        self.searches[0] += 1
        root = diagram.roots[which]
        depth = 0 if root > END else -1
        self.stack[0] = root
        while depth >= 0:  # a depth-first search, which comes to each node once
            node = self.stack[depth]
            child = self.add_up_children(diagram, node, may_differ)
            if child == EMPTY:
                self.searched_in[node] = self.searches[0]
                depth -= 1
            else:
                depth += 1
                self.stack[depth] = child
        return self.paths[root]

    def add_up_children(self, diagram: Diagram, node: int, may_differ: bool) -> int:
        """Fill in a node and give EMPTY, or else give a child that must be searched first."""
        least, paths = _FAR, 0.0
        for column in range(diagram.children.shape[1]):
            child, step = diagram.children[node, column], self.step_to(diagram, node, column)
            if step and not may_differ:
                continue
            if child > END and self.searched_in[child] != self.searches[0]:
                return child
            if self.distance[child] + step < least:
                least, paths = self.distance[child] + step, 0.0
            if self.distance[child] + step == least:
                paths += self.paths[child]
        self.distance[node], self.paths[node] = least, paths
        return EMPTY

    def draw_nearest(self, diagram: Diagram, which: int, may_differ: bool, stream: Array, out: Array) -> None:
        """One of those that have just been counted, each as likely."""
        copy_grammar(self.setting, out)
        node, last = diagram.roots[which], diagram.children.shape[1] - 1
        while node > END:
            taken, paths = 0, 0.0
            for column in range(last + 1):
                child, step = diagram.children[node, column], self.step_to(diagram, node, column)
                if (may_differ or not step) and self.distance[child] + step == self.distance[node]:
                    paths += self.paths[child]
                    if paths == self.paths[child] or uniform(stream) * paths < self.paths[child]:
                        taken = column
            out[diagram.parameter[node]] = SUSPENDED if taken == last else taken
            node = diagram.children[node, taken]

    def step_to(self, diagram: Diagram, node: int, column: int) -> int:
        """1 if this way out of the node changes the parameter, and otherwise 0."""
        value = self.setting[diagram.parameter[node]]
        return int(column != value and value != SUSPENDED and column != diagram.children.shape[1] - 1)


def new_nearest_search(diagram: Diagram, parameters: int) -> NearestSearch:
    is_end = np.arange(len(diagram.parameter)) == END
    return NearestSearch(
        setting=np.zeros(parameters, np.int32),
        distance=np.where(is_end, 0, _FAR),
        paths=is_end.astype(float),
        searched_in=np.zeros(len(is_end), np.int64),
        searches=np.zeros(1, np.int64),
        stack=np.zeros(parameters, np.int32),
    )
