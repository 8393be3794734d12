"""What the TLA may propose after an error: a grammar chosen at random, or one that the parser's knowledge suggests.

The informed proposals are our definitions, after Fodor and Sakas.
Among the grammars that license the form, `nearest` picks one with the fewest changed parameters. `smallest` picks one
with the fewest forms, which is a Subset Principle with no memory. Ties are broken uniformly.
"""

from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from triggerlab.core.compiled import CompiledSpace, Workspace
from triggerlab.core.parameters import SUSPENDED
from triggerlab.grammars.listed.space import Space
from triggerlab.support.arrays import Array, count_bits, offsets_of
from triggerlab.support.caching import cached_on_owner
from triggerlab.support.kernels import kernel
from triggerlab.support.streams import below

if TYPE_CHECKING:
    from triggerlab.grammars.theory.compiled import CompiledTheory

RANDOM = ("neighbour", "any", "parsing")
NEIGHBOUR, ANY, PARSING = range(3)
INFORMED = ("nearest", "smallest")


class Proposals(Protocol):
    def propose(
        self, space: CompiledSpace, grammar: Array, form: int, stream: Array, workspace: Workspace, proposal: Array
    ) -> bool:
        """Write a grammar to `proposal`, or say that there is none."""


class RandomProposals(NamedTuple):
    kind: int  # NEIGHBOUR, ANY or PARSING

    def propose(
        self, space: CompiledSpace, grammar: Array, form: int, stream: Array, workspace: Workspace, proposal: Array
    ) -> bool:
        if self.kind == NEIGHBOUR:
            return space.propose_move(grammar, stream, workspace, proposal)
        if self.kind == ANY:
            return space.propose_other(grammar, stream, proposal)
        return space.propose_licenser(form, stream, proposal)


class Costs(NamedTuple):
    """A proposal costs its size, or the number of parameters that it changes."""

    sizes: Array  # 0 if they do not count
    own_values: Array  # grammars x words: a bit for each value that it has; no words if changes do not count
    other_values: Array  # a bit for each other value of those parameters

    def cost(self, grammar: int, proposal: int) -> int:
        cost = self.sizes[np.uint32(proposal)]
        for word in range(self.own_values.shape[1]):
            cost += count_bits(self.other_values[grammar, word] & self.own_values[np.uint32(proposal), word])
        return cost

    def least_cost(self, grammar: int, licensers: Array) -> tuple[int, int]:
        """The least cost of proposing any of the licensers, and how many of them have that cost."""
        least, tied = 2**62, 0
        for licenser in licensers:
            cost = self.cost(grammar, licenser)
            tied = 1 if cost < least else tied + (cost == least)
            least = min(least, cost)
        return least, tied


class InformedProposals(NamedTuple):
    costs: Costs
    forms: Array
    licenser_offsets: Array
    licensers: Array

    def propose(
        self, space: CompiledSpace, grammar: Array, form: int, stream: Array, workspace: Workspace, proposal: Array
    ) -> bool:
        first, end = self.licenser_offsets[self.forms[form]], self.licenser_offsets[self.forms[form] + 1]
        least, tied = self.costs.least_cost(grammar[0], self.licensers[first:end])
        passed_over = below(stream, tied)
        for licenser in self.licensers[first:end]:
            if self.costs.cost(grammar[0], licenser) == least:
                if passed_over == 0:
                    proposal[0] = licenser
                    return True
                passed_over -= 1
        return False


class NearestInDiagram(NamedTuple):
    """Where grammars are too many to list, the space searches a diagram of the form's licensers."""

    theory: "CompiledTheory"

    def propose(
        self, space: CompiledSpace, grammar: Array, form: int, stream: Array, workspace: Workspace, proposal: Array
    ) -> bool:
        return self.theory.propose_nearest(grammar, form, stream, workspace, proposal)


def informed_proposals(space: Space, propose: str, forms: Array) -> InformedProposals:
    return InformedProposals(_costs(space, propose), forms, space.by_form.indptr, space.by_form.indices)


@cached_on_owner(keep=4_096)  # many targets hear the same forms
def cheapest_licensers(space: Space, propose: str, licensers: Array) -> tuple[Array, Array, Array]:
    """For a chain: each grammar that fails on a form, each licenser that it may propose, and how many those are."""
    costs, licensers = _costs(space, propose), licensers.astype(np.int32)
    sources = np.setdiff1d(np.arange(len(space), dtype=np.int32), licensers)
    if propose == "smallest" and len(licensers):  # the same for every source
        licensers = licensers[costs.sizes[licensers] == costs.sizes[licensers].min()]
    source, proposal = _pair_with_cheapest.for_work(4 * len(sources) * len(licensers))(costs, sources, licensers)
    return source, proposal, np.bincount(source, minlength=len(space)).astype(np.int32)[source]


@kernel
def _pair_with_cheapest(costs: Costs, sources: Array, licensers: Array) -> tuple[Array, Array]:
    least, total = np.empty(len(sources), np.int64), 0
    for place, source in enumerate(sources):
        least[place], tied = costs.least_cost(source, licensers)
        total += tied
    paired_sources, proposals, filled = np.empty(total, np.int32), np.empty(total, np.int32), 0
    for place, source in enumerate(sources):
        for licenser in licensers:
            if costs.cost(source, licenser) == least[place]:
                paired_sources[filled], proposals[filled] = source, licenser
                filled += 1
    return paired_sources, proposals


@cached_on_owner(keep=2)
def _costs(space: Space, propose: str) -> Costs:
    if propose == "smallest":
        no_values = np.zeros((len(space), 0), np.uint64)
        return Costs(space.sizes.astype(np.int64), no_values, no_values)
    counts = np.array([len(parameter.values) for parameter in space.parameters])
    values = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
    settings = np.repeat(space.settings, counts, axis=1)
    own, others = settings == values, (settings != values) & (settings != SUSPENDED)
    return Costs(np.zeros(len(space), np.int64), _pack_bits(own), _pack_bits(others))


def _pack_bits(bits: Array) -> Array:
    padded = np.pad(bits, [(0, 0), (0, -bits.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)
