"""A listed space as a rule sees it. A grammar is a row that holds its number."""

from typing import NamedTuple

import numpy as np

from triggerlab.core.compiled import same_grammar
from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.genes import Genes, genes_of, next_fit, splice
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, Mask, has_bit
from triggerlab.support.streams import below, uniform


class CompiledList(NamedTuple):
    """The methods are those of `core.compiled.CompiledSpace`."""

    width: int
    forms: Array
    bits: Array  # grammars x words: which of `forms` each licenses
    starts: Array
    goal: Mask
    move_offsets: Array
    move_to: Array
    move_bounds: Array  # a move is made if a uniform number is below its bound, and below no earlier one
    licenser_offsets: Array
    licensers: Array
    frozen: Array  # grammars x frozen parameters
    gene_count: int
    genes: Genes

    def blank_workspace(self) -> Array:
        return np.zeros(self.gene_count, np.int32)

    def draw_start(self, stream: Array, out: Array) -> None:
        out[0] = self.starts[below(stream, len(self.starts))]

    def licenses(self, grammar: Array, form: int) -> bool:
        return has_bit(self.bits[np.uint32(grammar[0])], form)

    def succeeds(self, grammar: Array) -> bool:
        return self.goal[grammar[0]]

    def propose_move(self, grammar: Array, stream: Array, workspace: Array, out: Array) -> bool:
        first = self.move_offsets[grammar[0]]
        end = self.move_offsets[grammar[0] + 1]
        spot = uniform(stream)
        move = first
        for entry in range(first, end):
            move += self.move_bounds[np.uint64(entry)] <= spot
        if move < end:
            out[0] = self.move_to[move]
        return move < end

    def propose_other(self, grammar: Array, stream: Array, out: Array) -> bool:
        other = below(stream, len(self.goal) - 1)
        out[0] = other + (other >= grammar[0])
        return len(self.goal) > 1

    def propose_licenser(self, form: int, stream: Array, out: Array) -> bool:
        first = self.licenser_offsets[self.forms[form]]
        end = self.licenser_offsets[self.forms[form] + 1]
        if first < end:
            out[0] = self.licensers[first + below(stream, end - first)]
        return first < end

    def changes_frozen(self, grammar: Array, other: Array) -> bool:
        for parameter in range(self.frozen.shape[1]):
            before = self.frozen[grammar[0], parameter]
            after = self.frozen[other[0], parameter]
            if before != after and before != SUSPENDED and after != SUSPENDED:
                return True
        return False

    def cross(self, head: Array, tail: Array, cut: int, stream: Array, workspace: Array, out: Array) -> None:
        genes, child = self.genes, workspace
        splice(genes.strings[head[0]], genes.strings[tail[0]], cut, genes.are_orders, child)
        # Parents are mostly close kin, whose child is one of them again.
        out[0] = tail[0] if same_grammar(child, genes.strings[tail[0]]) else head[0]
        if same_grammar(child, genes.strings[out[0]]):
            return
        # A child that needs a value which its parent had suspended fits several grammars, and becomes any of them.
        fits = 0
        row = next_fit(genes, child, 0)
        while row >= 0:
            fits += 1
            if fits == 1 or below(stream, fits) == 0:
                out[0] = genes.grammar[row]
            row = next_fit(genes, child, row + 1)


def compiled_list(
    space: Space, forms: Array, bits: Array, starts: Mask, goal: Mask, *, frozen: list[int], crossing: bool
) -> CompiledList:
    genes = space.genes if crossing else genes_of(space.settings[:1])
    return CompiledList(
        width=1,
        forms=np.asarray(forms, np.int32),
        bits=bits,
        starts=np.flatnonzero(starts),
        goal=goal,
        move_offsets=space.moves.offsets,
        move_to=np.asarray(space.moves.to, np.int32),
        move_bounds=_running_totals(space.moves.offsets, 1 / space.moves.odds),
        licenser_offsets=np.asarray(space.by_form.indptr, np.int32),
        licensers=np.asarray(space.by_form.indices, np.int32),
        frozen=np.array(space.settings[:, frozen], np.int16, order="C"),
        gene_count=genes.strings.shape[1],
        genes=genes,
    )


def _running_totals(offsets: Array, chances: Array) -> Array:
    """Within each row. One sum over all the rows would lose digits."""
    counts = np.diff(offsets)
    for place in range(1, counts.max()):
        entries = offsets[:-1][counts > place] + place
        chances[entries] += chances[entries - 1]
    return chances
