"""The values on which a form's licensers agree, given some values. It is read off their decision diagram."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram, distinct_rows
from triggerlab.support.arrays import Array, offsets_of

UNSET = -1
_DISPUTED = -2


class Search(NamedTuple):
    """For each node, under the values given."""

    leads_to_end: Array
    is_reached: Array


class Agreement(NamedTuple):
    class_of: Array  # for each form. Those of one class have the same licensers
    offsets: Array  # of each class's nodes, which begin with its root and follow the parameters' order
    nodes: Array
    diagram: Diagram

    def find(self, heard_class: int, values: Array, search: Search, agreed: Array) -> bool:
        """Write the agreed value of each parameter, or UNSET. Say whether any of them is new.

        A grammar that suspends a parameter agrees with any value of it.
        """
        nodes = self.nodes[self.offsets[heard_class] : self.offsets[heard_class + 1]]
        for parameter in range(len(agreed)):
            agreed[parameter] = UNSET
        if len(nodes) == 0 or not self.has_candidates(nodes, values, search):
            return False
        self.collect_values(nodes, values, search, agreed)
        is_new = False
        for parameter in range(len(agreed)):
            agreed[parameter] = max(agreed[parameter], UNSET)
            is_new |= values[parameter] == UNSET and agreed[parameter] != UNSET
        return is_new

    def has_candidates(self, nodes: Array, values: Array, search: Search) -> bool:
        for place in range(len(nodes) - 1, -1, -1):
            node = nodes[place]
            search.is_reached[node] = search.leads_to_end[node] = False
            for value in range(self.diagram.children.shape[1]):
                search.leads_to_end[node] |= self.is_open(node, value, values, search)
        return search.leads_to_end[nodes[0]]

    def collect_values(self, nodes: Array, values: Array, search: Search, agreed: Array) -> None:
        tested, suspended = self.diagram.parameter, self.diagram.children.shape[1] - 1
        search.is_reached[nodes[0]] = True
        for skipped in range(tested[nodes[0]]):
            agreed[skipped] = _DISPUTED
        for node in nodes:
            parameter = tested[node]
            for value in range(suspended + 1 if search.is_reached[node] else 0):
                if self.is_open(node, value, values, search):
                    child = self.diagram.children[node, value]
                    search.is_reached[child] = True
                    if value != suspended:
                        agreed[parameter] = value if agreed[parameter] in (UNSET, value) else _DISPUTED
                    for skipped in range(parameter + 1, tested[child]):
                        agreed[skipped] = _DISPUTED

    def is_open(self, node: int, value: int, values: Array, search: Search) -> bool:
        """Whether some candidate goes this way from the node."""
        own = values[self.diagram.parameter[node]]
        allowed = own in (UNSET, value) or value == self.diagram.children.shape[1] - 1
        return allowed and search.leads_to_end[self.diagram.children[node, value]]

    def new_search(self) -> Search:
        count = len(self.diagram.parameter)
        return Search(np.arange(count) == END, np.zeros(count, bool))


def agreement_in(licensers: Diagram) -> Agreement:
    roots, class_of = np.unique(licensers.roots, return_inverse=True)
    waiting = np.column_stack([np.arange(len(roots)), roots])  # rows of a class and a node
    found = [waiting[:0]]
    for parameter in range(licensers.parameter[END]):
        level = licensers.parameter[waiting[:, 1]]
        if (level == parameter).any():
            owner, node = (pairs := distinct_rows(waiting[level == parameter])[0]).T
            found.append(pairs)
            row, value = np.nonzero(licensers.children[node] != EMPTY)
            below = np.column_stack([owner[row], licensers.children[node[row], value]])
            waiting = np.vstack([waiting[level > parameter], below])
    owners, nodes = np.vstack(found).T
    offsets = offsets_of(np.bincount(owners, minlength=len(roots)))
    return Agreement(class_of.astype(np.uint32), offsets, nodes[np.argsort(owners, kind="stable")], licensers)
