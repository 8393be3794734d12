"""Sets of grammars as binary decision diagrams (Bryant 1986), which OxiDD holds.

A parameter's value is a binary number in a few variables, and suspension is one more value. A few variables
above them all can number sets, so that one diagram holds many.
"""

import gc
import mmap
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import cached_property, reduce
from operator import and_, or_
from typing import TypeAlias

from oxidd.bdd import BDDFunction, BDDManager

from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.theory.conditions import ParameterCondition, Setting, Universe
from triggerlab.grammars.theory.limits import MOST_NODES, too_tangled, within_node_limit
from triggerlab.grammars.theory.sets.order import diagram_order
from triggerlab.grammars.theory.written import WrittenTheory
from triggerlab.support.caching import CacheOwner
from triggerlab.support.interrupts import stop_if_abandoned

_CACHE_ENTRIES = 2**18
_STACK_BYTES = 2**25  # for a manager's thread. OxiDD's own 1 GiB soon fills a job's address space on a cluster
_BYTES_A_NODE = 32  # twice what a manager reserves for one, which leaves room for its threads
_INDEX_BITS = (MOST_NODES - 1).bit_length()  # there cannot be more sets than nodes

Grammars: TypeAlias = BDDFunction  # a set of them: & intersects, | unites and ~ complements


