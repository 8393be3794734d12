"""A theory as a rule sees it, however many grammars it has. A grammar is a row with each parameter's value."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from triggerlab.core.compiled import copy_grammar, same_grammar
from triggerlab.core.diagram import EMPTY
from triggerlab.core.parameters import SUSPENDED, default_values
from triggerlab.grammars.listed.genes import splice
from triggerlab.grammars.theory.sets.flat import Sampler, sampler_of, set_contains
from triggerlab.grammars.theory.sets.nearest import NearestSearch, new_nearest_search
from triggerlab.support.arrays import Array
from triggerlab.support.streams import below, uniform

if TYPE_CHECKING:
    from triggerlab.grammars.theory.sets.diagrams import Grammars, GrammarSets

LEGAL, STARTS, GOAL, FIRST_FORM = range(4)  # the sets of the diagram. Each form's licensers follow


class CompiledTheory(NamedTuple):
    """The methods are those of `core.compiled.CompiledSpace`."""

    width: int
    gene_count: int
    sets: Sampler
    free: Array  # the parameters that a move picks from, which are the genes too
    frozen: Array  # parameters
    defaults: Array  # a row for each parameter that has one: the parameter, and the value
    has_one_grammar: bool

    def blank_workspace(self) -> NearestSearch:
        return new_nearest_search(self.sets.diagram, self.width)

    def draw_start(self, stream: Array, out: Array) -> None:
        self.sets.draw_member(STARTS, stream, out)

    def licenses(self, grammar: Array, form: int) -> bool:
        return set_contains(self.sets.diagram, FIRST_FORM + form, grammar)

    def succeeds(self, grammar: Array) -> bool:
        return set_contains(self.sets.diagram, GOAL, grammar)

    def propose_move(self, grammar: Array, stream: Array, workspace: NearestSearch, out: Array) -> bool:
        return self.propose_change(grammar, self.free[below(stream, len(self.free))], stream, workspace, out)

    def propose_change(
        self, grammar: Array, parameter: int, stream: Array, workspace: NearestSearch, out: Array
    ) -> bool:
        """A new value may bring suspended parameters into play. They take their defaults, or else any values."""
        if grammar[parameter] == SUSPENDED:
            return False
        copy_grammar(grammar, workspace.setting)
        for row in range(len(self.defaults)):
            if grammar[self.defaults[row, 0]] == SUSPENDED:
                workspace.setting[self.defaults[row, 0]] = self.defaults[row, 1]
        neighbours = 0.0
        for value in range(self.sets.values[parameter]):
            if value != grammar[parameter]:
                workspace.setting[parameter] = value
                neighbours = self.offer_fits(neighbours, stream, workspace, out)
        return neighbours > 0

    def propose_other(self, grammar: Array, stream: Array, out: Array) -> bool:
        while not self.has_one_grammar:
            self.sets.draw_member(LEGAL, stream, out)
            if not same_grammar(grammar, out):
                return True
        return False

    def propose_licenser(self, form: int, stream: Array, out: Array) -> bool:
        if self.sets.diagram.roots[FIRST_FORM + form] == EMPTY:
            return False
        self.sets.draw_member(FIRST_FORM + form, stream, out)
        return True

    def propose_nearest(self, grammar: Array, form: int, stream: Array, workspace: NearestSearch, out: Array) -> bool:
        """A licenser with the fewest changed parameters. The space must be compiled for `parsing`."""
        copy_grammar(grammar, workspace.setting)
        if not workspace.count_nearest(self.sets.diagram, FIRST_FORM + form, True):
            return False
        workspace.draw_nearest(self.sets.diagram, FIRST_FORM + form, True, stream, out)
        return True

    def changes_frozen(self, grammar: Array, other: Array) -> bool:
        for parameter in self.frozen:
            before, after = grammar[parameter], other[parameter]
            if before != after and before != SUSPENDED and after != SUSPENDED:
                return True
        return False

    def cross(self, head: Array, tail: Array, cut: int, stream: Array, workspace: NearestSearch, out: Array) -> None:
        splice(head, tail, self.free[cut], False, workspace.setting)
        if not self.offer_fits(0.0, stream, workspace, out):
            copy_grammar(head, out)

    def offer_fits(self, earlier: float, stream: Array, workspace: NearestSearch, out: Array) -> float:
        """Add the legal grammars that fit the workspace's setting to `earlier` ones. `out` is any of them all."""
        is_legal = set_contains(self.sets.diagram, LEGAL, workspace.setting)  # and then no other grammar fits
        fits = 1.0 if is_legal else workspace.count_nearest(self.sets.diagram, LEGAL, False)
        if fits and (not earlier or uniform(stream) * (earlier + fits) < fits):
            if is_legal:
                copy_grammar(workspace.setting, out)
            else:
                workspace.draw_nearest(self.sets.diagram, LEGAL, False, stream, out)
        return earlier + fits


def compiled_theory(
    sets: "GrammarSets",
    licensers: "Sequence[Grammars]",
    starts: "Grammars",
    goal: "Grammars",
    *,
    free: list[int],
    frozen: list[int],
) -> CompiledTheory:
    return CompiledTheory(
        width=len(sets.order),
        gene_count=len(free),
        sets=sampler_of(sets, [sets.legal, starts, goal, *licensers]),
        free=np.array(free, np.int64),
        frozen=np.array(frozen, np.int64),
        defaults=np.array([*default_values(sets.theory.parameters).items()], np.int32).reshape(-1, 2),
        has_one_grammar=sets.count(sets.legal) == 1,
    )
