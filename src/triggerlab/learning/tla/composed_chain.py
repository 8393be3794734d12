"""The chain of a TLA that has a memory or several hypotheses.

Forms that the same grammars license act alike, so they are heard as one class. A state is a tuple of hypotheses
and a past. All that matters of the past is which grammars license the last form, the last two, and so on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
from scipy.sparse import csc_array

from triggerlab.core.branches import Branches
from triggerlab.core.differences import NOTHING
from triggerlab.core.process import States
from triggerlab.grammars.listed.space import Space
from triggerlab.learning.finite.matrices import SparseMatrix, sum_of, tuples_of
from triggerlab.learning.needs import check_chain_size
from triggerlab.learning.tla.chain import Variant, proposals, proposals_among
from triggerlab.learning.tla.proposals import INFORMED
from triggerlab.support.arrays import Array, Mask, number, numbers
from triggerlab.support.caching import cached_on_owner

MOST_STATES = 50_000
MOST_BRANCHES = 20_000_000
MOST_EXACT_BRANCHES = 400_000
_MOST_RECOLLECTIONS = 100_000  # pasts x classes x forms remembered

Past = tuple[int, ...]  # as bitsets


@dataclass(frozen=True, eq=False)
class Composition:
    variant: Variant
    space: Space
    exact: bool
    classes: dict[int, list[int]]  # the forms that each bitset of grammars licenses
    pasts: dict[Past, tuple[int, ...]]  # with the fewest forms that lead to each

    @cached_property
    def states(self) -> States:
        held, examples = tuples_of(len(self.space), self.variant.hypotheses), list(self.pasts.values())
        if not self.variant.memory:
            return States(holds=held)

        def label(state: int) -> str:
            past, hypotheses = divmod(state, len(held))
            forms = ", ".join(f"‘{self.space.spell_form(form)}’" for form in examples[past])
            return " + ".join(self.space.names_of(held[hypotheses])) + (f" after {forms}" if forms else "")

        holds = np.tile(held, (len(examples), 1))
        return States(holds=holds, initial=np.arange(len(holds)) < len(held), label=label)

    def branches(self, frozen: tuple[int, ...]) -> Branches:
        respond = self._response(frozen)
        width = len(self.space) ** self.variant.hypotheses
        offset = {past: position * width for position, past in enumerate(self.pasts)}
        parts = []
        for past in self.pasts:
            for heard, licensers in enumerate(self.classes):
                response = respond(licensers, licensers & past[-1] if past else licensers)
                source, to = response.source + offset[past], response.to + offset[_after(past, licensers)]
                moves = source != to
                parts.append((source[moves], response.chance[moves], np.full(moves.sum(), heard, np.int32), to[moves]))
        source, chance, accepts, to = map(np.concatenate, zip(*parts))
        rejects = np.full(len(to), NOTHING, np.int32)
        return Branches.gathered(
            len(self.states), source=source, chance=chance, accepts=accepts, rejects=rejects, to=to, sets=self._sets
        )

    @cached_property
    def _sets(self) -> csc_array:
        forms = np.concatenate(list(self.classes.values()))
        heard = np.repeat(np.arange(len(self.classes)), [len(each) for each in self.classes.values()])
        entries = np.ones(len(forms), bool), (heard.astype(np.int32), forms.astype(np.int32))
        return csc_array(entries, shape=(len(self.classes), self.space.outside + 1))

    def _response(self, frozen: tuple[int, ...]) -> Callable[[int, int], SparseMatrix]:
        @cache
        def respond(licensers: int, workable: int) -> SparseMatrix:
            """The first hypothesis ends the turn and leaves the rest alone, or passes the form on to them."""
            licenses = self._mask(licensers)
            ends, passes = self._turn(self._proposals(licenses, frozen), licenses, self._mask(workable))
            rest = SparseMatrix.identity(1, self.exact)
            for _ in range(self.variant.hypotheses):
                rest = sum_of([ends.kronecker(SparseMatrix.identity(rest.size, self.exact)), passes.kronecker(rest)])
            return rest

        return respond

    def _proposals(self, licenses: Mask, frozen: tuple[int, ...]) -> SparseMatrix:
        """What each grammar would propose on a form."""
        variant, space = self.variant, self.space
        if variant.propose in INFORMED:
            return SparseMatrix(
                len(space), *proposals_among(variant, space, np.flatnonzero(licenses), frozen, self.exact)
            )
        proposed = SparseMatrix(len(space), *proposals(variant, space, frozen, self.exact))
        if variant.propose == "parsing":
            return proposed.times(numbers(licenses[proposed.to], self.exact) / max(int(licenses.sum()), 1))
        return proposed

    def _turn(self, proposed: SparseMatrix, licenses: Mask, works: Mask) -> tuple[SparseMatrix, SparseMatrix]:
        """What one hypothesis does on one form: the ways that end the turn, and those that pass it on."""
        idle, leniency = proposed.remainder(), number(self.variant.leniency, self.exact)
        tried = proposed.times(~licenses[proposed.source])
        failed = tried.times(~works[tried.to])
        ends = [SparseMatrix.identity(len(licenses), self.exact).times(licenses), tried.times(works[tried.to])]
        undone = failed._replace(to=failed.source).times(1 - leniency)
        return sum_of(ends), sum_of([idle.times(~licenses[idle.source]), undone, failed.times(leniency)])

    def _mask(self, grammars: int) -> Mask:
        packed = np.frombuffer(grammars.to_bytes(len(self.space) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=len(self.space), bitorder="little").astype(bool)


@cached_on_owner(keep=2)
def composed_branches(
    space: Space, variant: Variant, forms: Array, frozen: tuple[int, ...], exact: bool
) -> tuple[States, Branches, Branches | None]:
    """The states, the mature branches and the young ones, for these forms. Noise levels share them."""
    width = len(space) ** variant.hypotheses
    choices = int(np.diff(space.moves.offsets).max()) if variant.propose == "neighbour" else len(space)
    fan = (1 + choices) ** variant.hypotheses if variant.leniency else 1 + choices * variant.hypotheses
    most, moves = (MOST_EXACT_BRANCHES, "moves in fractions") if exact else (MOST_BRANCHES, "possible moves")

    def check_size(pasts: int, classes: int) -> None:
        check = partial(check_chain_size, variant.spec, space)
        check(pasts * width, MOST_STATES, "states")
        check(pasts * classes * width * fan, most, moves)
        check(pasts * classes * (variant.memory or 1), _MOST_RECOLLECTIONS, "remembered forms")

    classes: dict[int, list[int]] = {}
    for form in forms.tolist():
        classes.setdefault(_bitset(space.licensers_of(form), len(space)), []).append(form)
        check_size(1, len(classes))
    pasts = _pasts(classes, ((1 << len(space)) - 1,) * variant.memory, check_size)
    composition = Composition(variant, space, exact, classes, pasts)
    return composition.states, composition.branches(()), composition.branches(frozen) if frozen else None


def _bitset(grammars: Array, size: int) -> int:
    return int.from_bytes(np.packbits(np.bincount(grammars, minlength=size), bitorder="little").tobytes(), "little")


def _pasts(
    classes: dict[int, list[int]], blank: Past, check_size: Callable[[int, int], None]
) -> dict[Past, tuple[int, ...]]:
    """Every past that can arise, with the fewest forms that lead to it."""
    examples: dict[Past, tuple[int, ...]] = {blank: ()}
    waiting = [blank]
    for past in waiting:
        for licensers, forms in classes.items():
            if (later := _after(past, licensers)) not in examples:
                examples[later] = (*examples[past], forms[0])
                waiting.append(later)
        check_size(len(examples), len(classes))
    return examples


def _after(past: Past, licensers: int) -> Past:
    return (licensers, *(licensers & earlier for earlier in past))[: len(past)]