class GrammarSets(CacheOwner):
    """One theory's diagrams. They cannot be pickled: another process makes its own."""

    def __init__(self, theory: WrittenTheory, order: Sequence[int] | None = None) -> None:
        self.theory = theory
        self.order = list(order or diagram_order(theory))
        self.values = [theory.values_of(parameter) for parameter in range(len(theory.parameters))]
        self.manager = _new_manager()
        self.everything, self.nothing = self.manager.true(), self.manager.false()
        self._index = self.manager.add_vars(_INDEX_BITS)
        self.variables: dict[int, range] = {}
        self.spare: dict[int, range] = {}  # for the value that it takes next, where there is a choice
        for parameter in self.order:
            self._add_variables(parameter)
        self.parameter_of = {variable: parameter for parameter in self.order for variable in self.variables[parameter]}
        self._having = {
            (parameter, value): self.spelling(self.variables[parameter], code)
            for parameter in self.order
            for code, value in enumerate(self.values[parameter])
        }
        self._tidy_at = MOST_NODES // 16

    def _add_variables(self, parameter: int) -> None:
        bits, value_bits = bits_for(self.values[parameter]), bits_for(self.theory.parameters[parameter].values)
        if value_bits == 1:
            self.variables[parameter], self.spare[parameter] = self.manager.add_vars(bits), range(0)
        else:
            added = self.manager.add_vars(2 * bits)
            self.variables[parameter], self.spare[parameter] = added[::2], added[1::2][-value_bits:]

    # Making sets

    def having(self, parameter: int, value: int) -> Grammars:
        return self._having.get((parameter, value), self.nothing)

    def spelling(self, variables: range, number: int) -> Grammars:
        """The settings in which these variables spell a number, most significant first."""
        literals = (
            self.manager.var(variable) if number >> bit & 1 else self.manager.not_var(variable)
            for bit, variable in enumerate(reversed(variables))
        )
        return self.intersection(literals)

    @cached_property
    @within_node_limit
    def legal(self) -> Grammars:
        return self.meeting(self.theory.legality(), self)

    def meeting(self, demands: Iterable[ParameterCondition], universe: Universe[Grammars]) -> Grammars:
        """The settings that meet them all. They are joined from the bottom up, which keeps the diagrams small."""
        place = {parameter: place for place, parameter in enumerate(self.order)}
        top_down = sorted(demands, key=lambda demand: min(map(place.__getitem__, demand.mentioned())))
        settings = self.everything
        for demand in reversed(top_down):
            settings &= demand.within(universe)
            self.tidy()
        return settings

    def only(self, setting: Sequence[int]) -> Grammars:
        return self.intersection(self.having(parameter, setting[parameter]) for parameter in reversed(self.order))

    def fitting(self, fixed: Mapping[int, int]) -> Grammars:
        """The legal grammars that have these values of these parameters, or suspend them."""
        return self.legal & self.intersection(self.matching(parameter, value) for parameter, value in fixed.items())

    def matching(self, parameter: int, value: int) -> Grammars:
        return self.having(parameter, value) | self.having(parameter, SUSPENDED)

    def union(self, sets: Iterable[Grammars]) -> Grammars:
        """Joined in pairs, so that a large result is not gone through once for each small part."""
        parts = list(dict.fromkeys(sets)) or [self.nothing]
        while len(parts) > 1:
            parts = [reduce(or_, parts[first : first + 2]) for first in range(0, len(parts), 2)]
        return parts[0]

    def intersection(self, sets: Iterable[Grammars]) -> Grammars:
        return reduce(and_, sets, self.everything)

    def variables_of(self, parameters: Iterable[int]) -> Grammars:
        """What `exists` and `forall` take, to range over these parameters."""
        return self.cube(variable for parameter in parameters for variable in self.variables[parameter])

    def cube(self, variables: Iterable[int]) -> Grammars:
        return self.intersection(map(self.manager.var, sorted(variables, reverse=True)))

    # Many sets in one diagram, so that one operation serves them all

    def indexed(self, sets: Sequence[Grammars]) -> Grammars:
        """Each set under its number. `exists(any_index)` gives their union."""
        parts = list(sets) or [self.nothing]
        for variable in map(self.manager.var, reversed(self._index)):
            parts = [*map(variable.ite, parts[1::2], parts[::2]), *parts[len(parts) // 2 * 2 :]]
        return parts[0]

    @cached_property
    def any_index(self) -> Grammars:
        return self.cube(self._index)

    def unindexed(self, indexed: Grammars, count: int) -> list[Grammars]:
        return _cofactors(indexed, self._index[_INDEX_BITS - bits_for(range(count)) :])[:count]

    # Looking at sets. Those that are counted or listed must hold only legal grammars.

    def count(self, grammars: Grammars) -> int:
        variables = self.manager.num_vars()
        return grammars.sat_count(variables) >> variables - len(self.parameter_of)

    def contains(self, grammars: Grammars, setting: Sequence[int]) -> bool:
        return (grammars & self.only(setting)).satisfiable()

    def first(self, grammars: Grammars) -> Setting:
        """One grammar of a set that is not empty, with first values wherever it can have them."""
        return next(self.each(grammars))

    def each(self, grammars: Grammars) -> Iterator[Setting]:
        setting = [0] * len(self.order)

        def below(node: Grammars, place: int) -> Iterator[Setting]:
            if place == len(self.order):
                yield tuple(setting)
                return
            parameter = self.order[place]
            for value, child in zip(self.values[parameter], self.branches(node, parameter)):
                if child.satisfiable():
                    setting[parameter] = value
                    yield from below(child, place + 1)

        return below(grammars, 0)

    def top_parameter(self, node: Grammars) -> int:
        """The first parameter that a diagram tests. It must test one."""
        variable = node.node_var()
        assert variable is not None
        return self.parameter_of[variable]

    def branches(self, node: Grammars, parameter: int) -> list[Grammars]:
        """What is left of a diagram under each value of a parameter. It must test no earlier one."""
        return _cofactors(node, self.variables[parameter])[: len(self.values[parameter])]

    def tidy(self) -> None:
        """Free the nodes that no set uses, if there are many. Long loops call it, so that only live sets count."""
        stop_if_abandoned()
        if self.manager.approx_num_inner_nodes() > self._tidy_at:
            self.free_nodes()

    def free_nodes(self) -> None:
        self.manager.gc()
        live = self.manager.num_inner_nodes()
        if live > MOST_NODES // 2:
            raise too_tangled()
        self._tidy_at = live + max(live // 2, MOST_NODES // 16)


def bits_for(values: Sized) -> int:
    return (len(values) - 1).bit_length()


def _cofactors(node: Grammars, variables: range) -> list[Grammars]:
    """What is left of a diagram under each number that its first variables can spell."""
    nodes = [node]
    for variable in variables:
        halves: list[Grammars] = []
        for part in nodes:
            cofactors = part.cofactors() if part.node_var() == variable else None
            halves.extend(cofactors[::-1] if cofactors else (part, part))
        nodes = halves
    return nodes


def _new_manager() -> BDDManager:
    """OxiDD ends the whole process if it cannot reserve its memory, so we first see that it can."""
    os.environ.setdefault("OXIDD_STACK_SIZE", str(_STACK_BYTES))
    if not _has_room():
        gc.collect()  # managers that are no longer used may be waiting in cycles
        if not _has_room():
            raise MemoryError("There is no room for a theory's decision diagrams.")
    return BDDManager(MOST_NODES, _CACHE_ENTRIES, 1)


def _has_room() -> bool:
    try:
        mmap.mmap(-1, MOST_NODES * _BYTES_A_NODE + _STACK_BYTES).close()
    except OSError:
        return False
    return True
