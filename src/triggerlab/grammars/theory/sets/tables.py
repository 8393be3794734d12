"""A theory's legal grammars as a table, and sets of them as its columns.

Few settings are held as the bits of an integer, which needs no library to be loaded. More take decision diagrams.
"""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np
from scipy.sparse import csc_array

from triggerlab.core.diagram import EMPTY
from triggerlab.grammars.theory.conditions import And, GrammarSet, Universe
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.arrays import Array, offsets_of
from triggerlab.support.caching import cached_property

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars
    from triggerlab.grammars.theory.sets.hidden import HiddenValues

MOST_BITS = 2**13
_ENTRIES_AT_ONCE = 2**22

Set = TypeVar("Set", bound=GrammarSet)


class GrammarTable(Protocol[Set]):
    @property
    def universe(self) -> Universe[Set]: ...

    @property
    def legal(self) -> Set: ...

    @property
    def nothing(self) -> Set: ...

    def count(self, grammars: Set) -> int: ...

    @property
    def settings(self) -> Array:
        """The legal grammars, in the order of their values. Ask for it only if they are few enough."""

    def columns(self, sets: Sequence[Set]) -> csc_array:
        """Grammars x sets."""

    def any_legal(self, grammars: Set) -> bool: ...

    def attested_values(self) -> list[set[int]]:
        """For each parameter, the values that some legal grammar has."""


def fits_in_bits(theory: WrittenTheory) -> bool:
    return prod(len(theory.values_of(parameter)) for parameter in range(len(theory.parameters))) <= MOST_BITS


class BitTable:
    """Bit k of a set stands for row k of `settings`."""

    def __init__(self, theory: WrittenTheory, settings: Array | None = None) -> None:
        """By default it has all the legal grammars."""
        if settings is None:
            values = map(theory.values_of, range(len(theory.parameters)))
            self._use(np.array(list(product(*values)), np.int16))
            settings = self.settings[self.members(And.of(theory.legality()).within(self))]
        self._use(settings)
        self.universe, self.legal, self.nothing = self, self.everything, 0

    def _use(self, settings: Array) -> None:
        self.settings, self.everything = settings, 2 ** len(settings) - 1

    def having(self, parameter: int, value: int) -> int:
        return int.from_bytes(np.packbits(self.settings[:, parameter] == value, bitorder="little").tobytes(), "little")

    def tidy(self) -> None:
        pass

    def count(self, grammars: int) -> int:
        return grammars.bit_count()

    def any_legal(self, grammars: int) -> bool:
        return bool(self.legal & grammars)

    def attested_values(self) -> list[set[int]]:
        return [set(column) for column in self.settings.T.tolist()]

    def members(self, grammars: int) -> Array:
        packed = np.frombuffer(grammars.to_bytes(-(-len(self.settings) // 8), "little"), np.uint8)
        return np.flatnonzero(np.unpackbits(packed, bitorder="little"))

    def columns(self, sets: Sequence[int]) -> csc_array:
        members = list(map(self.members, sets))
        return _columns(members, [len(each) for each in members], len(self.settings))


class DiagramTable:
    """Whether any grammar is legal is asked with hidden values, in which a hierarchy's diagrams are far smaller."""

    def __init__(self, hidden: "HiddenValues") -> None:
        self._hidden, sets = hidden, hidden.sets
        self.universe, self.legal, self.nothing = sets, sets.legal, sets.nothing
        self.count = sets.count

    @cached_property
    def settings(self) -> Array:
        return self._unfolded[0]

    def any_legal(self, grammars: "Grammars") -> bool:
        self._hidden.tidy()
        return (self._hidden.read(grammars) & self._hidden.legal).satisfiable()

    def attested_values(self) -> list[set[int]]:
        sets = self.universe
        return [
            {value for value in values if self.any_legal(sets.having(parameter, value))}
            for parameter, values in enumerate(sets.values)
        ]

    def columns(self, sets: "Sequence[Grammars]") -> csc_array:
        """Every path through each set's diagram is followed, in step with the same path through the legal grammars."""
        from triggerlab.grammars.theory.sets.flat import flattened

        settings, next_rows, final_rows = self._unfolded
        diagram, sizes = flattened(self.universe, sets), [self.count(each) for each in sets]
        batch_of = np.cumsum(sizes) // _ENTRIES_AT_ONCE
        members = []
        for batch in np.unique(batch_of):
            nodes = diagram.roots[batch_of == batch]
            rows = np.zeros(len(nodes), np.int32)
            for parameter, next_row in zip(self.universe.order, next_rows):
                children = diagram.children_at(nodes, parameter, next_row.shape[1] - 1)
                following = next_row[rows]
                taken = (children != EMPTY) & (following >= 0)
                nodes, rows = children[taken], following[taken]
            members.append(final_rows[rows])
        return _columns(members, sizes, len(settings))

    @cached_property
    def _unfolded(self) -> tuple[Array, list[Array], Array]:
        """The legal grammars as a trie: their settings, each level's rows by value, and each leaf's grammar."""
        from triggerlab.grammars.theory.sets.flat import flattened

        sets = self.universe
        diagram = flattened(sets, [self.legal])
        nodes, next_rows = diagram.roots, []
        for parameter in sets.order:
            values = len(sets.theory.parameters[parameter].values)
            children = diagram.children_at(nodes, parameter, values)
            taken = children != EMPTY
            taken[:, values] &= len(sets.values[parameter]) > values
            next_rows.append(np.where(taken, taken.cumsum(dtype=np.int32).reshape(taken.shape) - 1, -1))
            nodes = children[taken]
        codes = np.empty((len(sets.order), len(nodes)), np.int16)
        rows = np.arange(len(nodes))
        for parameter, next_row in zip(sets.order[::-1], next_rows[::-1]):
            parents, columns = np.nonzero(next_row >= 0)
            codes[parameter], rows = columns[rows], parents[rows]
        order = np.lexsort(codes[::-1])
        for parameter, values_of in enumerate(sets.values):
            codes[parameter] = np.array(values_of)[codes[parameter]]
        return np.ascontiguousarray(codes.T[order]), next_rows, np.argsort(order).astype(np.int32)


def _columns(members: list[Array], sizes: list[int], grammars: int) -> csc_array:
    rows = np.concatenate(members, dtype=np.int32)
    offsets = offsets_of(np.array(sizes)).astype(np.int32)
    return csc_array((np.ones(len(rows), bool), rows, offsets), shape=(grammars, len(sizes)))
