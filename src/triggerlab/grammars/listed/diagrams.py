"""A listed space's grammars, and the licensers of its forms, as decision diagrams."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.diagram import EMPTY, END, Diagram, distinct_rows
from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.space import MOST_GRAMMARS, Space
from triggerlab.support.arrays import Array, Mask, first_equal, rows_of
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.errors import TooLargeError


class Paths(NamedTuple):
    """Every way to choose a grammar's values in the parameters' order, sorted.

    On a path, a parameter is suspended only if the earlier values already imply that. A grammar in which a later
    value suspends it has a path for each of its values.
    """

    settings: Array
    grammar: Array


@cached_on_owner(keep=1)
def paths_of(space: Space) -> Paths:
    settings, grammar = space.settings, np.arange(len(space), dtype=np.int32)
    for parameter in np.flatnonzero((settings == SUSPENDED).any(axis=0)).tolist():
        values = len(space.parameters[parameter].values)
        too_early = _suspended_by_later_values(settings, parameter)
        if len(settings) + too_early.sum() * (values - 1) > 4 * MOST_GRAMMARS:
            raise TooLargeError(
                f"In {space.name}, too many parameters are suspended by later ones to draw them in order. "
                "Put each parameter after those that it depends on."
            )
        copies = np.where(too_early, values, 1)
        settings, grammar = settings.repeat(copies, axis=0), grammar.repeat(copies)
        settings[too_early.repeat(copies), parameter] = np.tile(np.arange(values), too_early.sum())
    order = np.lexsort(settings.T[::-1])
    return Paths(np.ascontiguousarray(settings[order]), grammar[order])


def _suspended_by_later_values(settings: Array, parameter: int) -> Mask:
    """The rows that suspend a parameter, though another row with the same earlier values does not."""
    suspended = settings[:, parameter] == SUSPENDED
    prefix = distinct_rows(settings[:, :parameter])[1] if parameter else np.zeros(len(settings), int)
    return suspended & np.isin(prefix, prefix[~suspended])


@cached_on_owner(keep=1)
def legal_diagram(space: Space) -> Diagram:
    count = len(paths_of(space).grammar)
    return _diagram_of(space, paths_of(space).settings, np.array([0, count]), np.arange(count))


@cached_on_owner(keep=1)  # under noise, every target hears the same forms
def licenser_diagram(space: Space, forms: Array, strict: bool) -> Diagram:
    """If `strict`, each grammar has the one path of its setting."""
    order = np.lexsort(space.settings.T[::-1]) if strict else None
    every = paths_of(space) if order is None else Paths(space.settings[order], order)
    licensers = space.by_form[:, forms]
    distinct, which = np.unique(first_equal(licensers.indptr, licensers.indices), return_inverse=True)
    paths = licensers[:, distinct][every.grammar].sorted_indices()
    diagram = _diagram_of(space, every.settings, paths.indptr, paths.indices)
    return diagram._replace(roots=diagram.roots[which])


def _diagram_of(space: Space, settings: Array, offsets: Array, paths: Array) -> Diagram:
    """Set k has paths[offsets[k] : offsets[k + 1]], rising. They are merged from the last parameter to the first."""
    count = len(space.parameters)
    width = max(len(parameter.values) for parameter in space.parameters) + 1
    first_difference = np.append(0, (settings[1:] != settings[:-1]).argmax(axis=1))
    tested, children = [np.full(2, count)], [np.full((2, width), EMPTY, np.int32)]

    owner, node, made = rows_of(offsets), np.full(len(paths), END), 2
    for parameter in reversed(range(count)):
        prefix = np.cumsum(first_difference < parameter)[paths]
        is_first = (np.diff(owner, prepend=-1) != 0) | (np.diff(prefix, prepend=-1) != 0)
        rows = np.full((is_first.sum(), width), EMPTY, np.int32)
        rows[is_first.cumsum() - 1, settings[paths, parameter]] = node
        distinct, which = distinct_rows(rows)
        tested.append(np.full(len(distinct), parameter))
        children.append(distinct)
        owner, paths, node = owner[is_first], paths[is_first], made + which
        made += len(distinct)

    roots = np.full(len(offsets) - 1, EMPTY)
    roots[owner] = node
    return Diagram(roots, np.concatenate(tested), np.concatenate(children))
