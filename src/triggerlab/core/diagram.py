"""Sets of grammars as multi-valued decision diagrams (Bryant 1986), in flat arrays."""

from typing import NamedTuple

import numpy as np

from triggerlab.support.arrays import Array

EMPTY, END = 0, 1  # the two terminal nodes: no grammar, and every grammar that gets this far


class Diagram(NamedTuple):
    """Some sets that share their nodes. A path tests parameters in their order, and skips those that do not matter."""

    roots: Array  # a node for each set
    parameter: Array  # the one that each node tests; for the terminals, the number of parameters
    children: Array  # nodes x (most values + 1): where each value leads, or EMPTY. The last column is for SUSPENDED

    def children_at(self, nodes: Array, parameter: int, values: int) -> Array:
        """Where each value of a parameter leads from these nodes, with a last column for SUSPENDED."""
        if len(nodes) > len(self.parameter):  # many are then the same
            return self.children_at(np.arange(len(self.parameter), dtype=nodes.dtype), parameter, values).take(nodes, 0)
        tested = self.parameter[nodes] == parameter
        children = self.children[nodes[:, None], [*range(values), -1]]
        return np.where(tested[:, None], children, nodes[:, None])


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The different rows of a table, and which of them each row is. It is quicker than `np.unique` for that."""
    order = np.lexsort(rows.T[::-1])
    ordered = rows[order]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    which = np.empty(len(rows), np.int64)
    which[order] = is_new.cumsum() - 1
    return ordered[is_new], which
