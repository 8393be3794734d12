"""Grammars as strings that can be cut and joined, and the way back from a string to the grammars that it fits."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.parameters import SUSPENDED
from triggerlab.support.arrays import Array
from triggerlab.support.kernels import inlined


class Genes(NamedTuple):
    """The grammars' strings, with a trie over them: the rows of `sorted`, whose equal beginnings stand together."""

    strings: Array  # grammars x places
    are_orders: bool  # whether each string is an order of the same items, rather than a value for each place
    grammar: Array  # of each sorted row
    sorted: Array
    shared: Array  # for each sorted row, and one more: how many places it has in common with the one before
    past: Array  # sorted rows x places: the next row that differs at this place or an earlier one


def genes_of(strings: Array, *, are_orders: bool = False) -> Genes:
    strings = np.array(strings, np.int32, order="C")
    order = np.lexsort(strings.T[::-1])
    rows = strings[order]
    shared = np.r_[0, (rows[1:] != rows[:-1]).argmax(axis=1), 0]
    past = np.empty_like(rows)
    for place in range(rows.shape[1]):
        bounds = np.flatnonzero(shared <= place)
        past[:, place] = np.repeat(bounds[1:], np.diff(bounds))
    return Genes(strings, are_orders, order, rows, shared, past)


@inlined
def splice(head: Array, tail: Array, cut: int, are_orders: bool, child: Array) -> None:
    """Keep `head` up to the cut. Then take the rest of `tail`; or, of orders, the missing items in its order."""
    for place in range(len(child)):
        child[place] = head[place] if place < cut else tail[place]
    if are_orders:
        filled = cut
        for item in tail:
            missing = True
            for place in range(cut):
                missing &= head[place] != item
            if missing:
                child[filled] = item
                filled += 1


@inlined
def next_fit(genes: Genes, string: Array, row: int) -> int:
    """The first sorted row from `row` on that agrees with the string wherever neither is suspended, or -1.

    `row` is 0, or comes just after a fit.
    """
    place = genes.shared[row]
    while row < len(genes.sorted):
        value = genes.sorted[row, place]
        if value != string[place] and value != SUSPENDED and string[place] != SUSPENDED:
            row = genes.past[row, place]
            place = genes.shared[row]
        elif place + 1 < len(string):
            place += 1
        else:
            return row
    return -1
