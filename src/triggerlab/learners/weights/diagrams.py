"""The grammars that license each form, as a reduced decision diagram (Bryant 1986).

A path from a form's root to its end chooses values, and skips the parameters that make no difference there.
A CoLAG form has hundreds of licensers, but its diagram has only a few dozen edges.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from triggerlab.learners.weights.tree import ANY, branching, tree_of
from triggerlab.spaces.listed.space import Space
from triggerlab.support.arrays import Array, Mask, offsets_of
from triggerlab.support.streams import seed_word

END = 0
PARENT, CHILD, SLOT = range(3)


class Diagrams(NamedTuple):
    """Form f has edges first_edge[f] to first_edge[f + 1], from the end up to the root.

    Its nodes are numbered on their own, from END up. Where every grammar or none licenses it, it has no edges.
    """

    first_edge: Array
    edges: Array  # a row each, a node's together; unsigned, which makes indexing by them quicker


def diagrams_of(space: Space, forms: Array) -> Diagrams:
    return _diagrams(space, forms.astype(np.int32).tobytes())


@lru_cache(maxsize=2)
def _diagrams(space: Space, packed_forms: bytes) -> Diagrams:
    """Fold each form's licensers up the tree a level at a time, merging nodes that have the same edges."""
    tree, forms = tree_of(space), np.frombuffer(packed_forms, np.int32)
    order, opens = branching(tree.slots)
    licensers = space.by_form[:, forms][order].sorted_indices()
    form, row = np.repeat(forms, np.diff(licensers.indptr)), licensers.indices
    node, nodes = np.full(len(row), END, np.int32), np.zeros(space.outside + 1, np.int32)
    edges = [np.zeros((4, 0), np.int32)]
    for level in reversed(range(len(space.parameters) if len(row) else 0)):
        prefix = opens[:, level - 1].cumsum(dtype=np.int32)[row] if level else np.zeros_like(row)
        first = np.flatnonzero(_changes(form) | _changes(prefix))
        slot, counts = tree.slots[order, level][row], np.diff(first, append=len(row))
        complete = (counts == len(space.parameters[level].values)) | (slot[first] == ANY)
        needed = ~complete | (np.minimum.reduceat(node, first) != np.maximum.reduceat(node, first))
        kept = np.repeat(needed, counts)
        below = np.stack([form[kept], node[kept], slot[kept]])
        form, row, node = form[first], row[first], node[first]
        if needed.any():
            node[needed], new_edges = _merged(below, counts[needed], nodes)
            edges.append(new_edges)
    owner, parent, child, slot = np.concatenate(edges, axis=1)
    rows = np.column_stack([parent, child, np.where(slot == ANY, tree.first_slot[-1], slot)]).astype(np.uint32)
    first_edge = offsets_of(np.bincount(owner, minlength=space.outside + 1))
    return Diagrams(first_edge, rows[np.lexsort((parent, owner))])


def _merged(edges: Array, counts: Array, nodes: Array) -> tuple[Array, Array]:
    """Number some nodes, given their edges as (form, child, slot), so that equal nodes have one number.

    Also gives the edges of the distinct ones, as (form, parent, child, slot). `nodes` counts each form's so far.
    """
    form, child, slot = edges.astype(np.int64)
    first = offsets_of(counts)[:-1]
    # A node is known by its form and a 64-bit hash of its edges.
    hashes = np.add.reduceat(seed_word(seed_word(np.uint64(0), child, 0), slot + 1, 0), first)
    ranked = np.lexsort((hashes, form[first]))
    distinct = _changes(form[first][ranked]) | _changes(hashes[ranked])
    owners = form[first][ranked[distinct]]
    numbers = nodes[owners] + 1 + np.arange(len(owners)) - owners.searchsorted(owners)
    nodes += np.bincount(owners, minlength=len(nodes)).astype(np.int32)
    node, stands = np.empty(len(first), np.int32), np.empty(len(first), bool)
    node[ranked], stands[ranked] = numbers[distinct.cumsum() - 1], distinct
    return node, np.insert(edges, 1, np.repeat(node, counts), axis=0)[:, np.repeat(stands, counts)]


def _changes(values: Array) -> Mask:
    return np.r_[True, values[1:] != values[:-1]]
