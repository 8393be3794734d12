"""The walk through a space whose grammars are listed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from triggerlab.core import compiled as walks
from triggerlab.core.compiled import same_grammar
from triggerlab.core.guards import bits_in, heard_bits
from triggerlab.core.parameters import SUSPENDED, find_parameter
from triggerlab.spaces.listed.genes import Genes, genes_of, next_fit, splice
from triggerlab.spaces.listed.scenario import ListedScenario
from triggerlab.support.alias_tables import AliasTables, alias_table
from triggerlab.support.arrays import Array, Mask, has_bit
from triggerlab.support.streams import below, uniform


class ListedWalk(NamedTuple):
    forms: Array
    heard: AliasTables
    bits: Array  # grammars x words: which of `forms` each licenses
    starts: Array
    goal: Mask
    move_offsets: Array
    move_to: Array
    move_bounds: Array  # a move is made if a uniform number is below its bound, and below no earlier one
    licenser_offsets: Array
    licensers: Array
    frozen: Array  # grammars x frozen parameters
    genes: Genes


def listed_walk(scenario: ListedScenario, hear: Array | None, *, freeze: Sequence[str], crossing: bool) -> ListedWalk:
    """`hear` gives forms to be heard in turn. The genes are worked out only for a learner that is `crossing`."""
    space, heard, moves = scenario.space, scenario.environment, scenario.space.moves
    forms = heard.forms if hear is None else hear
    frozen = [find_parameter(space.parameters, name) for name in freeze]
    return ListedWalk(
        forms=np.asarray(forms, np.int32),
        heard=alias_table(heard.chances),
        bits=bits_in(heard, space.by_form) if hear is None else heard_bits(space.by_form, forms),
        starts=np.flatnonzero(scenario.starts),
        goal=scenario.goal,
        move_offsets=moves.offsets,
        move_to=np.asarray(moves.to, np.int32),
        move_bounds=_running_totals(moves.offsets, 1 / moves.odds),
        licenser_offsets=np.asarray(space.by_form.indptr, np.int32),
        licensers=np.asarray(space.by_form.indices, np.int32),
        frozen=np.array(space.settings[:, frozen], np.int16, order="C"),
        genes=space.genes if crossing else genes_of(space.settings[:1]),
    )


def _running_totals(offsets: Array, chances: Array) -> Array:
    """Within each row. One sum over all the rows would lose digits."""
    counts = np.diff(offsets)
    for place in range(1, counts.max()):
        entries = offsets[:-1][counts > place] + place
        chances[entries] += chances[entries - 1]
    return chances


@walks.draw_start.register(ListedWalk)
def _draw_start(walk: ListedWalk, stream: Array, out: Array) -> None:
    out[0] = walk.starts[below(stream, len(walk.starts))]


@walks.licenses.register(ListedWalk)
def _licenses(walk: ListedWalk, grammar: Array, form: int) -> bool:
    return has_bit(walk.bits[np.uint32(grammar[0])], form)


@walks.succeeds.register(ListedWalk)
def _succeeds(walk: ListedWalk, grammar: Array) -> bool:
    return walk.goal[grammar[0]]


@walks.propose_move.register(ListedWalk)
def _propose_move(walk: ListedWalk, stream: Array, grammar: Array, out: Array) -> bool:
    first, end, spot = walk.move_offsets[grammar[0]], walk.move_offsets[grammar[0] + 1], uniform(stream)
    move = first
    for entry in range(first, end):
        move += walk.move_bounds[np.uint64(entry)] <= spot
    if move < end:
        out[0] = walk.move_to[move]
    return move < end


@walks.propose_other.register(ListedWalk)
def _propose_other(walk: ListedWalk, stream: Array, grammar: Array, out: Array) -> bool:
    other = below(stream, len(walk.goal) - 1)
    out[0] = other + (other >= grammar[0])
    return len(walk.goal) > 1


@walks.propose_licenser.register(ListedWalk)
def _propose_licenser(walk: ListedWalk, stream: Array, form: int, out: Array) -> bool:
    first, end = walk.licenser_offsets[walk.forms[form]], walk.licenser_offsets[walk.forms[form] + 1]
    if first < end:
        out[0] = walk.licensers[first + below(stream, end - first)]
    return first < end


@walks.thaws.register(ListedWalk)
def _thaws(walk: ListedWalk, grammar: Array, other: Array) -> bool:
    for parameter in range(walk.frozen.shape[1]):
        before, after = walk.frozen[grammar[0], parameter], walk.frozen[other[0], parameter]
        if before != after and before != SUSPENDED and after != SUSPENDED:
            return True
    return False


@walks.cross.register(ListedWalk)
def _cross(walk: ListedWalk, stream: Array, head: Array, tail: Array, cut: int, spare: Array, out: Array) -> None:
    genes, fits = walk.genes, 0
    splice(genes.strings[head[0]], genes.strings[tail[0]], cut, genes.are_orders, spare)
    # Parents are mostly close kin, whose child is one of them again.
    out[0] = tail[0] if same_grammar(spare, genes.strings[tail[0]]) else head[0]
    row = -1 if same_grammar(spare, genes.strings[out[0]]) else next_fit(genes, spare, 0)
    # A child that needs a value which its parent had suspended fits several grammars, and becomes any of them.
    while row >= 0:
        fits += 1
        if fits == 1 or below(stream, fits) == 0:
            out[0] = genes.grammar[row]
        row = next_fit(genes, spare, row + 1)
