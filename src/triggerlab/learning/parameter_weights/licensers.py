"""For each form, the draws that give a grammar which licenses it, as a small diagram of choices.

It is the product of the form's licensers and the legal settings, less every node whose choice makes no difference.
A form of CoLAG has hundreds of licensers, but its diagram has only a few dozen edges.
"""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram, distinct_rows
from triggerlab.learning.parameter_weights.choices import ROOT, Choices
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.errors import TooLargeError

PARENT, CHILD, CHOICE, VALUE = range(4)
MOST_PAIRS = 50_000_000
_NOWHERE = -1


class LicenserEdges(NamedTuple):
    """Forms with the same licensers share a stretch of the edges, which runs from the end up to the root."""

    first: Array  # for each form. Where every grammar or none licenses it, it has no edges
    end: Array
    edges: Array  # a row each, a node's together. Indexing by unsigned numbers is quicker
    nodes: int


def licenser_edges(licensers: Diagram, choices: Choices) -> LicenserEdges:
    roots, which = np.unique(licensers.roots, return_inverse=True)
    product = _reduce(choices, *_pair_nodes(licensers._replace(roots=roots), choices))
    owners, edges = _edges_below_roots(product, choices)
    offsets = offsets_of(np.bincount(owners, minlength=len(roots)))
    edges = edges[np.lexsort((edges[:, PARENT], owners))].astype(np.uint32)
    return LicenserEdges(offsets[which], offsets[which + 1], edges, len(product.choice))


class _Level(NamedTuple):
    """One parameter's pairs, each of a node of the licensers and a node of the legal settings."""

    choice: Array
    links: Array  # pairs x values: the pair of the next level that each leads to


class _Product(NamedTuple):
    roots: Array
    choice: Array  # for each node. A node's children have lower numbers
    children: Array


def _pair_nodes(licensers: Diagram, choices: Choices) -> tuple[list[_Level], Array]:
    """Follow both diagrams from their roots down. Also gives the terminal of each pair at the bottom."""
    levels = []
    own, legal = licensers.roots, np.full(len(licensers.roots), ROOT)
    for parameter in range(len(choices.first_node) - 1):
        count = choices.sizes[parameter]
        following = licensers.children_at(own, parameter, count)
        suspended = choices.suspended[legal, None]
        own_next = np.where(suspended, following[:, -1:], following[:, :-1])
        legal_next = choices.children[legal, :count]
        leads_on = (own_next != EMPTY) & (legal_next != EMPTY)

        pairs, which = distinct_rows(np.column_stack([own_next[leads_on], legal_next[leads_on]]))
        links = np.full((len(own), choices.values.shape[1]), _NOWHERE)
        links[:, :count][leads_on] = which
        levels.append(_Level(choices.choice_at[legal], links))
        own, legal = pairs.T
        if len(own) + sum(len(level.choice) for level in levels) > MOST_PAIRS:
            raise TooLargeError(
                f"Drawing these parameters in their order takes a diagram of over {MOST_PAIRS:,} nodes, which is the "
                "limit. Declare each parameter next to those that it depends on, or give an --input with fewer forms."
            )
    return levels, own


def _reduce(choices: Choices, levels: list[_Level], nodes: Array) -> _Product:
    """From the bottom up, skip each pair whose open values all lead to one node, and merge the equal ones."""
    width = choices.values.shape[1]
    rows, made = [np.zeros((END + 1, 1 + width), int)], END + 1
    for choice, links in reversed(levels):
        children = np.append(nodes, EMPTY)[links]
        in_order = np.take_along_axis(children, choices.values[choice], axis=1)
        is_open = np.arange(width) < choices.sizes[choice, None]
        matters = ((in_order != in_order[:, :1]) & is_open).any(axis=1)

        distinct, which = distinct_rows(np.column_stack([choice, children])[matters])
        nodes = in_order[:, 0].copy()
        nodes[matters] = made + which
        rows.append(distinct)
        made += len(distinct)
    table = np.vstack(rows)
    return _Product(nodes, table[:, 0], table[:, 1:])


def _edges_below_roots(product: _Product, choices: Choices) -> tuple[Array, Array]:
    """Every edge that each root can reach, and the position of that root."""
    parameter_of = choices.parameter_of[product.choice].astype(int)
    parameter_of[: END + 1] = _NOWHERE
    waiting = np.column_stack([np.arange(len(product.roots)), product.roots])
    owners, edges = [], []
    for parameter in range(len(choices.first_node) - 1):
        level = parameter_of[waiting[:, 1]]
        owner, parent = distinct_rows(waiting[level == parameter])[0].T
        row, value = np.nonzero(product.children[parent])
        owner, parent = owner[row], parent[row]
        child = product.children[parent, value]
        owners.append(owner)
        edges.append(np.column_stack([parent, child, product.choice[parent], value]))
        waiting = np.vstack([waiting[level > parameter], np.column_stack([owner, child])])
    return np.concatenate(owners), np.vstack(edges)
